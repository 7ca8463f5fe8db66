"""Many tracks in one table at 25 Hz, and the sliding windows that the predictor sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bipoco.arrays import Floats, Ints, check_shapes
from bipoco.tracks.body import find_root
from bipoco.tracks.resample import resample
from bipoco.tracks.skeleton import JOINT_COUNT, ROOT
from bipoco.tracks.track import Track

POINT_COUNT = JOINT_COUNT + 1


@dataclass(frozen=True)
class Windows:
    """points: (B, W, 18, 2), the joints and then the root; meaningless where the confidence is 0
    confidence: (B, W, 18); 0 for missing joints and beyond the track's ends
    """

    points: Floats
    confidence: Floats

    def __post_init__(self) -> None:
        batch = self.points.shape[:2]
        check_shapes(self, points=(*batch, POINT_COUNT, 2), confidence=(*batch, POINT_COUNT))


@dataclass(frozen=True)
class PoseTable:
    """Tracks laid end to end. Track `i` has the rows from `bounds[i]` up to `bounds[i + 1]`.

    time_s, height_px: (N,)
    points: (N, 18, 2), pixels
    confidence: (N, 18); the root's is 1 wherever any joint is seen
    """

    bounds: Ints
    time_s: Floats
    points: Floats
    confidence: Floats
    height_px: Floats

    @classmethod
    def from_tracks(cls, tracks: Sequence[Track]) -> Self:
        resampled = [resample(track) for track in tracks]
        bounds = np.cumsum([0, *map(len, resampled)])
        count = int(bounds[-1])
        table = cls(
            bounds,
            np.empty(count),
            np.empty((count, POINT_COUNT, 2), np.float32),
            np.empty((count, POINT_COUNT), np.float32),
            np.empty(count, np.float32),
        )
        for track, rows in zip(resampled, table.track_rows(), strict=True):
            table.time_s[rows], table.height_px[rows] = track.time_s, np.maximum(track.height_px, 1)
            table.points[rows, :ROOT], table.points[rows, ROOT] = track.joints, find_root(track)
            table.confidence[rows, :ROOT] = track.confidence
            table.confidence[rows, ROOT] = track.confidence.any(axis=1)
        return table

    def __len__(self) -> int:
        return len(self.time_s)

    def track_rows(self) -> list[slice]:
        return [slice(start, stop) for start, stop in zip(self.bounds[:-1], self.bounds[1:], strict=True)]

    def anchors(self, before: int, after: int) -> Ints:
        """The rows whose person is also seen in that many frames before and after, without a break."""
        rows = np.arange(len(self))
        start, stop = self._own_bounds(rows)
        rows = rows[(rows - before >= start) & (rows + after < stop)]
        unseen_so_far = np.concatenate([[0], np.cumsum(self.confidence[:, ROOT] == 0)])
        anchors: Ints = rows[unseen_so_far[rows + after + 1] == unseen_so_far[rows - before]]
        return anchors

    def windows(self, anchors: Ints, offsets: Ints) -> Windows:
        """In pixels. `offsets` counts frames from the anchor: (W,), or (B, W) to differ between windows."""
        start, stop = self._own_bounds(anchors[:, None])
        wanted = anchors[:, None] + offsets
        rows = wanted.clip(start, stop - 1)
        return Windows(self.points[rows], self.confidence[rows] * (rows == wanted)[..., None])

    def body_windows(self, anchors: Ints, offsets: Ints) -> Windows:
        """In body heights from the anchor's root, so that neither place nor size in the picture counts."""
        windows = self.windows(anchors, offsets)
        # As complex numbers, since numpy broadcasts slowly over a last axis of two.
        points = windows.points.view(np.complex64)
        points -= self.points[anchors, ROOT].view(np.complex64)[:, None, None]
        windows.points[...] /= self.height_px[anchors, None, None, None]
        return windows

    def _own_bounds(self, rows: Ints) -> tuple[Ints, Ints]:
        track = np.searchsorted(self.bounds, rows, side="right")
        return self.bounds[track - 1], self.bounds[track]
