"""Show the detector a picture: whole, only where something goes on, or magnified for people far away."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.boxes import centre, extent, longer_side, overlap, share_inside, widened
from bipoco.networks.detections import Detections, Detector
from bipoco.tracking.picture import OVERVIEW_AREA_PX, Picture

MAGNIFICATION = 3
FAR_SHARE = 0.1
"""Of the picture's height. In the whole picture, the detector may miss someone smaller."""

LEAST_CHANGED_PIXELS = 6

LOW_WINDOWS, TALL_WINDOWS = ((192, 256), (256, 256)), ((256, 352), (352, 352))
"""In the detector's input, from the cheapest. In a low one it sees bicycles under small walkers."""

HALF = 0.5
"""The share of its usual input area that the detector needs for large people."""

PERSON_PX = 105
"""Someone this tall in the detector's input is found about as well as at any larger size."""

LEAST_ZOOM, LEAST_ZOOM_IF_SMALL, MOST_ZOOM = 0.6, 0.84, 1.3
"""How large people are in a window, against a look at the whole."""

WINDOW_MARGIN = 0.2


class Window(NamedTuple):
    """`scale` is the video's pixels to each of the detector's."""

    box: Floats
    scale: float


def look(detector: Detector, picture: Picture) -> Detections:
    (found,) = detector.detect([picture.halved(picture.overview_level)])
    scale = 2**picture.overview_level
    poses = None if found.poses is None else found.poses * [scale, scale, 1]
    return Detections(found.boxes * scale, found.confidence, found.riding, poses)


def window_around(picture: Picture, unexplained: Image, people: Sequence[Floats]) -> Window | None:
    """The cheapest one that holds these people and this motion, and shows the smallest well enough."""
    size = np.array(picture.size)
    boxes = [widened(box, WINDOW_MARGIN * longer_side(box)) for box in people]
    sides_px = [longer_side(box) for box in people]
    x, y, width, height = cv2.boundingRect(cv2.erode(unexplained, np.ones((2, 2), np.uint8)))
    if width:
        moving = np.array([x, y, x + width, y + height]) / picture.thumbnail_scale
        boxes.append(widened(moving, WINDOW_MARGIN / 4 * size.min()))
        # Beside someone who is tracked, a small patch is mostly their shadow.
        sides_px += [] if people else [height / picture.thumbnail_scale]
    if not boxes:
        return None
    corners = np.reshape(boxes, (-1, 2)).clip(0, size)
    first, last = corners.min(axis=0), corners.max(axis=0)
    whole = float(np.sqrt(size.prod() / OVERVIEW_AREA_PX))
    finest = whole / (MAGNIFICATION if _is_large(picture) else MOST_ZOOM)
    coarsest = np.clip(min(sides_px) / PERSON_PX, whole / LEAST_ZOOM_IF_SMALL, whole / LEAST_ZOOM)
    for input_size in (*LOW_WINDOWS, *TALL_WINDOWS):
        scale = float(max(*(last - first) / input_size, finest))
        sides = scale * np.array(input_size)
        is_clear = scale <= coarsest and (
            input_size in TALL_WINDOWS or min(sides_px) >= 0.85 * PERSON_PX * scale
        )
        if is_clear and np.all(sides <= size + 1e-6):
            corner = np.minimum((first + last - sides) / 2, size - sides).clip(min=0)
            return Window(np.concatenate([corner, corner + sides]), scale)
    halved = Window(picture.bounds, whole / HALF**0.5)
    return halved if min(sides_px) >= PERSON_PX * halved.scale else None


def look_within(detector: Detector, picture: Picture, window: Window) -> Detections | None:
    """None if the window's edge cuts through someone, so that it was the wrong place to look."""
    edges, scale = window
    width, height = np.rint(extent(edges) / scale).astype(int).tolist()
    image = picture.around(centre(edges).tolist(), scale, (width, height))
    (found,) = detector.detect([image], width * height / OVERVIEW_AREA_PX)
    boxes = found.boxes * scale + np.tile(edges[:2], 2)
    cut = np.any((np.abs(boxes - edges) < 3 * scale) & (np.abs(edges - picture.bounds) > 3 * scale), axis=1)
    if np.any(cut & (found.confidence >= detector.thresholds.sure)):
        return None
    return Detections(boxes[~cut], found.confidence[~cut], found.riding[~cut])


def with_far_people(
    detector: Detector, picture: Picture, found: Detections, unexplained: Image, tracked: Sequence[Floats]
) -> Detections:
    """In a large picture, look closer at the part with the most small people and unexplained motion."""
    width, height = picture.size
    if not _is_large(picture):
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


def _is_large(picture: Picture) -> bool:
    return picture.size[0] * picture.size[1] >= OVERVIEW_AREA_PX * (MAGNIFICATION - 0.5) ** 2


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
