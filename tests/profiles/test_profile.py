import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.profiles import Profile, fit_profile
from bipoco.profiles.profile import HIGHEST_LEVEL, LOWEST_LEVEL
from bipoco.profiles.tail import alarm_threshold
from bipoco.results.kinds import Kind
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import TracksWriter
from bipoco.rules import RuleSettings
from bipoco.scoring.classifier import score_of
from bipoco.tracks.view import VIEW_LENGTH
from tests.profiles.street import SIZE, street
from tests.tracks.people import faller, pacer, walker, waver

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"
GATE, YARD = np.random.default_rng(0).normal(size=(2, VIEW_LENGTH)).tolist()
GATE_AT_NIGHT = (0.4 * np.array(GATE) + np.random.default_rng(1).normal(size=VIEW_LENGTH)).tolist()


@pytest.fixture(scope="module")
def clip_of(tmp_path_factory):
    def clip_of(result, rows=None, **model):
        path = tmp_path_factory.mktemp("clip") / "tracks"
        with TracksWriter(path) as writer:
            writer.write(result.tracks if rows is None else rows)
        return replace(result, model=replace(result.model, **model)), path

    return clip_of


@pytest.fixture(scope="module")
def tuesday(score):
    return score(*street(1))


@pytest.fixture(scope="module")
def profile(clip_of, monday, tuesday):
    fitted = fit_profile([clip_of(monday), clip_of(tuesday)], views=[GATE, GATE_AT_NIGHT])
    return Profile.from_json(fitted.to_json())


def with_log_odds(rows, chosen, kind, log_odds):
    changed = rows[np.arange(len(rows))]
    changed.raw_error[chosen] = log_odds
    changed.by_kind[chosen, kind.column] = score_of(np.array(log_odds))
    return changed


def kinds(result):
    return [event.kind for event in result.events]


def test_usual_walkers_stay_quiet(profile, score):
    result = score(walker(seed=77), profile=profile)
    assert (result.events, result.warnings, result.model.profile) == ([], [], profile.version)
    assert np.isnan(score(walker(seconds=0.08), profile=profile).frames.score).all()
    assert score(profile=profile).events == []


@pytest.mark.parametrize("change", [{"at": (50, 290)}, {"height": 220}, {"speed": -0.65, "at": (450, 200)}])
def test_another_place_size_or_direction_is_an_event_only_with_the_profile(profile, score, change):
    stray = walker(seed=77, **change)
    assert (kinds(score(stray)), kinds(score(stray, profile=profile))) == ([], [Kind.UNUSUAL])


def late_score(result):
    return np.nanmedian(result.frames.score[-100:])


@pytest.fixture(scope="module")
def both_ways(clip_of, score, monday):
    """Here people also walk to the left, and stand for a moment."""
    back = [
        walker(start_s=6 * n, speed=speed, at=(450, 200) if speed else (50, 200), seed=n, track_id=n)
        for n, speed in enumerate([-0.6, 0, -0.7, 0, -0.65, -0.55])
    ]
    return fit_profile([clip_of(monday), clip_of(score(*back))])


@pytest.mark.parametrize(
    "odd",
    [walker(seconds=30, speed=0), pacer(30), walker(seed=77, at=(50, 226)), waver()],
    ids=["lingering", "pacing", "beside the path", "waving"],
)
def test_mild_oddities_rank_above_walking_and_raise_nothing(both_ways, score, odd):
    result = score(odd, profile=both_ways)
    assert late_score(result) > late_score(score(walker(seed=77), profile=both_ways)) + 0.03
    assert result.events == []


def test_where_people_stay_long_lingering_is_usual(both_ways, clip_of, score, monday):
    stander = walker(seconds=30, speed=0)
    waiting_room = fit_profile([clip_of(monday), clip_of(score(walker(seconds=50, speed=0, seed=5)))])
    assert (
        late_score(score(stander, profile=waiting_room)) < late_score(score(stander, profile=both_ways)) / 2
    )


def test_where_the_predictor_always_errs_its_error_is_usual(profile, clip_of, monday):
    noisy = replace(monday.tracks, prediction_error=monday.tracks.prediction_error + 2)
    used_to_it = fit_profile([clip_of(monday, noisy)])
    calm, own = (
        np.nanmedian(each.adjuster(monday.model, SIZE)(noisy).score) for each in (profile, used_to_it)
    )
    assert own < calm / 2


def test_the_ranking_raises_nothing_at_a_high_sensitivity_either(profile, score):
    never_strays = profile.model_copy(update={"most_straying": 99})
    keen = RuleSettings.load({"sensitivity": {"unusual": "high"}}).rules_at(None)
    result = score(walker(at=(50, 290), height=200), profile=never_strays, rules=keen)
    assert (np.nanmax(result.frames.score) > 0.3, result.events) == (True, [])


