"""Find people who already lie there when a shot starts. Nobody saw them go down, and detectors miss them."""

from itertools import product

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.boxes import centre, extent
from bipoco.networks.detections import Detections, Detector
from bipoco.networks.loading import Networks
from bipoco.networks.poses import Crop, PoseNetwork
from bipoco.tracking.looks import joined
from bipoco.tracking.picture import Picture

FLOOR_ROWS, FLOOR_COLUMNS = (0.55, 0.8), (0.3, 0.5, 0.7)
ROUNDS = 3
TILES, TILE_SIZE = 3, (213, 360)


def with_lying_people(networks: Networks, picture: Picture, found: Detections) -> Detections:
    thresholds = networks.detector.thresholds
    found = joined(found, _detected_when_turned(networks, picture), thresholds.start)
    if networks.pose is None:
        return found
    crops = _hopeful_crops(networks.pose, picture)
    boxes = _confirmed(networks.detector, picture, crops) if crops else np.empty((0, 4))
    posed = Detections(boxes, np.full(len(boxes), thresholds.sure), np.zeros(len(boxes)))
    return joined(found, posed, thresholds.start)


def _detected_when_turned(networks: Networks, picture: Picture) -> Detections:
    """Detectors know upright people best, so one look shows it the picture turned both ways."""
    image = picture.halved(picture.overview_level)
    height, width = image.shape[:2]
    (turned,) = networks.detector.detect([np.hstack([np.rot90(image), np.rot90(image, -1)])])
    x0, y0, x1, y1 = turned.boxes.T
    from_left = np.column_stack([width - y1, x0, width - y0, x1])
    from_right = np.column_stack([y0, 2 * height - x1, y1, 2 * height - x0])
    boxes = np.where((x0 + x1 < 2 * height)[:, None], from_left, from_right).clip(0, [width, height] * 2)
    kept = _is_lying(boxes) & (turned.confidence >= networks.detector.thresholds.start)
    return Detections(boxes[kept] * 2**picture.overview_level, turned.confidence[kept], turned.riding[kept])


def _hopeful_crops(network: PoseNetwork, picture: Picture) -> list[Crop]:
    """A pose network that sees part of a body says where to look for the whole."""
    size = np.array(picture.size)
    crops = [
        Crop(size * [x, y], float(size.min()), tilt)
        for y, x, tilt in product(FLOOR_ROWS, FLOOR_COLUMNS, (np.pi / 2, -np.pi / 2))
    ]
    for _ in range(ROUNDS):
        poses = sorted(network.estimate([(picture, crop) for crop in crops]), key=lambda pose: -pose.present)
        crops = [pose.best_crop for pose in poses[:TILES]]
    return crops if poses[0].present > 0.5 else []


def _confirmed(detector: Detector, picture: Picture, crops: list[Crop]) -> Floats:
    """The pose network also finds bodies in seats and cars, so the detector must agree."""
    maps = np.array([crop.to_picture(TILE_SIZE) for crop in crops])
    (found,) = detector.detect(
        [np.hstack([picture.cut_out(each, TILE_SIZE, cv2.BORDER_CONSTANT) for each in maps])]
    )
    width, height = extent(found.boxes).T
    fills_tile = (height > 0.55 * TILE_SIZE[1]) & (height > 2 * width)
    tall = found.boxes[fills_tile & (found.confidence >= detector.thresholds.likely)]
    tile = (centre(tall)[:, 0] // TILE_SIZE[0]).astype(int).clip(0, len(maps) - 1)
    corners = tall[:, [[0, 1], [0, 3], [2, 1], [2, 3]]] - tile[:, None, None] * [TILE_SIZE[0], 0]
    corners = corners @ maps[tile, :, :2].swapaxes(1, 2) + maps[tile, None, :, 2]
    boxes = np.hstack([corners.min(axis=1), corners.max(axis=1)]).clip(0, picture.size * 2)
    return np.asarray(boxes[_is_lying(boxes)])


def _is_lying(boxes: Floats) -> Bools:
    return np.asarray(extent(boxes)[:, 0] > 1.3 * extent(boxes)[:, 1])
