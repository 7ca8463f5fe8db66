"""Each person's last few seconds, so that a stream's pieces can be of any size."""

from collections.abc import Iterator

import numpy as np

from bipoco.arrays import Floats, Ints


class Trails:
    def __init__(self, keep_s: float) -> None:
        self._keep_s = keep_s
        self._kept: dict[int, tuple[Floats, Floats]] = {}

    def extend(self, time_s: Floats, track_id: Ints, values: Floats) -> Iterator[tuple[Ints, Floats, Floats]]:
        """For each person: their rows in this piece, and their recent times and values up to those."""
        order = np.lexsort((time_s, track_id))
        for rows in np.split(order, np.flatnonzero(np.diff(track_id[order])) + 1) if len(order) else ():
            person = int(track_id[rows[0]])
            earlier_s, earlier = self._kept.get(person, (time_s[:0], values[:0]))
            times_s, own = np.concatenate([earlier_s, time_s[rows]]), np.concatenate([earlier, values[rows]])
            yield rows, times_s, own
            recent = times_s > times_s[-1] - self._keep_s
            self._kept[person] = times_s[recent], own[recent]
        since_s = time_s.max(initial=-np.inf) - self._keep_s
        self._kept = {person: kept for person, kept in self._kept.items() if kept[0][-1] > since_s}


def window_starts(time_s: Floats, length_s: float) -> Ints:
    """For each time, the first row that is no more than `length_s` before it."""
    return np.searchsorted(time_s, time_s - length_s - 1e-4)
