import json
from dataclasses import replace

import numpy as np
import pytest

from bipoco.calibration import SHIPPED_CALIBRATION
from bipoco.errors import InputError
from bipoco.profiles import Profile, fit_profile
from bipoco.profiles.tail import alarm_threshold
from bipoco.results.result import ModelInfo
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import TracksWriter
from bipoco.scoring.ready_tracks import result_of, score_ready_tracks
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.settings import ModelSettings
from tests.tracks.people import faller, walker

SIZE = (640, 360)


@pytest.fixture(scope="module")
def rows_of():
    scorer = TrackScorer(ModelSettings(predictor=None))
    return lambda *tracks: score_ready_tracks(scorer, tracks, 25)


@pytest.fixture(scope="module")
def clip_of(tmp_path_factory):
    def clip_of(rows, size=SIZE, version="1"):
        path = tmp_path_factory.mktemp("clip") / "tracks"
        with TracksWriter(path) as writer:
            writer.write(rows)
        return result_of(rows, ModelInfo("bipoco", version, "cpu"), 25, size), path

    return clip_of


@pytest.fixture(scope="module")
def one_way_street(rows_of):
    """A minute of people who walk to the right along one line."""
    speeds = np.random.default_rng(0).uniform(0.55, 0.75, 10)
    return rows_of(
        *(walker(start_s=6 * n, speed=speed, seed=n, track_id=n) for n, speed in enumerate(speeds))
    )


@pytest.fixture(scope="module")
def profile(clip_of, one_way_street):
    return Profile.from_json(fit_profile([clip_of(one_way_street)]).to_json())


def test_usual_walkers_stay_quiet(profile, rows_of):
    assert profile.score(rows_of(walker(seed=77)), SIZE).max() < 0.5
    assert profile.score(ScoredTracks.empty(), SIZE).shape == (0,)
    assert np.isnan(profile.score(rows_of(walker(seconds=0.08)), SIZE)).all()


@pytest.mark.parametrize("change", [{"at": (50, 320)}, {"height": 260}, {"speed": -0.65, "at": (450, 200)}])
def test_another_place_size_or_direction_is_an_event_only_with_the_profile(profile, rows_of, change):
    rows = rows_of(walker(seed=77, **change))
    assert rows.score.max() < 0.5 < np.median(profile.score(rows, SIZE))


def test_a_calm_view_makes_milder_motion_an_event(profile, rows_of):
    rows = rows_of(walker(speed=1.15))
    assert rows.score.max() < 0.5 < profile.score(rows, SIZE).max()


def test_another_resolution_scores_the_same(profile, rows_of):
    large = profile.score(rows_of(walker(height=300, at=(150, 600))), (1920, 1080))
    np.testing.assert_allclose(large, profile.score(rows_of(walker()), SIZE), atol=0.01)


def test_wild_footage_hides_neither_falls_nor_runs(clip_of, rows_of, one_way_street):
    burst = np.where(one_way_street.track_id % 3 == 0, one_way_street.track_id + 3, 0)
    errors = one_way_street.raw_error + burst
    wild = replace(one_way_street, raw_error=errors, score=SHIPPED_CALIBRATION.score(errors))
    profile = fit_profile([clip_of(wild)], false_alarms_per_hour=0.01)
    assert profile.motion_only.threshold_error > 12
    assert "no profile silences" in profile.summary()["warnings"][-1]
    for track in (faller(), walker(speed=2.5)):
        assert profile.score(rows_of(track), SIZE).max() > 0.5


@pytest.mark.parametrize("allowed", [0.05, 1, 40])
def test_the_threshold_gives_the_rate_asked_for_even_beyond_what_was_seen(allowed):
    rng = np.random.default_rng(0)
    thresholds = [alarm_threshold(rng.gumbel(size=150), allowed) for _ in range(200)]
    alarms = 150 * (1 - np.exp(-np.exp(-np.median(thresholds))))
    assert alarms == pytest.approx(allowed, rel=0.3)


def test_footage_that_cannot_make_a_profile(clip_of, one_way_street):
    good = clip_of(one_way_street)
    points = {name: getattr(one_way_street, name)[:, :1] for name in ("observed", "confidence", "predicted")}
    prototype = replace(one_way_street, joint_error=points["confidence"], **points)
    for footage, message in [
        ([], "at least one clip"),
        ([clip_of(ScoredTracks.empty())], "in view for 0 s"),
        ([clip_of(one_way_street[one_way_street.time_s < 12])], "at least 30 s"),
        ([good, clip_of(one_way_street, size=(640, 480))], "640x360, 640x480"),
        ([good, clip_of(one_way_street, version="2")], "different predictors"),
        ([clip_of(prototype)], "prototype"),
    ]:
        with pytest.raises(InputError, match=message):
            fit_profile(footage)
    with pytest.raises(InputError, match="above 0"):
        fit_profile([good], false_alarms_per_hour=0)


def test_it_refuses_another_predictor_or_view(profile):
    profile.check("1", (1280, 720))
    with pytest.raises(InputError, match="made with predictor 1"):
        profile.check("2", SIZE)
    with pytest.raises(InputError, match="another view"):
        profile.check("1", (360, 640))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "upgrade"),
        ({"cells": []}, "damaged"),
        ({"cells": [[10**30, 0, 0, 0, 0, 1]]}, "damaged"),
        ({"in_place": {"usual_error": 0, "threshold_error": -99}}, "damaged"),
        ({"calm_error": float("nan")}, "damaged"),
    ],
)
def test_stored_profiles_are_checked(profile, change, message):
    with pytest.raises(InputError, match=message):
        Profile.from_json(json.dumps(json.loads(profile.to_json()) | change))


@pytest.mark.parametrize("text", ["", "[]", "{}", "frame,score"])
def test_other_files_are_not_profiles(text):
    with pytest.raises(InputError, match="not a camera profile"):
        Profile.from_json(text)
