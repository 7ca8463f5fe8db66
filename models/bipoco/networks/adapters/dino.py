"""DINOv2: describe what a crop shows, in numbers from which a small probe can read one thing."""

from collections.abc import Sequence

import cv2

from bipoco.arrays import Floats
from bipoco.networks.batching import Runner
from bipoco.networks.poses import Crop, Picture

CROP_SIZE = (154, 154)


class Dino:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def describe(self, requests: Sequence[tuple[Picture, Crop]]) -> list[Floats]:
        images = [
            picture.cut_out(crop.to_picture(CROP_SIZE), CROP_SIZE, cv2.BORDER_REPLICATE)
            for picture, crop in requests
        ]
        return [features for (features,) in self._runner.run(images)]
