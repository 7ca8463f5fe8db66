"""A fall across seams, on stick figures."""

from dataclasses import replace

import numpy as np
import pytest

from bipoco.results.carryover import NOTHING_CARRIED, Carryover
from bipoco.rules import NO_RULES, Rules
from bipoco.scoring.continuation import Continuation
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.tracks.from_poses import observed_from_tracks
from tests.tracks.people import faller, walker

FPS = 25
FALLER = faller(at_s=3)


@pytest.fixture(scope="module")
def play():
    scorer = Scorer(ModelSettings(predictor=None))

    def play(tracks, seconds, carried=NOTHING_CARRIED, size=(1280, 480), rules=NO_RULES):
        """Each event's last update, and the carryover as a store would give it back."""
        observed = observed_from_tracks(tracks, np.arange(round(seconds * FPS)) / FPS)
        camera, updates = Continuation(carried), []
        for settled in scorer.stream([observed], size, rules=rules, carried=carried):
            updates += camera.follow(settled)
        latest = {each.id: each for each in updates + camera.finish()}
        return latest, Carryover.model_validate_json(camera.carryover.model_dump_json())

    return play


@pytest.fixture(scope="module")
def down(play):
    updates, carried = play([FALLER], 6)
    (update,) = updates.values()
    assert not update.ended
    return update.id, carried


def lying(from_s, until_s, across=0, scale=1, track_id=7):
    time_s = np.arange(round(from_s * FPS), round(until_s * FPS)) / FPS
    rows = np.full(len(time_s), -1)
    joints = (FALLER.joints[rows] + np.array([across, 0])) * scale
    confidence, height_px = FALLER.confidence[rows], FALLER.height_px[rows] * scale
    return replace(
        FALLER, id=track_id, time_s=time_s, joints=joints, confidence=confidence, height_px=height_px
    )


def standing(from_s, until_s):
    return walker(start_s=from_s, seconds=until_s - from_s, speed=0, at=(FALLER.joints[-1, 11, 0], 200))


def test_a_fall_crosses_any_number_of_seams_until_the_person_is_up(play, down):
    event_id, carried = down
    for tracks, seconds, size in (
        ([lying(0, 10)], 10, (1280, 480)),
        ([], 1, (1280, 480)),
        ([lying(4, 10, scale=0.5)], 10, (640, 240)),
        ([standing(0, 10), lying(1, 10)], 10, (1280, 480)),
    ):
        updates, carried = play(tracks, seconds, carried, size)
        assert [fall.event_id for fall in carried.falls] == [event_id]
        assert all(each.id == event_id and not each.ended for each in updates.values())
    updates, carried = play([lying(0, 3), standing(3, 8)], 8, carried)
    assert (updates[event_id].ended, updates[event_id].interrupted, carried.falls) == (True, False, [])
    assert updates[event_id].event.end_s == pytest.approx(3, abs=0.3)


@pytest.mark.parametrize(
    ("tracks", "rules"),
    [
        pytest.param([], NO_RULES, id="nobody"),
        pytest.param([standing(0, 10)], NO_RULES, id="upright"),
        pytest.param([lying(0, 10, across=600)], NO_RULES, id="elsewhere"),
        pytest.param([lying(0, 10)], Rules(kinds=[]), id="no longer wanted"),
    ],
)
def test_a_fall_ends_interrupted_if_the_picture_returns_without_it(play, down, tracks, rules):
    event_id, carried = down
    updates, carried = play(tracks, 10, carried, rules=rules)
    assert (updates[event_id].event, updates[event_id].interrupted) == (None, True)
    assert event_id not in [fall.event_id for fall in carried.falls]


def test_two_people_who_are_down_keep_their_own_events(play):
    other = replace(FALLER, id=2, joints=FALLER.joints + np.array([90, 0]))
    _, carried = play([FALLER, other], 6)
    before = {fall.track_id: fall.event_id for fall in carried.falls}
    _, carried = play([lying(0, 3, across=90, track_id=1), lying(0, 3, track_id=2)], 3, carried)
    assert {fall.track_id: fall.event_id for fall in carried.falls} == {1: before[2], 2: before[1]}


def test_other_kinds_end_interrupted_at_a_seam(play):
    updates, carried = play([walker(speed=2.5, seconds=3)], 3)
    assert [(each.ended, each.interrupted) for each in updates.values()] == [(True, True)]
    assert carried.falls == []
