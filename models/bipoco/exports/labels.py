"""Put labels on a picture only where they hide nobody."""

import cv2
import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.drawing import Colour, draw_text, text_width
from bipoco.results.chart import DARK

_STEPS_OFF = (1, 2, 3, 5, 8, 13, 21)
"""In heights of the label."""

_OUTWARDS = ((0, -1), (1, -1), (-1, 1), (0, 1), (1, 0), (-1, 0))


class Labels:
    """`people` are (N, 4) boxes in the image's pixels."""

    def __init__(self, image: Image, people: Floats) -> None:
        self._image, self._taken = image, people

    def put(
        self, text: str, box: Floats, text_px: int, colour: Colour, *, or_further_off: bool = False
    ) -> None:
        """Beside the box, if there is room. Further off, a line leads to the box."""
        size = np.array([text_width(text, text_px) + 8, text_px + 6])
        (x0, y0), (x1, y1) = np.floor(box[:2]), np.ceil(box[2:])
        above, before = y0 - size[1], x0 - size[0]
        places = [(x0, above), (x1 - size[0], above), (x0, y1), (x1 - size[0], y1), (x1, y0), (before, y0)]
        if or_further_off:
            places += [
                (x + step * size[1] * across, y + step * size[1] * down)
                for step in _STEPS_OFF
                for (x, y), (across, down) in zip(places, _OUTWARDS, strict=True)
            ]
        room = np.maximum(np.array(self._image.shape[1::-1]) - size, 0)
        for start in np.clip(places, 0, room).astype(int):
            end = start + size
            if not ((start < self._taken[:, 2:]) & (end > self._taken[:, :2])).all(axis=1).any():
                self._taken = np.vstack([self._taken, [*start, *end]])
                near = np.clip((start + end) / 2, box[:2], box[2:]).astype(int)
                cv2.line(
                    self._image, np.clip(near, start, end).tolist(), near.tolist(), colour, 1, cv2.LINE_AA
                )
                self._image[start[1] : end[1], start[0] : end[0]] = colour
                draw_text(self._image, text, start[0] + 4, start[1] + text_px, text_px, DARK.background)
                return
