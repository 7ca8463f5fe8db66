"""SigLIP: embed a crop, in the space that its embeddings of sentences share."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.batching import Runner
from bipoco.networks.poses import Crop, Croppable

CROP_SIZE = (160, 160)


class Siglip:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def describe(self, requests: Sequence[tuple[Croppable, Crop]]) -> list[Floats]:
        images = [
            picture.cut_out(crop.to_picture(CROP_SIZE), CROP_SIZE, cv2.BORDER_CONSTANT)
            for picture, crop in requests
        ]
        return [embedding / np.linalg.norm(embedding) for (embedding,) in self._runner.run(images)]
