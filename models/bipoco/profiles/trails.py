"""Each person's last few seconds, so that a stream's pieces can be of any size."""

from collections.abc import Iterator

import numpy as np

from bipoco.arrays import Floats, Ints, rows_by_key

_LONGEST_STEP_S = 0.55
_LONGEST_ABSENCE_S = 5.0


class Trails:
    def __init__(self, keep_s: float) -> None:
        self._keep_s = keep_s
        self._kept: dict[int, tuple[Floats, Floats]] = {}

    def extend(self, time_s: Floats, track_id: Ints, values: Floats) -> Iterator[tuple[Ints, Floats, Floats]]:
        """For each person: their rows in this piece, and their recent times and values up to those."""
        for person, rows in _by_person(time_s, track_id):
            earlier_s, earlier = self._kept.get(person, (time_s[:0], values[:0]))
            times_s, own = np.concatenate([earlier_s, time_s[rows]]), np.concatenate([earlier, values[rows]])
            yield rows, times_s, own
            recent = times_s > times_s[-1] - self._keep_s
            self._kept[person] = times_s[recent], own[recent]
        since_s = time_s.max(initial=-np.inf) - self._keep_s
        self._kept = {person: kept for person, kept in self._kept.items() if kept[0][-1] > since_s}


class TimeInView:
    """For one stream: how long each person has been there."""

    def __init__(self) -> None:
        self._first_and_last_s: dict[int, tuple[float, float]] = {}

    def measure(self, time_s: Floats, track_id: Ints) -> Floats:
        in_view_s, spans = np.zeros(len(time_s)), self._first_and_last_s
        for person, rows in _by_person(time_s, track_id):
            first_s, last_s = spans.get(person, (-np.inf, -np.inf))
            arrives = np.diff(time_s[rows], prepend=last_s) > _LONGEST_ABSENCE_S
            arrived_s = np.maximum.accumulate(np.where(arrives, time_s[rows], first_s))
            in_view_s[rows] = time_s[rows] - arrived_s
            spans[person] = arrived_s[-1], time_s[rows[-1]]
        since_s = time_s.max(initial=-np.inf) - _LONGEST_ABSENCE_S
        self._first_and_last_s = {person: span for person, span in spans.items() if span[1] >= since_s}
        return in_view_s


def _by_person(time_s: Floats, track_id: Ints) -> Iterator[tuple[int, Ints]]:
    return rows_by_key(track_id, np.lexsort((time_s, track_id)))


def recent_integral(time_s: Floats, values: Floats, length_s: float) -> Floats:
    """For each of one person's times, the values times their seconds over the `length_s` before it."""
    step_s = np.diff(time_s, prepend=-np.inf)
    total = np.cumsum(values * np.where(step_s < _LONGEST_STEP_S, step_s, 0))
    return np.asarray(total - total[window_starts(time_s, length_s)])


def window_starts(time_s: Floats, length_s: float) -> Ints:
    """For each time, the first row that is no more than `length_s` before it."""
    return np.searchsorted(time_s, time_s - length_s - 1e-4)
