"""What a pose network is asked and what it gives, whichever network it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bipoco.arrays import Floats, Image


class Croppable(Protocol):
    def cut_out(self, to_picture: Floats, size: tuple[int, int], border: int) -> Image:
        """Sample RGB pixels through a (2, 3) map from the cut-out's. `border` is one of OpenCV's modes."""


@dataclass(frozen=True)
class Crop:
    """A square around the hips. `tilt` is the body's angle from upright, in radians, clockwise.

    `stretch` makes it that much wider than tall, and the cut-out squeezed to match.
    """

    centre: Floats
    side_px: float
    tilt: float = 0.0
    stretch: float = 1.0

    def turned(self, degrees: int) -> "Crop":
        """The same part of the picture, turned clockwise by a multiple of 90 degrees."""
        side_px, stretch = (
            (self.side_px * self.stretch, 1 / self.stretch) if degrees % 180 else (self.side_px, self.stretch)
        )
        return Crop(self.centre, side_px, self.tilt - np.radians(degrees), stretch)

    def to_picture(self, size: tuple[int, int]) -> Floats:
        """The map from a cut-out of this width and height. The crop's side spans its height."""
        cosine, sine = np.cos(self.tilt), np.sin(self.tilt)
        linear = self.side_px / size[1] * np.array([[cosine, -sine], [sine, cosine]]) * [self.stretch, 1]
        return np.column_stack([linear, self.centre - linear @ size / 2])


@dataclass(frozen=True)
class Pose:
    """joints: (17, 2), pixels
    confidence: (17,); from 0.5 up, the network saw the joint
    present: from 0.5 up, the network saw a person
    best_crop: where to look next
    """

    joints: Floats
    confidence: Floats
    present: float
    best_crop: Crop

    def as_array(self) -> Floats:
        return np.column_stack([self.joints, self.confidence])


class PoseNetwork(Protocol):
    def estimate(self, requests: Sequence[tuple[Croppable, Crop]]) -> list[Pose]: ...
