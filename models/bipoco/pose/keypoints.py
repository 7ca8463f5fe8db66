"""Find one person's joints in a crop around them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
from scipy.special import expit

from bipoco.arrays import Floats
from bipoco.pose.snapshot import Snapshot
from bipoco.runtime.batching import BatchRunner

CROP_PX = 256
COCO_LANDMARKS = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
HIP_LANDMARK, REACH_LANDMARK = 33, 34


@dataclass(frozen=True)
class Crop:
    """A square around the hips. `tilt` is the body's angle from upright, in radians, clockwise."""

    centre: Floats
    side_px: float
    tilt: float = 0.0

    def to_picture(self) -> Floats:
        cosine, sine = np.cos(self.tilt), np.sin(self.tilt)
        linear = self.side_px / CROP_PX * np.array([[cosine, -sine], [sine, cosine]])
        return np.column_stack([linear, self.centre - linear.sum(axis=1) * CROP_PX / 2])


@dataclass(frozen=True)
class Pose:
    """`joints` is (17, 2) and `confidence` (17,). `best_crop` is where to look next."""

    joints: Floats
    confidence: Floats
    present: float
    best_crop: Crop

    def as_array(self) -> Floats:
        return np.column_stack([self.joints, self.confidence])


class KeypointNetwork(Protocol):
    def estimate(self, crops: Sequence[tuple[Snapshot, Crop]]) -> list[Pose]: ...


class BlazePose:
    def __init__(self, runner: BatchRunner) -> None:
        self._runner = runner

    def estimate(self, crops: Sequence[tuple[Snapshot, Crop]]) -> list[Pose]:
        maps = [crop.to_picture() for _, crop in crops]
        images = [
            snapshot.cut_out(to_picture, (CROP_PX, CROP_PX), cv2.BORDER_CONSTANT)
            for (snapshot, _), to_picture in zip(crops, maps, strict=True)
        ]
        outputs = zip(self._runner.run(images), maps, strict=True)
        return [
            _read_pose(landmarks, float(present), to_picture) for (landmarks, present), to_picture in outputs
        ]


def _read_pose(landmarks: Floats, present: float, to_picture: Floats) -> Pose:
    points = landmarks[:, :2] @ to_picture[:, :2].T + to_picture[:, 2]
    across, down = points[REACH_LANDMARK] - points[HIP_LANDMARK]
    # MediaPipe's own rule: the circle that holds the body, and a quarter more.
    best_crop = Crop(
        points[HIP_LANDMARK], 2.5 * float(np.hypot(across, down)), float(np.arctan2(across, -down))
    )
    confidence = expit(landmarks[COCO_LANDMARKS, 3:].min(axis=1))
    return Pose(points[COCO_LANDMARKS], confidence, present, best_crop)
