"""What a person detector gives, whichever network is behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bipoco.arrays import Floats, Image, check_shapes


@dataclass(frozen=True)
class Thresholds:
    """What one detector's confidences mean.

    weak: nothing less is reported; enough to keep a track that expects someone there
    likely: probably a person
    start: enough to start a track
    sure: as good as never wrong
    """

    weak: float
    likely: float
    start: float
    sure: float

    def certainty(self, confidence: Floats) -> Floats:
        """On one scale for all detectors, from 0.25 for weak to 1 for sure."""
        return np.asarray(
            np.interp(confidence, [self.weak, self.likely, self.start, self.sure], [0.25, 0.5, 0.75, 1])
        )


@dataclass(frozen=True)
class Detections:
    """People in one picture, most certain first.

    boxes: (N, 4), pixels
    confidence: (N,)
    riding: (N,), the confidence of a bicycle or motorcycle under the person
    poses: (N, 17, 3), x, y and confidence, from a one-stage network
    """

    boxes: Floats
    confidence: Floats
    riding: Floats
    poses: Floats | None = None

    def __post_init__(self) -> None:
        check_shapes(self, boxes=(len(self), 4), riding=(len(self),))
        if self.poses is not None:
            check_shapes(self, poses=(len(self), 17, 3))

    def __len__(self) -> int:
        return len(self.confidence)


class Detector(Protocol):
    thresholds: Thresholds

    def detect(self, pictures: Sequence[Image], share: float = 1.0) -> list[Detections]:
        """The pictures are RGB and have one size. `share` is how much of the usual input area they need."""
