"""A frame that the tracker looks at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np

from bipoco.arrays import Floats, Image

OVERVIEW_AREA_PX = 640 * 360
"""Frames are halved for as long as they keep this area. Finer ones are made only for small people."""


class Pixels(Protocol):
    """A decoded frame, which scales itself."""

    @property
    def time_s(self) -> float: ...

    def gray(self, width: int, height: int) -> Image: ...

    def rgb(self, width: int, height: int) -> Image: ...


def brightened(image: Image, gain: float) -> Image:
    return np.ascontiguousarray(image if gain == 1 else cv2.convertScaleAbs(image, alpha=gain), np.uint8)


@dataclass(eq=False)
class Picture:
    """Coordinates are the video's own pixels.

    changed: (h, w), 1 where a thumbnail differs from the picture before, apart from the camera's motion
    camera: (2, 3), the affine map that takes the background from the picture before to this one, if it moved
    relit: the light has just changed, so nothing can be compared with the picture before
    gain: by which its pixels are brightened
    appearances: what has been measured of its crops, so that none is paid for twice
    """

    frame: Pixels
    size: tuple[int, int]
    changed: Image
    camera: Floats | None = None
    relit: bool = False
    gain: float = 1.0
    appearances: dict[tuple[int, ...], Floats] = field(default_factory=dict)
    _levels: dict[int, Image] = field(default_factory=dict)

    @property
    def time_s(self) -> float:
        return self.frame.time_s

    @cached_property
    def bounds(self) -> Floats:
        return np.array([0.0, 0.0, *self.size])

    @cached_property
    def overview_level(self) -> int:
        return max(int(math.log2(self.size[0] * self.size[1] / OVERVIEW_AREA_PX) / 2), 0)

    @cached_property
    def thumbnail_scale(self) -> float:
        return float(self.changed.shape[1] / self.size[0])

    @cached_property
    def thumbnail(self) -> Image:
        """In colour, with the size of `changed`."""
        level = max(int(math.log2(self.size[0] / self.changed.shape[1])), self.overview_level)
        return np.asarray(cv2.resize(self.halved(level), self.changed.shape[::-1]), np.uint8)

    @cached_property
    def is_at_rest(self) -> bool:
        """Nothing changed, so this may be the last picture for a long time."""
        return not (self.relit or self.changed.any())

    def camera_shift(self, point: Floats) -> Floats:
        if self.camera is None:
            return np.zeros(2)
        return np.asarray(self.camera[:, :2] @ point + self.camera[:, 2] - point)

    def region(self, box: Floats, margin: float = 0.0) -> tuple[slice, slice]:
        """The rows and columns of a thumbnail that a box covers, with a margin in its longer side."""
        left, top, right, bottom = box.tolist()
        reach, scale = margin and margin * max(right - left, bottom - top), self.thumbnail_scale
        x0, y0 = int((left - reach) * scale), int((top - reach) * scale)
        x1, y1 = int((right + reach) * scale) + 1, int((bottom + reach) * scale) + 1
        return slice(y0 * (y0 > 0), y1 * (y1 > 0)), slice(x0 * (x0 > 0), x1 * (x1 > 0))

    def changed_share(self, box: Floats, margin: float = 0.0) -> float:
        changed = self.changed[self.region(box, margin)]
        return np.count_nonzero(changed) / changed.size if changed.size else 0.0

    def colours(self, box: Floats) -> Floats:
        """The mean colours of the chest, the hips and the legs of the person in a box."""
        left, top, right, bottom = box.tolist()
        width, height = right - left, bottom - top
        to_picture = width / 12, 0, left + width / 3, 0, height / 16, top + height / 6
        body = self._sample(to_picture, (5, 12), cv2.BORDER_REPLICATE)
        return np.asarray(body.reshape(3, -1, 3).sum(axis=1) / 20)

    def around(self, middle: Sequence[float], scale: float, size: tuple[int, int]) -> Image:
        """An upright cut-out with that middle, and `scale` of the video's pixels to each of its own."""
        left, top = middle[0] - scale * size[0] / 2, middle[1] - scale * size[1] / 2
        return self._sample((scale, 0, left, 0, scale, top), size, cv2.BORDER_REPLICATE)

    def cut_out(self, to_picture: Floats, size: tuple[int, int], border: int = cv2.BORDER_REPLICATE) -> Image:
        """Sample through a (2, 3) map from the cut-out's pixels, at a scale that doesn't alias."""
        return self._sample(to_picture.ravel().tolist(), size, border)

    def _sample(self, to_picture: Sequence[float], size: tuple[int, int], border: int) -> Image:
        xx, xy, x, yx, yy, y = to_picture
        level = max(int(math.log2(math.hypot(xx, yx)) + 0.4), 0)
        shrink = 0.5**level
        offset = (1 - shrink) / 2  # A halved pixel lies between the two that it replaces.
        to_source = np.array(
            [[xx * shrink, xy * shrink, x * shrink - offset], [yx * shrink, yy * shrink, y * shrink - offset]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(self.halved(level), to_source, size, flags=flags, borderMode=border))

    def halved(self, times: int) -> Image:
        if times not in self._levels:
            if times <= self.overview_level:
                image = brightened(self.frame.rgb(self.size[0] >> times, self.size[1] >> times), self.gain)
            else:
                finer = self.halved(times - 1)
                width, height = max(finer.shape[1] // 2, 1), max(finer.shape[0] // 2, 1)
                image = np.asarray(
                    cv2.resize(
                        finer[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
                    )
                )
            self._levels[times] = image
        return self._levels[times]
