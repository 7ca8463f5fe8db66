"""Gather what overlapping windows say about each frame (BiPOCO, section 2.3)."""

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.scoring.recipe import Pooling


class WindowAverage:
    """A weighted mean, for each row of a pose table, over the windows that predict it."""

    def __init__(self, row_count: int, shape: tuple[int, ...] = ()) -> None:
        self._total = np.zeros((row_count, *shape), np.float32)
        self._weight = np.zeros((row_count, *shape), np.float32)

    def add(self, anchors: Ints, offsets: Ints, values: Floats, weights: Floats) -> None:
        """Both are (B, steps, ...), and the weights are 0 past a track's end. No anchor may repeat."""
        for step, offset in enumerate(offsets):
            inside = np.searchsorted(anchors, len(self._total) - offset)
            rows = anchors[:inside] + offset
            self._total[rows] += values[:inside, step] * weights[:inside, step]
            self._weight[rows] += weights[:inside, step]

    def add_errors(
        self, anchors: Ints, offsets: Ints, errors: Floats, known: Floats, pooling: Pooling
    ) -> None:
        """Flattened errors go to the frames they were made for; a window's sum goes to its first one."""
        if pooling is Pooling.SUMMED:
            steps = known.sum(axis=1, keepdims=True)
            errors = (errors * known).sum(axis=1, keepdims=True) * len(offsets) / np.maximum(steps, 1)
            offsets, known = offsets[:1], known[:, :1]
        self.add(anchors, offsets, errors, known)

    def mean(self) -> Floats:
        """NaN where no window reached."""
        return self._total / np.where(self._weight > 0, self._weight, np.float32(np.nan))
