import numpy as np
import pytest

from benchmarks.prototypes.cascade import simulate
from benchmarks.prototypes.common import as_recording
from benchmarks.prototypes.growth import grow
from benchmarks.prototypes.machines import crank, pendulum, presses, run
from bipoco.prototypes.input.motion import resample
from bipoco.prototypes.input.supertrajectories import supertrajectories
from bipoco.prototypes.learning.cycle import find_cycle_s

TIME = np.arange(20.0)
LINE = np.column_stack([TIME, 0 * TIME])


def clustered(*tracks):
    recording = as_recording(TIME, np.stack(tracks, axis=1))
    return supertrajectories(resample(recording.trajectories, TIME, 1.0), radius=0.5)


def during(first, last, track):
    return np.where(((first <= TIME) & (last >= TIME))[:, None], track, np.nan)


def test_tracks_that_stay_together_become_their_mean():
    merged = clustered(LINE, np.add(LINE, [0, 0.1]), np.add(LINE, [0, 0.2]))
    np.testing.assert_allclose(merged.position, np.add(LINE, [0, 0.1]))


def test_the_largest_distance_decides_not_the_usual_one():
    detour = LINE.copy()
    detour[11, 1] = 1
    assert set(clustered(LINE, detour).track) == {0, 1}


def test_fragments_join_only_through_shared_time():
    assert clustered(during(0, 8, LINE), during(5, 19, LINE)).track.tolist() == [1] * 20
    assert set(clustered(during(0, 8, LINE), during(9, 19, LINE)).track) == {0, 1}


@pytest.mark.parametrize(
    ("mechanism", "cycle_s", "rate_hz"), [(pendulum, 2, 300), (crank, 0.3, 30), (presses, 40, 1)]
)
def test_the_cycle_is_found(mechanism, cycle_s, rate_hz):
    recording = run(mechanism, 0, cycle_s=cycle_s, rate_hz=rate_hz, cycles=4)
    assert find_cycle_s(recording.trajectories, recording.times_s) == pytest.approx(cycle_s, rel=0.04)


@pytest.mark.parametrize("seed", [0, 1, 48])
def test_a_cascade_repeats_after_two_throws_though_people_pace_behind(seed):
    recording = simulate(seed).recording()
    assert 0.64 < find_cycle_s(recording.trajectories, recording.times_s) < 0.8


def test_a_part_that_repeats_sooner_does_not_set_the_cycle():
    time_s = np.arange(400) / 50
    slow, fast = (pendulum(2 * np.pi * hz * time_s, np.ones(400)) for hz in (0.5, 1.5))
    recording = as_recording(time_s, np.concatenate([slow, fast + 3], axis=1))
    assert find_cycle_s(recording.trajectories, time_s) == pytest.approx(2, rel=0.03)


def test_growth_has_no_cycle():
    recording = grow(0)
    assert find_cycle_s(recording.trajectories, recording.times_s) is None
