"""The picture that tracks are drawn on: a frame at a readable size, or a plain ground."""

import numpy as np

from bipoco.arrays import Image
from bipoco.results.chart import DARK
from bipoco.video.encoding import even_size
from bipoco.video.frame import Frame

LONGEST_SIDE = (640, 1920)
"""Smaller pictures are enlarged, so that the drawing can be read; larger ones are reduced."""


class Canvas:
    """`scale` takes the (x, y) of a picture of `size` to the canvas's."""

    def __init__(self, size: tuple[int, int], longest_side: int = LONGEST_SIDE[1]) -> None:
        side = min(max(*size, LONGEST_SIDE[0]), longest_side)
        self.size = even_size(*size, side / max(size))
        self.scale = np.divide(self.size, size)

    def of(self, frame: Frame | None) -> Image:
        if frame is None:
            return np.full((self.size[1], self.size[0], 3), DARK.unscored, np.uint8)
        return frame.rgb(*self.size)
