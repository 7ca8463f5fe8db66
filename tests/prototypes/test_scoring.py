from dataclasses import replace

import numpy as np
import pytest

from benchmarks.prototypes.common import as_recording, write_csv
from benchmarks.prototypes.machines import crank, pendulum, presses, run
from bipoco.errors import InputError, LimitError
from bipoco.prototypes import Source, learn_prototype, score_recording
from bipoco.results.result import Gap
from bipoco.results.tracks_file import read_tracks

TIME_S = np.arange(400) / 50
HEALTHY = crank(2 * np.pi * TIME_S, np.ones(400))
PISTON = 3


def spans(result):
    return [(event.start_s, event.end_s) for event in result.events]


@pytest.mark.parametrize(
    ("mechanism", "options"),
    [
        (pendulum, {"cycle_s": 0.25, "rate_hz": 60, "unit": 1000, "noise": 0}),
        (crank, {"cycle_s": 5, "rate_hz": 200, "noise": 0.005}),
        (presses, {"cycle_s": 1, "rate_hz": 25, "unit": 300}),
    ],
)
def test_normal_is_quiet_and_faults_are_events_in_any_unit_and_rate(mechanism, options):
    model = learn_prototype([run(mechanism, seed, cycles=4, **options) for seed in range(3)])
    normal = score_recording(run(mechanism, 8, **options), model)
    assert normal.frames.score.max() < 0.5
    assert normal.recording_score < 0.5
    for fault in ("weak", "stopped"):
        result = score_recording(run(mechanism, 9, cycles=15, fault=fault, **options), model)
        assert result.events
        assert all(0.3 < time_s / result.video.duration_s < 0.7 for span in spans(result) for time_s in span)


@pytest.mark.parametrize(("away_s", "expected"), [(0.4, []), (1.5, [pytest.approx((3, 4.5), abs=0.1)])])
@pytest.mark.parametrize("parts", [[PISTON], slice(None)])
def test_a_missing_part_is_an_anomaly_and_a_dropout_is_not(crank_model, away_s, expected, parts):
    points = HEALTHY.copy()
    points[150 : 150 + round(50 * away_s), parts] = np.nan
    assert spans(score_recording(as_recording(TIME_S, points), crank_model)) == expected


def test_what_a_damaged_file_lacks_is_not_missing(crank_model):
    kept = (TIME_S < 3) | (TIME_S > 5)
    recording = replace(as_recording(TIME_S[kept], HEALTHY[kept]), gaps=[Gap(3, 5)])
    result = score_recording(recording, crank_model)
    assert (result.events, result.gaps) == ([], [Gap(3, 5)])


def test_tracks_show_the_culprit_the_missing_part_and_the_background(crank_model, tmp_path):
    passer_by = np.column_stack([TIME_S / 2 - 2, np.full(400, 2.0)])[:, None]
    points = np.concatenate(
        [crank(2 * np.pi * TIME_S, 1 - 0.4 * (abs(TIME_S - 2) < 0.75)), passer_by], axis=1
    )
    points[250:330, 1] = np.nan
    result = score_recording(as_recording(TIME_S, points), crank_model, tracks_path=tmp_path / "tracks")
    weak, lost = result.events
    tracks = read_tracks(tmp_path / "tracks")
    assert weak.track_ids[0] == PISTON
    assert set(tracks.track_id[tracks.confidence[:, 0] == 0]) == set(lost.track_ids)
    assert np.isnan(tracks.score[tracks.track_id == 4]).all()
    shown = tracks.observed[~np.isnan(tracks.score), 0]
    assert ((shown >= 0) & (shown <= [result.video.width, result.video.height])).all()
    np.testing.assert_array_equal(
        result.frames.score[weak.peak_frame], np.nanmax(tracks.score[tracks.frame == weak.peak_frame])
    )


def test_a_second_machine_in_view_is_scored_too(crank_model):
    second = crank(2 * np.pi * TIME_S + 1, 1 - 0.4 * (abs(TIME_S - 4) < 0.75)) + np.array([0, 5])
    [event] = score_recording(
        as_recording(TIME_S, np.concatenate([HEALTHY, second], axis=1)), crank_model
    ).events
    assert event.track_ids[0] == 4 + PISTON


def test_a_machine_that_never_starts_is_one_long_event(crank_model):
    result = score_recording(as_recording(TIME_S, HEALTHY[[0] * 400]), crank_model)
    assert spans(result) == [(0, 7.98)]
    assert "not found" in result.warnings[0]
    assert result.events[0].box is None


def test_other_units_and_rates_than_the_examples(crank_model):
    millimetres = score_recording(run(crank, 9, unit=1000, rate_hz=12), crank_model)
    assert millimetres.events == []
    assert "1000 times" in millimetres.warnings[0]
    assert score_recording(run(crank, 9, unit=39.37), crank_model, space_scale=39.37).events == []


@pytest.mark.parametrize(("cycle_s", "unit", "normal"), [(1.12, 0.9, True), (1.4, 1, False), (1, 0.7, False)])
def test_size_and_tempo_are_free_only_within_the_tolerance(crank_model, cycle_s, unit, normal):
    result = score_recording(run(crank, 9, cycle_s=cycle_s, unit=unit), crank_model)
    assert (result.recording_score < 0.5) == (result.events == []) == normal


def test_a_stretch_keeps_the_files_frames_and_clock(crank_model, tmp_path):
    path = write_csv(as_recording(TIME_S + 100, HEALTHY), tmp_path / "run.csv")
    frames = score_recording(Source(path, 102, 106), crank_model).frames
    np.testing.assert_allclose(frames.time_s, TIME_S + 100)
    assert np.flatnonzero(~np.isnan(frames.score)).tolist() == list(range(100, 301))


@pytest.mark.parametrize(
    ("recording", "options", "error", "message"),
    [
        (run(crank, 0, cycles=0.3), {}, InputError, "Too short"),
        (run(presses, 0), {}, InputError, "is 3D and the prototype 2D"),
        (as_recording(1000 * TIME_S, HEALTHY), {}, InputError, "in seconds"),
        (run(crank, 0), {"time_scale": 0}, InputError, "positive"),
        (run(crank, 0, cycles=10_500, rate_hz=5), {}, LimitError, "limit of 10,000"),
    ],
)
def test_what_cannot_be_scored_gets_its_cause(crank_model, recording, options, error, message):
    with pytest.raises(error, match=message):
        score_recording(recording, crank_model, **options)
