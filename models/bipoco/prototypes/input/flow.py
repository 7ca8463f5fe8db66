"""Dense point trajectories from optical flow, for a fixed camera."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats, Image, Ints

WORKING_SIDE = 480
"""Pictures are tracked with at most this many pixels on their longer side."""

GRID_PIXELS = 4

_MAX_POINTS = 600
_BACKGROUND_SAMPLES = 21
_LEAST_CONTRAST = 14
_WINDOW = (13, 13)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 0.03)
_ROUND_TRIP_PIXELS = 1.0
_ROUND_TRIP_SHARE = 0.1


def median_background(pictures: Sequence[Image]) -> Image:
    chosen = np.random.default_rng(0).permutation(len(pictures))[:_BACKGROUND_SAMPLES]
    stack = np.stack([pictures[index] for index in chosen], axis=-1)
    return np.ascontiguousarray(np.sort(stack, axis=-1, kind="stable")[..., len(chosen) // 2])


def foreground(picture: Image, background: Image) -> Image:
    """Grey, and black where nothing differs from the background.

    Coarse-to-fine flow loses a small, fast object in front of texture, but follows it well on black.
    """
    red, green, blue = cv2.split(cv2.absdiff(picture, background))
    contrast = cv2.blur(cv2.max(cv2.max(red, green), blue), (3, 3))
    least = max(_LEAST_CONTRAST, 3 * float(np.median(contrast[::8, ::8])))
    mask = cv2.morphologyEx((contrast > least).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    lifted = cv2.convertScaleAbs(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), alpha=0.75, beta=64)
    return np.asarray(lifted * cv2.erode(mask, np.ones((2, 2), np.uint8)), np.uint8)


class PointTracker:
    """Follows a grid of points on whatever moves, and seeds new ones wherever it has none."""

    def __init__(self) -> None:
        self.track: Ints = np.empty(0, int)
        self.points: Floats = np.empty((0, 2), np.float32)
        self._velocity: Floats = np.empty((0, 2), np.float32)
        self._previous: Image | None = None
        self._seeded = 0

    def advance(self, picture: Image) -> None:
        """Move on to the next `foreground` picture."""
        if self._previous is not None and len(self.points):
            moved, trusted = self._flow(self._previous, picture, self.points, self._velocity, levels=1)
            if not trusted.all():
                lost = self.points[~trusted]
                moved[~trusted], trusted[~trusted] = self._flow(
                    self._previous, picture, lost, 0 * lost, levels=3
                )
            self._velocity, self.points = moved - self.points, moved
            self.keep(trusted)
        self._previous = picture
        self._seed(picture)

    def keep(self, kept: Bools | Ints) -> None:
        self.track, self.points, self._velocity = self.track[kept], self.points[kept], self._velocity[kept]

    @staticmethod
    def _flow(
        before: Image, after: Image, points: Floats, guess: Floats, levels: int
    ) -> tuple[Floats, Bools]:
        """Where the points went, and whether the flow back returns them to where they were."""

        def follow(first: Image, second: Image, start: Floats, end: Floats) -> tuple[Floats, Bools]:
            flags = cv2.OPTFLOW_USE_INITIAL_FLOW
            found, status, _ = cv2.calcOpticalFlowPyrLK(
                first, second, start, end, winSize=_WINDOW, maxLevel=levels, criteria=_STOP, flags=flags
            )
            return np.asarray(found, np.float32).reshape(-1, 2), np.asarray(status).ravel() == 1

        moved, found = follow(before, after, points, points + guess)
        returned, found_back = follow(after, before, moved, moved - guess)
        allowed = _ROUND_TRIP_PIXELS + _ROUND_TRIP_SHARE * np.linalg.norm(moved - points, axis=1)
        column, row = np.rint(moved).astype(int).T
        inside = (column >= 0) & (column < after.shape[1]) & (row >= 0) & (row < after.shape[0])
        inside[inside] = after[row[inside], column[inside]] > 0
        return moved, found & found_back & inside & (np.linalg.norm(returned - points, axis=1) < allowed)

    def _seed(self, picture: Image) -> None:
        """Keep about one point to a grid cell; the grid coarsens when much of the picture moves."""
        grid = max(GRID_PIXELS, int(np.ceil(np.sqrt(np.count_nonzero(picture) / _MAX_POINTS))))
        empty = cv2.erode(picture, np.ones((3, 3), np.uint8))[grid // 2 :: grid, grid // 2 :: grid] > 0
        column, row = np.clip(self.points // grid, 0, np.array(empty.shape[::-1]) - 1).astype(int).T
        empty[row, column] = False
        cell = row * empty.shape[1] + column
        order = np.argsort(cell, kind="stable")
        crowding = np.arange(len(cell)) - np.searchsorted(cell[order], cell[order])
        self.keep(np.sort(order[crowding < 2]))

        seeds = (np.argwhere(empty)[:, ::-1] * grid + grid // 2).astype(np.float32)
        velocity = np.zeros_like(seeds)
        if len(self.points) and len(seeds):
            apart = np.abs(seeds[:, None] - self.points[None]).max(axis=2)
            velocity = self._velocity[apart.argmin(axis=1)] * (apart.min(axis=1) < 3 * grid)[:, None]
        self.track = np.concatenate([self.track, self._seeded + np.arange(len(seeds))])
        self.points = np.concatenate([self.points, seeds])
        self._velocity = np.concatenate([self._velocity, velocity])
        self._seeded += len(seeds)
