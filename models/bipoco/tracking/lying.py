"""Find people who already lie there when a shot starts. Nobody saw them go down, and detectors miss them."""

from itertools import islice, product

import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.boxes import extent, longer_side, share_inside
from bipoco.networks.detections import Detections, Detector
from bipoco.networks.loading import Networks
from bipoco.networks.poses import Crop, PoseNetwork
from bipoco.tracking.looks import joined
from bipoco.tracking.picture import Picture
from bipoco.tracking.probes import crop_around, probe
from bipoco.tracking.tracklet import LARGE_SHARE

FLOOR_ROWS, FLOOR_COLUMNS = (0.55, 0.8), (0.3, 0.5, 0.7)
ROUNDS, CROPS_KEPT = 3, 3
SURE_POSE = 0.85
MOST_CANDIDATES = 4
LOOKS_LYING = 0.28


def with_lying_people(networks: Networks, picture: Picture, found: Detections) -> Detections:
    """Doubtful detections and poses are only candidates: both networks also find bodies in beds and cars."""
    thresholds = networks.detector.thresholds

    def is_new(box: Floats) -> bool:
        """Of someone who lies, the trunk and the legs are often found apart."""
        known = found.boxes[found.confidence >= thresholds.start]
        low = _may_lie(known, picture)
        shared = np.maximum(share_inside(box, known), share_inside(known, box) * low)
        return bool(_may_lie(box, picture) and np.all(shared < np.where(low, 0.1, 0.7)))

    def with_one_more(box: Floats) -> Detections:
        return joined(
            found, Detections(box[None], np.array([thresholds.sure]), np.zeros(1)), thresholds.start
        )

    upside_down = _detected_upside_down(networks.detector, picture)
    candidates = [*found.boxes, *upside_down.boxes[upside_down.confidence >= thresholds.likely]]
    for box in upside_down.boxes[upside_down.confidence >= (thresholds.likely + thresholds.start) / 2]:
        found = with_one_more(box) if is_new(box) else found
    candidates += _posed_on_the_floor(networks.pose, picture) if networks.pose else []
    for box in islice(filter(is_new, candidates), MOST_CANDIDATES):
        lying, _ = probe(networks.appearance, [(picture, crop_around(box, 1.45 * longer_side(box)))])
        found = with_one_more(box) if lying > LOOKS_LYING else found
    return found


def _detected_upside_down(detector: Detector, picture: Picture) -> Detections:
    """That shows upright someone whose head is toward the camera, and is a second chance for the others."""
    (found,) = detector.detect([picture.halved(picture.overview_level)[::-1, ::-1].copy()])
    boxes = (picture.size * 2 - found.boxes[:, [2, 3, 0, 1]] * 2**picture.overview_level).clip(min=0)
    return Detections(boxes, found.confidence, found.riding)


def _posed_on_the_floor(network: PoseNetwork, picture: Picture) -> list[Floats]:
    """Boxes. A pose network that sees part of a body says where to look for the whole."""
    size = np.array(picture.size)
    crops = [
        Crop(size * [x, y], float(size.min()), tilt)
        for y, x, tilt in product(FLOOR_ROWS, FLOOR_COLUMNS, (np.pi / 2, -np.pi / 2))
    ]
    for _ in range(ROUNDS):
        poses = sorted(network.estimate([(picture, crop) for crop in crops]), key=lambda pose: -pose.present)
        crops = [pose.best_crop for pose in poses[:CROPS_KEPT]]
    sure = (pose.joints.clip(0, size) for pose in poses if pose.present > SURE_POSE)
    return [np.concatenate([joints.min(axis=0), joints.max(axis=0)]) for joints in sure]


def _may_lie(boxes: Floats, picture: Picture) -> Bools:
    width, height = extent(boxes).T / picture.size[1]
    return np.asarray(
        (height < 2 * width) & (height > 0.02) & (height < 0.8) & (np.maximum(width, height) > LARGE_SHARE)
    )
