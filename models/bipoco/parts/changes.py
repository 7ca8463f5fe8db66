"""Where a part's picture comes to differ from how it began, second by second. This is no picture."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bipoco.arrays import Bools, Floats, Image
from bipoco.video.frame import Frame

CELLS = (96, 54)
DIFFERENT_LEVELS = 15
CHANGED_SHARE = 0.2

LASTING_SAMPLES = 4
"""Someone who walks past is gone sooner."""


@dataclass(frozen=True)
class Changes:
    """time_s: (S,); differs: (S, rows, columns)"""

    time_s: Floats
    differs: Bools

    def unchanged_until_s(self, box_shares: Floats) -> float:
        """When the picture in a box, given in shares of its width and height, changes for good."""
        cells = np.clip(box_shares, 0, 1) * np.tile(CELLS, 2)
        (x0, y0), (x1, y1) = np.floor(cells[:2]).astype(int), np.ceil(cells[2:]).astype(int)
        inside = self.differs[:, y0:y1, x0:x1]
        if not inside.size:
            return -math.inf
        changed = inside.mean(axis=(1, 2)) > CHANGED_SHARE
        # The next part starts afresh, so a change that is under way at the end has to count.
        padded = np.pad(changed, (0, LASTING_SAMPLES - 1), mode="edge")
        lasting = sliding_window_view(padded, LASTING_SAMPLES).all(axis=1)
        return float(self.time_s[lasting.argmax()]) if lasting.any() else math.inf


class ChangeRecorder:
    def __init__(self) -> None:
        self._first: Image | None = None
        self._time_s: list[float] = []
        self._differs: list[Bools] = []

    def look(self, frame: Frame) -> None:
        if self._time_s and frame.time_s < self._time_s[-1] + 1:
            return
        cells = frame.gray(*CELLS)
        self._first = cells if self._first is None else self._first
        difference = cells.astype(np.int16) - self._first
        self._time_s.append(frame.time_s)
        # The median takes out a change of light or of exposure.
        self._differs.append(np.abs(difference - np.median(difference)) > DIFFERENT_LEVELS)

    def changes(self) -> Changes:
        return Changes(np.array(self._time_s), np.array(self._differs, bool).reshape(-1, *CELLS[::-1]))
