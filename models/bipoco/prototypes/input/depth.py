"""Lift tracked pixels to 3D with depth frames."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels of the picture as a player shows it."""

    fx: float
    fy: float
    cx: float
    cy: float

    def __post_init__(self) -> None:
        if not (self.fx > 0 and self.fy > 0 and np.isfinite([self.fx, self.fy, self.cx, self.cy]).all()):
            raise InputError("Camera intrinsics are four numbers, fx, fy, cx and cy, the first two positive.")

    def lift(self, pixels: Floats, depth: Floats) -> Floats:
        rays = (pixels - [self.cx, self.cy]) / [self.fx, self.fy]
        return np.column_stack([rays * depth[:, None], depth])

    def project(self, points: Floats) -> Floats:
        return np.asarray(
            points[:, :2] / np.maximum(points[:, 2:], 1e-9) * [self.fx, self.fy] + [self.cx, self.cy]
        )


class DepthFrames:
    """One depth picture for each video frame, aligned with it, in any unit; 0 where depth is unknown.

    A folder of 16-bit PNG files, in the order of the numbers in their names, or a .npy array (F, H, W).
    """

    def __init__(self, path: Path) -> None:
        self._files = sorted(path.glob("*.[pP][nN][gG]"), key=lambda file: (len(file.name), file.name))
        self._stack = None
        if not path.is_dir():
            try:
                self._stack = np.lib.format.open_memmap(path, mode="r")
            except ValueError:
                raise InputError(f"{path.name} is not a .npy array or a folder of depth pictures.") from None

    def __len__(self) -> int:
        return len(self._files if self._stack is None else self._stack)

    def at(self, index: int, places: Floats) -> Floats:
        """Depth at places (N, 2), given as shares of the width and height; infinite where unknown."""
        if index >= len(self):
            raise InputError(f"There are only {len(self)} depth frames, fewer than the video has.")
        stack = self._stack
        picture = cv2.imread(str(self._files[index]), cv2.IMREAD_UNCHANGED) if stack is None else stack[index]
        if picture is None or np.ndim(picture) != 2:
            raise InputError(f"Depth frame {index} is not a picture with one channel.")
        depth = np.where(picture > 0, picture, np.inf).astype(np.float32)
        # A point on an outline belongs to the nearer surface, which is the one that moves.
        side = 2 * max(round(depth.shape[1] / 200), 1) + 1
        nearest = cv2.erode(depth, np.ones((side, side), np.uint8))
        column, row = np.clip((places * depth.shape[::-1]).astype(int), 0, np.array(depth.shape[::-1]) - 1).T
        return np.where(nearest[row, column] < 1e30, nearest[row, column], np.inf)
