"""DETR: find people in a picture, and what they ride."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats, Image
from bipoco.boxes import extent, overlap, share_inside
from bipoco.networks.adapters.riding import riding
from bipoco.networks.batching import Runner
from bipoco.networks.detections import Detections, Thresholds

INPUT_AREA_PX = 640 * 360
"""Every picture is scaled to this area, so that a clip's resolution doesn't change who is found."""

_WHOLE = [(960, 256), (736, 320), (640, 352), (576, 384), (544, 416), (480, 480), (416, 544), (352, 640)]
_SMALLER = [(448, 256), (384, 288), (352, 352), (256, 448), (256, 352), (256, 256), (192, 256)]
INPUT_SIZES = _WHOLE + _SMALLER
"""In whole cells of the backbone. They are few, since a GPU prepares for each one anew."""

THRESHOLDS = Thresholds(weak=0.25, likely=0.6, start=0.95, sure=0.98)
PERSON_CLASS = 1
RIDDEN_CLASSES = [2, 4]  # COCO's bicycle and motorcycle; its skateboard is found under many a walker's shadow


def input_size(width: int, height: int, share: float = 1.0) -> tuple[int, int]:
    """The nearest of the sizes. A picture of an odd shape is stretched a little."""
    wanted = np.array([width, height]) * (share * INPUT_AREA_PX / (width * height)) ** 0.5
    return INPUT_SIZES[int((np.log(INPUT_SIZES / wanted) ** 2).sum(axis=1).argmin())]


def _missed_top(input_height: int) -> float:
    """In picture heights. DETR learned from taller inputs, and starts its boxes too low in a small one."""
    return max(384 - input_height, 0) / 16 / input_height


class DetrDetector:
    thresholds = THRESHOLDS

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def detect(self, pictures: Sequence[Image], share: float = 1.0) -> list[Detections]:
        height, width = pictures[0].shape[:2]
        size = input_size(width, height, share)
        # Averaging takes six times as long as interpolating, and only matters when whole pixels are skipped.
        shrinking = cv2.INTER_AREA if 2 * size[0] < width else cv2.INTER_LINEAR
        interpolation = shrinking if size[0] <= width else cv2.INTER_CUBIC
        scaled = [
            np.asarray(cv2.resize(picture, size, interpolation=interpolation), np.uint8)
            for picture in pictures
        ]
        higher = _missed_top(size[1]) * np.array([0, -0.5, 0, 1])
        return [
            read_detections(classes, centred + higher, width, height)
            for classes, centred in self._runner.run(scaled)
        ]


def read_detections(classes: Floats, centred: Floats, width: int, height: int) -> Detections:
    corners = np.hstack([centred[:, :2] - centred[:, 2:] / 2, centred[:, :2] + centred[:, 2:] / 2])
    boxes = corners.clip(0, 1).astype(np.float64) * [width, height, width, height]
    confidence = classes[:, PERSON_CLASS]
    queries = np.argsort(-confidence)[: np.count_nonzero(confidence > THRESHOLDS.weak)]
    queries = queries[extent(boxes[queries]).min(axis=1) >= 2]
    firsts: list[int] = []
    for index, repeated in enumerate(_repeats(boxes[queries]).tolist()):
        if not any(repeated[first] for first in firsts):
            firsts.append(index)
    kept = queries[firsts]
    ridden = classes[:, RIDDEN_CLASSES].sum(axis=1)
    return Detections(boxes[kept], confidence[kept], riding(boxes[kept], boxes, ridden))


def _repeats(boxes: Floats) -> Bools:
    """For each pair. DETR sometimes answers twice for one person, or again for a part of them."""
    shared, inside = overlap(boxes[:, None], boxes), share_inside(boxes[:, None], boxes)
    return np.asarray((shared > 0.6) | ((np.maximum(inside, inside.T) > 0.9) & (shared > 0.35)))
