"""Colours and text for the pictures that BiPOCO draws. All images are RGB."""

import cv2

from bipoco.arrays import Image

Colour = tuple[int, int, int]

_FONT = cv2.FONT_HERSHEY_SIMPLEX


def clock_text(time_s: float, decimals: int = 0) -> str:
    """1:05, or 1:01:05.2"""
    minutes, seconds = divmod(round(time_s, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    seconds_text = f"{seconds:0{decimals + 3 if decimals else 2}.{decimals}f}"
    return f"{hours}:{minutes:02}:{seconds_text}" if hours else f"{minutes}:{seconds_text}"


def text_width(text: str, height_px: int) -> int:
    return cv2.getTextSize(text, _FONT, cv2.getFontScaleFromHeight(_FONT, height_px), 1)[0][0]


def draw_text(
    image: Image, text: str, x: float, baseline: float, height_px: int, colour: Colour, align: float = 0
) -> int:
    """`align` runs from 0 (starts at x) to 1 (ends at x). Returns where the text ends."""
    width = text_width(text, height_px)
    left = round(x - align * width)
    scale = cv2.getFontScaleFromHeight(_FONT, height_px)
    cv2.putText(image, text, (left, round(baseline)), _FONT, scale, colour, 1, cv2.LINE_AA)
    return left + width
