"""The shape and turn of a picture, for files that don't state them: what users give, and what is assumed."""

import re
from fractions import Fraction

from bipoco.errors import InputError

ROTATIONS = (0, 90, 180, 270)
MAX_ASPECT = 8

_NUMBER = r"(\d{1,5}(?:\.\d{1,6})?)"
_ASPECT = re.compile(rf"\s*{_NUMBER}\s*(?:[:/x]\s*{_NUMBER}\s*)?", re.ASCII)

_HALF_OF_WIDE = (0.87, 0.9)
"""Width over height of the "lite" and "N" modes, which keep every other column: 960x1080, 1280x1440."""

_HALF_OF_4_BY_3 = {(320, 480), (640, 960), (800, 1200), (1024, 1536), (1280, 1944), (1296, 1944)}
"""By size and not by ratio, since 2:3 is also an upright photograph."""

_EITHER_SHAPE = {
    *((176, 144), (352, 288), (352, 576), (704, 288), (704, 576), (960, 576)),
    *((176, 120), (352, 240), (352, 480), (704, 240), (704, 480), (960, 480)),
}
"""Recorders squeeze both 4:3 and 16:9 cameras into these. 14:9 is within a sixth of either."""


def parse_aspect(text: str) -> Fraction:
    """Width over height, from "16:9", "16/9" or "1.78"."""
    match = _ASPECT.fullmatch(text)
    width, height = (Fraction(match[1]), Fraction(match[2] or 1)) if match else (0, 0)
    if not height or not Fraction(1, MAX_ASPECT) <= width / height <= MAX_ASPECT:
        raise InputError(
            "The aspect must be the picture's true width and height, such as 16:9 or 4:3, "
            f"between 1:{MAX_ASPECT} and {MAX_ASPECT}:1."
        )
    return Fraction(width / height)


def check_rotate(degrees: int) -> int:
    if degrees not in ROTATIONS:
        raise InputError("The rotation must be 0, 90, 180 or 270 degrees, clockwise.")
    return degrees


def check_shape(aspect: str | None, rotate: int) -> None:
    if aspect is not None:
        parse_aspect(aspect)
    check_rotate(rotate)


def recorder_aspect(width: int, height: int) -> Fraction | None:
    """The shape to assume for a size that recorders squeeze pictures into, or None for any other size."""
    if _HALF_OF_WIDE[0] <= width / height <= _HALF_OF_WIDE[1]:
        return Fraction(16, 9)
    if (width, height) in _HALF_OF_4_BY_3 or (width, height) == (720, 576):
        return Fraction(4, 3)
    return Fraction(14, 9) if (width, height) in _EITHER_SHAPE else None


def stretched(width: int, height: int, aspect: Fraction) -> tuple[int, int]:
    """The side that is too short grows, so no pixel is lost."""
    return max(width, round(height * aspect)), max(height, round(width / aspect))
