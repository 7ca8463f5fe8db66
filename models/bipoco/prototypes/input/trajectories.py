"""Point trajectories as they were recorded."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bipoco.arrays import Bools, Floats, Ints, check_shapes
from bipoco.errors import LimitError

MAX_POINTS = 2_000_000
"""Positions held for one recording, which keeps memory near 1 GB: 10 markers at 100 Hz for half an hour."""


@dataclass(frozen=True)
class Trajectories:
    """One row for each point at each time, sorted by track and then by time.

    track, time_s: (N,)
    position: (N, D), D being 2 or 3, in any unit
    """

    track: Ints
    time_s: Floats
    position: Floats

    def __post_init__(self) -> None:
        check_shapes(self, time_s=self.track.shape, position=(len(self.track), self.dimensions))

    def __len__(self) -> int:
        return len(self.track)

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return type(self)(self.track[rows], self.time_s[rows], self.position[rows])

    @classmethod
    def from_rows(cls, track: Ints, time_s: Floats, position: Floats) -> Self:
        return cls(track, time_s, position)[np.lexsort((time_s, track))]

    @property
    def dimensions(self) -> int:
        return int(self.position.shape[1])

    @property
    def interval_s(self) -> float:
        """The usual time between two samples of a track."""
        intervals = np.diff(self.time_s)[np.diff(self.track) == 0]
        if len(intervals) == 0:
            return 0.0
        # A mean of the ordinary intervals, since rounded times (0.03, 0.07, 0.10) bias the median.
        return float(intervals[intervals < 1.75 * np.median(intervals)].mean())


def run_starts(breaks: Bools) -> Ints:
    """The first row of each run, given whether each row after the first begins a new one."""
    return np.concatenate([[0], np.flatnonzero(breaks) + 1])


def track_extents(track: Ints, position: Floats) -> Floats:
    """For each row, the diagonal of the box around its track. Rows are sorted by track."""
    if len(track) == 0:
        return np.empty(0)
    starts = run_starts(np.diff(track) != 0)
    sides = np.maximum.reduceat(position, starts) - np.minimum.reduceat(position, starts)
    return np.repeat(np.linalg.norm(sides, axis=1), np.diff(starts, append=len(track)))


def check_point_count(count: int) -> None:
    if count > MAX_POINTS:
        raise LimitError(
            f"The recording has more than {MAX_POINTS:,} point positions, the limit of the prototype "
            "method. Split it into shorter ones."
        )
