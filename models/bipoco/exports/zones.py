"""Outline a camera's zones on its picture."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Image
from bipoco.drawing import draw_text, text_width
from bipoco.zones.settings import Zone

_SHADOW = (14, 17, 22)


def draw_zones(image: Image, zones: Sequence[Zone]) -> None:
    size = np.array(image.shape[1::-1])
    line_px = max(1, round(size.max() / 900))
    text_px = 7 + 5 * line_px
    for zone in zones:
        colour, corners = zone.role.kind.info.rgb, np.rint(np.array(zone.area) * (size - 1)).astype(np.int32)
        cv2.polylines(image, [corners], True, colour, line_px, cv2.LINE_AA)
        label = np.array([text_width(zone.name, text_px) + 8, text_px + 6])
        left, top = np.clip(corners[corners.sum(axis=1).argmin()], 0, np.maximum(size - label, 0))
        image[top : top + label[1], left : left + label[0]] = _SHADOW
        draw_text(image, zone.name, left + 4, top + text_px, text_px, colour)