def test_lying_in_a_bed_zone_or_an_ignored_area_teaches_no_level(clip_of, monday):
    rows = monday.tracks
    lying = with_log_odds(rows, rows.track_id == 1, Kind.FALL, 9)
    lying.by_kind[rows.track_id == 1, Kind.FALL.column] = 0.05
    ignored = with_log_odds(rows, rows.track_id == 1, Kind.RUN, 9)
    ignored.by_kind[rows.track_id == 1] = ignored.score[rows.track_id == 1] = np.nan
    for quiet in (lying, ignored):
        assert fit_profile([clip_of(monday), clip_of(monday, quiet[rows.track_id == 1])]).level <= 0


def test_a_run_is_one_event_though_it_is_out_of_the_ordinary_too(profile, score):
    runner = walker(seconds=2, speed=2.5)
    assert kinds(score(runner, profile=profile)) == kinds(score(runner)) != []


def test_another_resolution_scores_the_same(profile, score):
    large = score(walker(height=300, at=(150, 720)), size=(1920, 1080), profile=profile)
    small = score(walker(at=(50, 240)), profile=profile)
    np.testing.assert_allclose(large.frames.score, small.frames.score, atol=0.01)


def test_pieces_of_any_size_give_the_same_scores(profile, score):
    lingerer = walker(seconds=8, speed=0, track_id=3)
    result = score(walker(at=(50, 290)), walker(start_s=1, seconds=2, speed=2.5, track_id=2), lingerer)
    rows, adjust = result.tracks, profile.adjuster(result.model, SIZE)
    pieces = [adjust(rows[rows.frame // 7 == number]) for number in range(30)]
    whole = profile.adjuster(result.model, SIZE)(rows)
    np.testing.assert_allclose(ScoredTracks.concatenate(pieces).by_kind, whole.by_kind, atol=1e-6)


def test_wild_footage_hides_neither_falls_nor_runs(clip_of, score, monday):
    rows = monday.tracks
    wild = with_log_odds(rows, rows.track_id % 2 == 1, Kind.RUN, 9)
    profile = fit_profile([clip_of(monday, wild)], false_alarms_per_hour=0.01)
    assert profile.level == HIGHEST_LEVEL
    assert "no profile silences" in profile.summary()["warnings"][-1]
    assert Kind.RUN in kinds(score(walker(seconds=2, speed=2.5), profile=profile))
    without, with_it = score(faller()), score(faller(), profile=profile)
    assert Kind.FALL in kinds(with_it)
    np.testing.assert_array_equal(with_it.scores_by_kind["fall"], without.scores_by_kind["fall"])


def test_calm_footage_lowers_the_level_only_if_it_can_show_the_rate(clip_of, monday, profile):
    assert -0.05 < profile.level < 0
    assert fit_profile([clip_of(monday)], false_alarms_per_hour=500).level == LOWEST_LEVEL


def test_clips_scored_with_a_profile_make_the_same_profile(clip_of, score, monday, profile):
    again = score(*street(0), profile=profile.model_copy(update={"level": -2}))
    assert fit_profile([clip_of(again)]) == fit_profile([clip_of(monday)])


@pytest.mark.parametrize("allowed", [0.05, 1, 40])
def test_the_threshold_gives_the_rate_asked_for_even_beyond_what_was_seen(allowed):
    rng = np.random.default_rng(0)
    thresholds = [alarm_threshold(rng.gumbel(size=150), allowed) for _ in range(200)]
    alarms = 150 * (1 - np.exp(-np.exp(-np.median(thresholds))))
    assert alarms == pytest.approx(allowed, rel=0.3)


def test_footage_that_cannot_make_a_profile(clip_of, monday):
    rows = monday.tracks
    points = {name: getattr(rows, name)[:, :1] for name in ("observed", "confidence", "predicted")}
    other_shape = replace(monday, video=replace(monday.video, height=480))
    half = clip_of(monday, rows[rows.time_s < 18])
    for footage, message in [
        ([], "at least one clip"),
        ([clip_of(monday, ScoredTracks.empty())], "in view for 0 s"),
        ([half], "at least 30 s"),
        ([half, half], "at least 30 s.*clip 2 is the same recording as clip 1"),
        ([clip_of(monday), clip_of(other_shape)], "640x360, 640x480"),
        ([clip_of(monday, replace(rows, joint_error=points["confidence"], **points))], "prototype"),
    ]:
        with pytest.raises(InputError, match=message):
            fit_profile(footage)
    with pytest.raises(InputError, match="above 0"):
        fit_profile([half], false_alarms_per_hour=0)


def test_two_cameras_are_refused_unless_something_links_their_views(clip_of, monday, tuesday):
    footage = [clip_of(monday), clip_of(tuesday)]
    with pytest.raises(InputError, match="gate and yard show different views"):
        fit_profile(footage, views=[GATE, YARD], names=["gate", "yard"])
    dusk = np.add(GATE, YARD).tolist()
    assert fit_profile([*footage, footage[0]], views=[GATE, YARD, dusk]).views == [GATE, YARD]


def test_a_copy_of_a_clip_counts_once(clip_of, score, monday):
    profile = fit_profile([clip_of(monday), clip_of(score(*street(0, at=(51, 201))))], names=["a", "b"])
    assert (profile.clips, profile.footage_s) == (1, 36)
    assert profile.warnings[0] == "b is the same recording as a, and was left out."


def test_another_view_is_doubted_and_another_shape_refused(profile, monday):
    assert [profile.doubts(monday.model, view) for view in (GATE, GATE_AT_NIGHT, None)] == [[], [], []]
    assert "doesn't look like the view" in profile.doubts(monday.model, YARD)[0]
    with pytest.raises(InputError, match="another view"):
        profile.adjuster(monday.model, (360, 640))


@pytest.mark.parametrize(
    ("part", "keeps_its_level"),
    [("version", False), ("scorer", False), ("tracker", True), ("networks", True)],
)
def test_it_notices_each_part_that_it_was_made_with(profile, monday, part, keeps_its_level):
    model, keen = replace(monday.model, **{part: "other"}), profile.model_copy(update={"level": -2})
    assert "The profile was made with another" in keen.doubts(model)[0]
    adjusted, run = keen.adjuster(model, SIZE)(monday.tracks), Kind.RUN.column
    assert np.allclose(adjusted.by_kind[:, run], monday.tracks.by_kind[:, run], atol=1e-5) != keeps_its_level


def test_clips_of_other_models_only_show_where_people_go(clip_of, monday, tuesday):
    raw_errors = replace(monday.tracks, raw_error=monday.tracks.raw_error + 9)
    profile = fit_profile([clip_of(monday, raw_errors, scorer=None), clip_of(tuesday)])
    assert (profile.clips, profile.scorer_version) == (2, tuesday.model.scorer)
    assert profile.level < 0
    assert "1 clip(s) were scored with other models" in profile.warnings[-1]


def test_a_released_profile_opens_whole_and_hides_no_fall(score):
    stored, profile = (
        json.loads((RELEASED / "profile.json").read_text()),
        Profile.load(RELEASED / "profile.json"),
    )
    assert (profile.summary()["warnings"], [*map(list, profile.cells)]) == (
        stored["warnings"],
        stored["cells"],
    )
    result = score(faller(), size=(640, 480), profile=profile)
    assert kinds(result) == [Kind.FALL]
    assert "another predictor or release" in result.warnings[0]


def test_a_profile_without_norms_keeps_its_file_and_its_version():
    path = RELEASED.with_name("0.2.0") / "profile.json"
    assert Profile.load(path).to_json() == path.read_text().strip()


@pytest.mark.parametrize(("size", "across"), [((640, 360), 1), ((320, 360), 0.5)])
def test_a_released_profile_still_knows_its_street_even_if_squeezed(profile, score, size, across):
    squeeze = np.array([across, 1, 1, across, 1, 1])
    stored = json.loads((RELEASED / "profile.json").read_text()) | {
        "video_size": size,
        "cells": np.rint(np.array(profile.cells) * squeeze).astype(int).tolist(),
        "usual_surprise": profile.usual_surprise,
        "in_place": {"usual_error": 0.3, "threshold_error": 3.5},
    }
    released = Profile.from_json(json.dumps(stored))
    assert kinds(score(walker(seed=77), profile=released)) == []
    assert kinds(score(walker(at=(50, 290)), profile=released)) == [Kind.UNUSUAL]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 4}, "upgrade"),
        ({"cells": []}, "damaged"),
        ({"cells": [[10**30, 0, 0, 0, 0, 1]]}, "damaged"),
        ({"norms": {"stay_s": 0}}, "damaged"),
        ({"level": 99}, "damaged"),
        ({"views": [[1, 2]]}, "damaged"),
        ({"usual_surprise": float("nan")}, "damaged"),
    ],
)
def test_stored_profiles_are_checked(profile, change, message):
    with pytest.raises(InputError, match=message):
        Profile.from_json(json.dumps(json.loads(profile.to_json()) | change))


@pytest.mark.parametrize("text", ["", "[]", "{}", "frame,score"])
def test_other_files_are_not_profiles(text):
    with pytest.raises(InputError, match="not a camera profile"):
        Profile.from_json(text)
