"""YOLO: find people in a picture, with their poses if it is a pose model."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.boxes import extent, overlap
from bipoco.networks.adapters.riding import riding
from bipoco.networks.adapters.yolo_layout import POSE_VALUES, Rows, YoloLayout
from bipoco.networks.batching import Runner
from bipoco.networks.detections import Detections, Thresholds

THRESHOLDS = Thresholds(weak=0.1, likely=0.25, start=0.4, sure=0.7)
SAME_PERSON_OVERLAP = 0.6
MARGIN_GREY = (114, 114, 114)


class YoloDetector:
    thresholds = THRESHOLDS

    def __init__(self, layout: YoloLayout, runner: Runner) -> None:
        self._layout, self._runner = layout, runner

    def detect(self, pictures: Sequence[Image], share: float = 1.0) -> list[Detections]:
        size = np.array(pictures[0].shape[1::-1])
        scaled = np.maximum(np.round(size * min(self._layout.size / size)), 1).astype(int)
        margin = -scaled % self._layout.stride if self._layout.stride else self._layout.size - scaled
        (left, top), (right, bottom) = (margin // 2).tolist(), (margin - margin // 2).tolist()
        interpolation = cv2.INTER_AREA if scaled[0] < size[0] else cv2.INTER_LINEAR
        images = []
        for picture in pictures:
            resized = cv2.resize(picture, scaled.tolist(), interpolation=interpolation)
            framed = cv2.copyMakeBorder(
                resized, top, bottom, left, right, cv2.BORDER_CONSTANT, value=MARGIN_GREY
            )
            images.append(np.asarray(framed, np.uint8))
        return [
            self._read(outputs[0], margin // 2, size / scaled, size) for outputs in self._runner.run(images)
        ]

    def _read(self, output: Floats, corner: Floats, scale: Floats, size: Floats) -> Detections:
        rows = output.T if self._layout.rows is Rows.ANCHOR_FREE else output
        person, ridden = (self._confidence(rows, each) for each in (self._layout.people, self._layout.ridden))
        wanted = np.maximum(person, ridden) > THRESHOLDS.weak
        rows, person, ridden = rows[wanted].astype(np.float64), person[wanted], ridden[wanted]
        corners = rows[:, :4].reshape(-1, 2, 2)
        if self._layout.rows is not Rows.END_TO_END:
            corners = corners[:, :1] + corners[:, 1:] * [[-0.5], [0.5]]
        boxes = ((corners - corner) * scale).clip(0, size).reshape(-1, 4)
        kept = _best_of_each_person(boxes, person)
        poses = None
        if self._layout.has_poses:
            poses = rows[kept, -POSE_VALUES:].reshape(-1, 17, 3)
            poses[..., :2] = (poses[..., :2] - corner) * scale
        return Detections(boxes[kept], person[kept], riding(boxes[kept], boxes, ridden), poses)

    def _confidence(self, rows: Floats, classes: list[int]) -> Floats:
        match self._layout.rows:
            case Rows.ANCHOR_FREE:
                confidence = rows[:, 4:][:, classes].max(axis=1, initial=0)
            case Rows.ANCHORED:
                confidence = rows[:, 4] * rows[:, 5:][:, classes].max(axis=1, initial=0)
            case Rows.END_TO_END:
                confidence = rows[:, 4] * np.isin(rows[:, 5], classes)
        return np.asarray(confidence, np.float64)


def _best_of_each_person(boxes: Floats, confidence: Floats) -> list[int]:
    left = np.argsort(-confidence)
    left = left[(confidence[left] > THRESHOLDS.weak) & (extent(boxes[left]).min(axis=1) >= 2)]
    kept = []
    while len(left):
        kept.append(int(left[0]))
        left = left[overlap(boxes[left[0]], boxes[left]) <= SAME_PERSON_OVERLAP]
    return kept
