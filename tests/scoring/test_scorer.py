"""The scorer on stick figures, as a track file would give them."""

from dataclasses import replace

import numpy as np
import pytest

from bipoco.results.events import find_events
from bipoco.results.frames import FrameScores
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.tracks.from_poses import observed_from_tracks
from bipoco.tracks.skeleton import MIRRORED
from tests.tracks.people import crowd, faller, pacer, walker, waver


@pytest.fixture(scope="module")
def scorer():
    return Scorer(ModelSettings(predictor=None))


def frames_of(scorer, tracks, seconds=6.0, fps=25, size=(1280, 480)):
    observed = observed_from_tracks(tracks, np.arange(round(seconds * fps)) / fps)
    return FrameScores.concatenate([settled.frames for settled in scorer.stream([observed], size)])


def hiding(track, joints):
    return replace(track, confidence=track.confidence * ~np.isin(np.arange(17), joints))


def swapping(track):
    swapped = (np.arange(len(track)) % 20 > 14)[:, None, None]
    return replace(track, joints=np.where(swapped, track.joints[:, MIRRORED], track.joints))


def switching(track):
    return replace(track, joints=track.joints + (track.time_s > 3)[:, None, None] * [35, 5])


def then_standing(track, at_s, seconds):
    """Someone else's track, which begins where this one ended."""
    return walker(start_s=at_s, seconds=seconds, speed=0, at=(track.joints[-1, 11, 0], 200), track_id=9)


def test_nobody_and_the_briefly_seen_are_unscored(scorer):
    assert np.isnan(frames_of(scorer, []).score).all()
    frames = frames_of(scorer, [walker(seconds=0.12)])
    assert np.isnan(frames.score).all()
    assert frames.people.sum() == 3


@pytest.mark.parametrize(
    "tracks",
    [
        pytest.param([walker()], id="walking"),
        pytest.param([walker(speed=0)], id="standing"),
        pytest.param([hiding(walker(), range(13, 17))], id="half hidden"),
        pytest.param([swapping(walker())], id="left and right swapped"),
        pytest.param([switching(walker())], id="identity switch"),
        pytest.param(crowd(12, seconds=6), id="a crowd"),
    ],
)
def test_walkers_and_tracking_errors_raise_nothing(scorer, tracks):
    assert np.nanmax(frames_of(scorer, tracks).score) < 0.5


@pytest.mark.parametrize(
    "odd", [walker(seconds=30, speed=0), pacer(30), waver()], ids=["lingering", "pacing", "waving"]
)
def test_without_a_profile_mild_oddities_rank_above_walking_and_raise_nothing(scorer, odd):
    frames, usual = frames_of(scorer, [odd], len(odd) / 25), frames_of(scorer, [walker(seed=77)])
    assert np.nanmedian(frames.score[-100:]) > 1.2 * np.nanmedian(usual.score[-100:])
    assert find_events(frames) == []


@pytest.mark.parametrize("fps", [10, 12.5, 25, 50])
def test_a_sprint_is_one_event_at_any_frame_rate(scorer, fps):
    (event,) = find_events(frames_of(scorer, [walker(speed=2.5, seconds=4, fps=fps)], 4, fps))
    assert event.kind in ("run", "ride")
    assert event.end_s - event.start_s > 3


def test_a_fall_beside_a_runner_is_two_events(scorer):
    runner = walker(speed=2.5, seconds=3, start_s=2, at=(400, 200), track_id=2)
    events = find_events(frames_of(scorer, [faller(at_s=3), runner]))
    assert [(event.kind == "fall", event.track_ids) for event in events] == [(False, [2]), (True, [1])]
    assert 2.5 < events[1].start_s < 4


def test_a_fall_outlasts_its_track_until_someone_stands_up_there(scorer):
    track = faller(at_s=3)
    frames = frames_of(scorer, [track, then_standing(track, 15, 5)], seconds=20)
    (event,) = find_events(frames)
    assert (event.kind, event.track_ids) == ("fall", [1])
    assert event.end_s == pytest.approx(15, abs=0.3)
    assert frames.people[10 * 25] == 1


def test_a_fall_of_which_nothing_is_left_ends_in_time(scorer):
    (event,) = find_events(frames_of(scorer, [faller(at_s=3)], seconds=60))
    assert event.end_s == pytest.approx(36, abs=0.3)
