"""Find people who already lie there when a shot starts. Nobody saw them go down, and detectors miss them."""

from itertools import product

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.boxes import centre, extent, share_inside
from bipoco.networks.detections import Detections, Detector
from bipoco.networks.loading import Networks
from bipoco.networks.poses import Crop, Pose, PoseNetwork
from bipoco.tracking.looks import joined
from bipoco.tracking.picture import Picture
from bipoco.tracking.tracklet import LARGE_SHARE

FLOOR_ROWS, FLOOR_COLUMNS = (0.55, 0.8), (0.3, 0.5, 0.7)
ROUNDS = 3
TILES, TILE_SIZE = 3, (213, 360)


def with_lying_people(networks: Networks, picture: Picture, found: Detections) -> Detections:
    thresholds = networks.detector.thresholds
    found = joined(found, _detected_upside_down(networks.detector, picture), thresholds.start)
    if networks.pose is None:
        return found
    crops = _hopeful_crops(networks.pose, picture, found.boxes[found.confidence >= thresholds.start])
    boxes = _confirmed(networks.detector, picture, crops) if crops else np.empty((0, 4))
    posed = Detections(boxes, np.full(len(boxes), thresholds.sure), np.zeros(len(boxes)))
    return joined(found, posed, thresholds.start)


def _detected_upside_down(detector: Detector, picture: Picture) -> Detections:
    """That shows upright someone whose head is toward the camera, and is a second chance for the others."""
    (found,) = detector.detect([picture.halved(picture.overview_level)[::-1, ::-1].copy()])
    boxes = (picture.size * 2 - found.boxes[:, [2, 3, 0, 1]] * 2**picture.overview_level).clip(min=0)
    (width, height), thresholds = extent(boxes).T, detector.thresholds
    low = (height < 2 * width) & (np.maximum(width, height) > LARGE_SHARE * picture.size[1])
    kept = low & (found.confidence >= (thresholds.likely + thresholds.start) / 2)
    return Detections(boxes[kept], np.maximum(found.confidence[kept], thresholds.sure), np.zeros(kept.sum()))


def _hopeful_crops(network: PoseNetwork, picture: Picture, known: Floats) -> list[Crop]:
    """A pose network that sees part of a body says where to look for the whole."""
    size = np.array(picture.size)
    crops = [
        Crop(size * [x, y], float(size.min()), tilt)
        for y, x, tilt in product(FLOOR_ROWS, FLOOR_COLUMNS, (np.pi / 2, -np.pi / 2))
    ]
    for _ in range(ROUNDS):
        poses = sorted(network.estimate([(picture, crop) for crop in crops]), key=lambda pose: -pose.present)
        crops = [pose.best_crop for pose in poses[:TILES]]
    return crops if any(_may_be_someone_new(pose, known) for pose in poses) else []


def _may_be_someone_new(pose: Pose, known: Floats) -> bool:
    box = np.concatenate([pose.joints.min(axis=0), pose.joints.max(axis=0)])
    return pose.present > 0.5 and bool(_is_lying(box[None])[0]) and not np.any(share_inside(box, known) > 0.7)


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
