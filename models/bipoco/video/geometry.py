"""How a stored picture is stretched, turned and mirrored for display."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideDataType
from av.video.frame import VideoFrame

from bipoco.arrays import Image
from bipoco.video.shape import check_rotate, parse_aspect, recorder_aspect, stretched

MAX_PIXEL_ASPECT = 4
"""CCTV's field modes reach about 2.2. Anything past this is a mistake in the header."""


@dataclass(frozen=True)
class Geometry:
    """`width` and `height` are as shown. The flips apply after the transposition."""

    width: int
    height: int
    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False
    assumed_aspect: Fraction | None = None

    @classmethod
    def of(
        cls, picture: VideoFrame, pixel_aspect: Fraction | None, aspect: str | None = None, rotate: int = 0
    ) -> Self:
        """`aspect` replaces the shape that a player shows; that picture is then turned by `rotate`."""
        geometry = cls._as_flagged(picture, pixel_aspect)
        stored = picture.width, picture.height
        if aspect is not None:
            width, height = stretched(*geometry.stored_size(*stored), parse_aspect(aspect))
            geometry = replace(geometry, width=width, height=height)
        # Recorders flag their squeezed pixels as square. Only phones flag a turn, and they don't squeeze.
        elif geometry == cls(*stored) and (assumed := recorder_aspect(*stored)):
            geometry = cls(*stretched(*stored, assumed), assumed_aspect=assumed)
        for _ in range(check_rotate(rotate) // 90):
            geometry = geometry._turned_clockwise()
        return geometry

    @classmethod
    def _as_flagged(cls, picture: VideoFrame, pixel_aspect: Fraction | None) -> Self:
        width, height = picture.width, picture.height
        if pixel_aspect and 1 / MAX_PIXEL_ASPECT <= pixel_aspect <= MAX_PIXEL_ASPECT:
            width = max(1, round(width * pixel_aspect))
        matrix = picture.side_data.get(SideDataType.DISPLAYMATRIX)
        if matrix is None:
            return cls(width, height)
        # The matrix, unlike `picture.rotation`, also tells of mirroring: (x, y) -> (ax + cy, bx + dy).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return cls(height, width, transposed=True, flip_x=c < 0, flip_y=b < 0)
        return cls(width, height, flip_x=a < 0, flip_y=d < 0)

    def _turned_clockwise(self) -> Self:
        return replace(
            self,
            width=self.height,
            height=self.width,
            transposed=not self.transposed,
            flip_x=not self.flip_y,
            flip_y=self.flip_x,
        )

    @property
    def warnings(self) -> list[str]:
        if self.assumed_aspect is None:
            return []
        return [
            "Recorders squeeze pictures into this size, so a shape of "
            f"{self.assumed_aspect.numerator}:{self.assumed_aspect.denominator} was assumed. A wrong shape "
            "makes people seem faster or slower: give the true one as aspect, such as 16:9 or 4:3."
        ]

    @property
    def is_mirrored(self) -> bool:
        return self.transposed ^ self.flip_x ^ self.flip_y

    def stored_size(self, width: int, height: int) -> tuple[int, int]:
        """The size to scale a stored picture to, so that it is `width` by `height` once upright."""
        return (height, width) if self.transposed else (width, height)

    def upright(self, image: Image) -> Image:
        if self.transposed:
            image = np.asarray(cv2.transpose(image))
        if self.flip_x or self.flip_y:
            image = np.asarray(cv2.flip(image, -1 if self.flip_x and self.flip_y else int(self.flip_x)))
        return np.ascontiguousarray(image)
