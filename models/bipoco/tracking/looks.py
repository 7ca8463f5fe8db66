"""Show the detector a picture: whole, or magnified for people far away."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.boxes import extent, longer_side, overlap, share_inside
from bipoco.networks.detections import Detections, Detector
from bipoco.tracking.picture import OVERVIEW_AREA_PX, Picture

MAGNIFICATION = 3
FAR_SHARE = 0.1
"""Of the picture's height. In the whole picture, the detector may miss someone smaller."""

LEAST_CHANGED_PIXELS = 6


def look(detector: Detector, picture: Picture) -> Detections:
    (found,) = detector.detect([picture.halved(picture.overview_level)])
    scale = 2**picture.overview_level
    poses = None if found.poses is None else found.poses * [scale, scale, 1]
    return Detections(found.boxes * scale, found.confidence, found.riding, poses)


def with_far_people(
    detector: Detector, picture: Picture, found: Detections, unexplained: Image, tracked: Sequence[Floats]
) -> Detections:
    """In a large picture, look closer at the part with the most small people and unexplained motion."""
    width, height = picture.size
    if width * height < OVERVIEW_AREA_PX * (MAGNIFICATION - 0.5) ** 2:
        return found
    sure = found.confidence >= detector.thresholds.start
    interest = unexplained.astype(np.float32)
    for box in tracked:
        if longer_side(box) < FAR_SHARE * height:
            interest[picture.region(box)] = 1
    for box in found.boxes[sure]:
        interest[picture.region(box, 0.3)] = 0
    if interest.sum() < LEAST_CHANGED_PIXELS:
        return found
    reach = (interest.shape[1] // MAGNIFICATION) | 1, (interest.shape[0] // MAGNIFICATION) | 1
    middle = np.array(cv2.minMaxLoc(cv2.GaussianBlur(interest, reach, 0))[3]) * width / interest.shape[1]
    window = np.array([width, height]) / MAGNIFICATION
    corner = (middle - window / 2).clip(0, np.array([width, height]) - window)
    scale = float(window.prod() / OVERVIEW_AREA_PX) ** 0.5
    size = round(window[0] / scale), round(window[1] / scale)
    (close,) = detector.detect([picture.cut_out(np.column_stack([scale * np.eye(2), corner]), size)])
    boxes = close.boxes * scale + np.tile(corner, 2)
    far = extent(boxes).max(axis=1) < 2 * FAR_SHARE * height
    more = Detections(boxes[far], close.confidence[far], close.riding[far])
    return joined(found, more, detector.thresholds.start)


def joined(found: Detections, more: Detections, sure_from: float) -> Detections:
    """Add those of `more` who aren't among the sure ones. They take the place of doubtful ones."""
    sure, added = found.confidence >= sure_from, list[int]()
    for index, box in enumerate(more.boxes):
        known = np.vstack([found.boxes[sure], more.boxes[added]])
        if not np.any((overlap(box, known) > 0.3) | (share_inside(box, known) > 0.7)):
            added.append(index)
    kept = sure | ~np.any(overlap(found.boxes[:, None], more.boxes[None, added]) > 0.3, axis=1)
    return Detections(
        np.vstack([found.boxes[kept], more.boxes[added]]),
        np.concatenate([found.confidence[kept], more.confidence[added]]),
        np.concatenate([found.riding[kept], more.riding[added]]),
    )
