"""A video's motion as a field of velocities: how fast the picture moves at each place, whatever is there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from scipy import sparse

from bipoco.arrays import Bools, Floats, Image
from bipoco.errors import LimitError
from bipoco.progress import ProgressCallback
from bipoco.prototypes.input.steadying import View
from bipoco.video.reader import VideoReader

MAX_MOVING_CELLS = 15_000_000

_WORKING_AREA = 256 * 192
_CELL_PIXELS = 4
_LEAST_CELLS = 8
_LEAST_CHANGE = 2.0
"""In grey levels. Where the picture changes less, as on a bare wall, flow is a guess and is left out."""

_STILL_PIXELS = 0.08
_LEAST_SHIFT_CELLS = 0.02
_HOLE_FRAMES = 4


@dataclass(frozen=True)
class Field:
    """The picture's shift, in cells, up to each of T times since the one before.

    time_s: (T,)
    shift: (T, rows * columns * 2), x and y for each cell
    known: (T,), False where there is no picture before, or a hole in the recording
    cell_px: a cell's side in the video's pixels
    """

    time_s: Floats
    shift: sparse.csr_array
    known: Bools
    shape: tuple[int, int]
    cell_px: float

    def __len__(self) -> int:
        return len(self.time_s)

    @property
    def interval_s(self) -> float:
        return float(np.median(np.diff(self.time_s)))

    def dense(self, first: int, stop: int) -> Floats:
        """(stop - first, rows, columns, 2)"""
        return np.asarray(self.shift[first:stop].toarray().reshape(-1, *self.shape, 2))

    def between(self, start_s: float, end_s: float) -> Self:
        rows = np.flatnonzero((self.time_s >= start_s) & (self.time_s <= end_s))
        known = self.known[rows] & (np.arange(len(rows)) > 0)
        return replace(self, time_s=self.time_s[rows], shift=self.shift[rows], known=known)

    def inside(self, box_px: Sequence[float]) -> Self:
        """Still outside a box, which is given by two opposite corners."""
        low, high = np.sort(np.reshape(box_px, (2, 2)), axis=0) / self.cell_px
        middle = np.moveaxis(np.indices(self.shape)[::-1], 0, 2) + 0.5
        kept = np.repeat(((middle >= low) & (middle <= high)).all(axis=2), 2)
        return replace(self, shift=self.shift @ sparse.diags_array(kept.astype(np.float32)))

    def on_steps(self, step_s: float) -> Self:
        """The shift in each of a row of even steps, the first of which lies at the first frame.

        Each is a mean over its neighbours too, which evens out frames that were repeated or dropped.
        """
        frames = np.flatnonzero(self.known)
        lasts_s = self.time_s[frames] - self.time_s[frames - 1]
        middle = (self.time_s[frames] - lasts_s / 2 - self.time_s[0]) / step_s
        count = int((self.time_s[-1] - self.time_s[0]) / step_s + 1e-6) + 1
        spread = 0.5 * max(self.interval_s / step_s, 1)
        reach = int(np.ceil(2 * spread))
        step = np.rint(middle).astype(int)[:, None] + np.arange(-reach, reach + 1)
        weight = np.exp(-0.5 * ((step - middle[:, None]) / spread) ** 2)
        frame, at = np.nonzero((step >= 0) & (step < count) & (weight > 0.1))
        step, weight = step[frame, at], weight[frame, at]
        covered = np.bincount(step, weight * lasts_s[frame] / step_s, count)
        weights = (weight / covered[step]).astype(np.float32)
        means = sparse.csr_array((weights, (step, frames[frame])), (count, len(self)))
        time_s = self.time_s[0] + step_s * np.arange(count)
        return replace(self, time_s=time_s, shift=means @ self.shift, known=covered > spread / 2)


def read_field(
    reader: VideoReader, is_wanted: Callable[[float], bool], on_progress: ProgressCallback
) -> tuple[Field, Floats]:
    """The field in the frames whose time is wanted, and the times of all frames."""
    cell_px = _CELL_PIXELS * float(np.sqrt(reader.width * reader.height / _WORKING_AREA))
    columns, rows = (max(round(side / cell_px), _LEAST_CELLS) for side in (reader.width, reader.height))
    flow = _Flow((rows, columns))
    times, wanted, places, shifts, count = [], [], [np.empty(0, np.int32)], [np.empty(0, np.float32)], 0
    for frame in reader:
        times.append(frame.time_s)
        on_progress(reader.progress)
        if not is_wanted(frame.time_s):
            continue
        wanted.append(frame.time_s)
        shift = flow.advance(frame.gray(columns * _CELL_PIXELS, rows * _CELL_PIXELS)).ravel()
        places.append(np.flatnonzero(shift).astype(np.int32))
        shifts.append(shift[places[-1]])
        if (count := count + len(places[-1]) // 2) > MAX_MOVING_CELLS:
            raise LimitError(
                f"By {frame.time_s:.0f} s the video has more motion than the prototype method holds at once. "
                "Use it in stretches."
            )
    starts = np.cumsum([len(row) for row in places], dtype=np.int32)
    matrix = sparse.csr_array(
        (np.concatenate(shifts), np.concatenate(places), starts), (len(wanted), rows * columns * 2)
    )
    lasts_s = np.diff(wanted, prepend=-np.inf)
    known = lasts_s <= _HOLE_FRAMES * (np.median(lasts_s[1:]) if len(wanted) > 1 else 0)
    return Field(np.array(wanted), matrix, known, (rows, columns), cell_px), np.array(times)


class _Flow:
    """Dense optical flow from each picture to the next, in cells."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._shape = shape
        self._previous: Image | None = None
        self._search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._search.setFinestScale(0)

    def advance(self, picture: Image) -> Floats:
        grey = np.asarray(cv2.GaussianBlur(picture, (3, 3), 0), np.uint8)
        before, self._previous = self._previous, grey
        if before is None:
            return np.zeros((*self._shape, 2), np.float32)
        before = View(grey).steadied(before, grey, _STILL_PIXELS)
        flow = self._search.calc(before, grey, None)  # type: ignore[call-overload]
        change = cv2.blur(cv2.absdiff(before, grey).astype(np.float32), (5, 5))
        least = max(_LEAST_CHANGE, 2 * float(np.quantile(change[::8, ::8], 0.25)))
        trust = np.clip(change / least - 1, 0, 1)
        shift = cv2.resize(flow * trust[..., None], self._shape[::-1], interpolation=cv2.INTER_AREA)
        shift /= _CELL_PIXELS
        return np.asarray(shift * (np.abs(shift).max(axis=2, keepdims=True) > _LEAST_SHIFT_CELLS))
