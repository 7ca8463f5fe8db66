"""Training windows in a form that is easy to alter: points are complex numbers, x + iy, with y downward."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bipoco.arrays import Bools, Floats, Ints
from bipoco.scoring.recipe import MIN_CONFIDENCE
from bipoco.tracks.skeleton import ROOT
from bipoco.tracks.windows import Windows

Points = NDArray[np.complex64]


@dataclass
class Clips:
    """In body heights, at consecutive frames.

    root: (B, W), the path of the body
    pose: (B, W, 17), the joints relative to it
    present: (B, W), whether the person is there
    seen: (B, W, 17)
    """

    root: Points
    pose: Points
    present: Bools
    seen: Bools

    @classmethod
    def from_windows(cls, windows: Windows) -> Self:
        points = windows.points.view(np.complex64)[..., 0]
        seen = windows.confidence >= MIN_CONFIDENCE
        return cls(
            points[..., ROOT], points[..., :ROOT] - points[..., ROOT:], seen[..., ROOT], seen[..., :ROOT]
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(
            *(np.concatenate(column) for column in zip(*(vars(p).values() for p in parts), strict=True))
        )

    def to_windows(self, columns: Ints) -> Windows:
        root = (self.root[:, columns] - self.root[:, self.middle, None])[..., None]
        points = np.concatenate([root + self.pose[:, columns], root], axis=-1).astype(np.complex64, order="C")
        present = self.present[:, columns, None]
        confidence = np.concatenate([self.seen[:, columns] & present, present], axis=-1)
        return Windows(points[..., None].view(np.float32), confidence.astype(np.float32, order="C"))

    def __len__(self) -> int:
        return len(self.root)

    @property
    def middle(self) -> int:
        return int(self.root.shape[1]) // 2

    @property
    def frames(self) -> Ints:
        """(W,), counted from the middle."""
        return np.arange(-self.middle, self.middle + 1)


class Dice:
    """Random numbers, one for each clip, shaped (B, 1) to broadcast over time."""

    def __init__(self, rng: np.random.Generator, count: int) -> None:
        self.rng, self._shape = rng, (count, 1)

    def between(self, low: float, high: float) -> Floats:
        return self.rng.uniform(low, high, self._shape).astype(np.float32)

    def whole(self, low: int, high: int) -> Ints:
        return self.rng.integers(low, high, self._shape, endpoint=True)

    def chance(self, probability: float) -> Bools:
        return self.between(0, 1) < probability

    def sign(self) -> Floats:
        return np.sign(self.between(-1, 1))

    def noise(self, shape: tuple[int, ...]) -> Points:
        """Uniform, with a standard deviation of 1 on each axis."""
        uniform = self.rng.random((*shape, 2), np.float32)
        return ((uniform - 0.5) * 12**0.5).view(np.complex64)[..., 0]


def turn(angle: Floats) -> Points:
    """Multiplying by this rotates by the angle."""
    return (np.cos(angle) + 1j * np.sin(angle)).astype(np.complex64)
