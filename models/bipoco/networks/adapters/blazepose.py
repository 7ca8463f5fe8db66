"""BlazePose: find one person's joints in a crop around them."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.batching import Runner
from bipoco.networks.poses import Crop, Croppable, Pose

CROP_SIZE = (256, 256)
COCO_LANDMARKS = [0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28]
HIP_LANDMARK, REACH_LANDMARK = 33, 34


class BlazePose:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def estimate(self, requests: Sequence[tuple[Croppable, Crop]]) -> list[Pose]:
        maps = [crop.to_picture(CROP_SIZE) for _, crop in requests]
        images = [
            picture.cut_out(to_picture, CROP_SIZE, cv2.BORDER_CONSTANT)
            for (picture, _), to_picture in zip(requests, maps, strict=True)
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
    confidence = 0.5 + 0.5 * np.tanh(landmarks[COCO_LANDMARKS, 3:].min(axis=1) / 2)  # the sigmoid
    return Pose(points[COCO_LANDMARKS], confidence, present, best_crop)
