"""Trajectories on the method's own grid, where neither the unit nor the sampling rate matters."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import uniform_filter1d
from scipy.spatial import KDTree

from bipoco.arrays import Bools, Floats, Ints
from bipoco.prototypes.input.trajectories import Trajectories, check_point_count, run_starts

STEPS_PER_CYCLE = 20
STEPS_PER_RADIAN = STEPS_PER_CYCLE / (2 * np.pi)
"""Velocities are per radian of the cycle, so that they are about as large as the motion itself."""

_MIN_RUN_STEPS = 3
_BRIDGED_SAMPLES = 2.5
_STEP_SEPARATION = 1e9


@dataclass(frozen=True)
class PointMotion:
    """One row for each track at each step, sorted by track and then by step.

    track, step: (N,)
    position: (N, D)
    recorded: (steps,), False where the recording itself has a hole
    """

    track: Ints
    step: Ints
    position: Floats
    recorded: Bools

    def __len__(self) -> int:
        return len(self.track)

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return type(self)(self.track[rows], self.step[rows], self.position[rows], self.recorded)

    def scaled(self, factor: float) -> Self:
        return type(self)(self.track, self.step, self.position * factor, self.recorded)

    @property
    def steps(self) -> int:
        return len(self.recorded)

    @cached_property
    def continues(self) -> Bools:
        """(N - 1,), whether the next row is the same track one step later."""
        return np.asarray((np.diff(self.track) == 0) & (np.diff(self.step) == 1))

    @cached_property
    def velocity(self) -> Floats:
        rows = np.arange(len(self))
        before, after = rows - np.insert(self.continues, 0, False), rows + np.append(self.continues, False)
        apart = np.maximum(after - before, 1)[:, None]
        return np.asarray((self.position[after] - self.position[before]) / apart * STEPS_PER_RADIAN)

    @cached_property
    def speed(self) -> Floats:
        return np.asarray(np.linalg.norm(self.velocity, axis=1))

    @cached_property
    def by_step(self) -> tuple[Ints, Ints]:
        """The rows in order of step, and where each step begins among them."""
        order = np.argsort(self.step, kind="stable")
        return order, np.searchsorted(self.step[order], np.arange(self.steps + 1))

    def rows_between(self, first: int, last: int) -> Ints:
        order, begins = self.by_step
        return order[begins[min(max(first, 0), self.steps)] : begins[min(max(last + 1, 0), self.steps)]]

    def is_recorded(self, step: Floats | Ints) -> Bools:
        nearest = np.rint(step).astype(int)
        return np.asarray(self.recorded.take(nearest, mode="clip") & (nearest >= 0) & (nearest < self.steps))


class StepIndex:
    """Nearest neighbours among the rows of the same step."""

    def __init__(self, step: Ints, features: Floats) -> None:
        self._tree = KDTree(self._keys(step, features), balanced_tree=False)

    @staticmethod
    def _keys(step: Ints, features: Floats) -> Floats:
        return np.concatenate([step[..., None] * _STEP_SEPARATION, features], axis=-1)

    def nearest(
        self, step: Ints, features: Floats, within: float = _STEP_SEPARATION / 2, count: int = 1
    ) -> tuple[Floats, Ints]:
        """Distances and rows. The distance is infinite where there is no neighbour."""
        distance, row = self._tree.query(self._keys(step, features), count, distance_upper_bound=within)
        return distance, row


def resample(trajectories: Trajectories, frame_times_s: Floats, step_s: float) -> PointMotion:
    """Step 0 is the first frame. Gaps of a sample or of a step are bridged, and specks are dropped."""
    interval_s = trajectories.interval_s
    bridged = max(_BRIDGED_SAMPLES * interval_s / step_s, 1.0)
    check_point_count(int(len(trajectories) * interval_s / step_s))
    time = (trajectories.time_s - frame_times_s[0]) / step_s
    starts = run_starts((np.diff(trajectories.track) != 0) | (np.diff(time) > bridged))

    tracks, steps, positions = [np.empty(0, int)], [np.empty(0, int)], [trajectories.position[:0]]
    for start, end in zip(starts, [*starts[1:], len(time)], strict=True):
        if end - start < 3:
            continue
        step = np.arange(np.ceil(time[start] - 1e-6), time[end - 1] + 1e-6).astype(int)
        if len(step) >= _MIN_RUN_STEPS:
            run = trajectories.position[start:end]
            tracks.append(np.full(len(step), trajectories.track[start]))
            steps.append(step)
            positions.append(_sample_run(time[start:end], run, step, step_s / interval_s))

    recorded = _recorded_steps((frame_times_s - frame_times_s[0]) / step_s)
    return PointMotion(np.concatenate(tracks), np.concatenate(steps), np.concatenate(positions), recorded)


def _sample_run(time: Floats, position: Floats, step: Ints, samples_per_step: float) -> Floats:
    if samples_per_step < 0.8:
        return np.asarray(CubicSpline(time, position)(step))
    if samples_per_step >= 2:
        averaged = uniform_filter1d(
            np.column_stack([time, position]), int(samples_per_step), 0, mode="nearest"
        )
        time, position = averaged[:, 0], averaged[:, 1:]
    return np.column_stack([np.interp(step, time, axis) for axis in position.T])


def _recorded_steps(frame_steps: Floats) -> Bools:
    step = np.arange(int(frame_steps[-1] + 1e-6) + 1)
    intervals = np.diff(frame_steps)
    around = intervals.take(np.searchsorted(frame_steps, step, side="right") - 1, mode="clip")
    return np.asarray(around <= max(4 * float(np.median(intervals)), 2))


def typical_speed(speed: Floats) -> float:
    """The speed at which half of all the distance is travelled; points at rest don't count."""
    ordered = np.sort(speed)
    travelled = np.cumsum(ordered)
    return float(ordered[np.searchsorted(travelled, travelled[-1] / 2)]) if len(speed) else 0.0


def group_means(group: Ints, values: Floats, weights: Floats | None = None, count: int = 0) -> Floats:
    """The mean of `values`, (N,) or (N, D), for each group number; 0 for an empty group."""
    weights = np.ones(len(group)) if weights is None else weights
    if values.ndim > 1:
        return np.column_stack([group_means(group, column, weights, count) for column in values.T])
    totals = np.bincount(group, weights * values, count)
    return np.asarray(totals / np.maximum(np.bincount(group, weights, count), 1e-12))
