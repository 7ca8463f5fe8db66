"""Find the pose of the person in a box: how to crop them, and which answers to believe."""

from collections.abc import Callable, Sequence

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, extent, longer_side
from bipoco.networks.poses import Crop, Pose, PoseNetwork
from bipoco.pose.snapshot import Snapshot
from bipoco.tracks.skeleton import HIPS, SHOULDERS, TORSO

CROPS_AT_ONCE = 64
CROP_MARGIN = 1.45
LEAST_PRESENT = 0.5

SMALLEST_TILTED_PX = 36
"""In smaller boxes, the network finds people lying in cones and bins."""


class PoseSearch:
    """The search for the pose in one box. `crops` are those still worth trying."""

    def __init__(self, box: Floats, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.pose: Pose | None = None
        self._box = box
        self._refined = False
        width, height = extent(box)
        # The network needs the body upright, and a box doesn't say at which end the head is.
        upright = width < 0.75 * height or longer_side(box) <= SMALLEST_TILTED_PX
        tilts = (0,) if upright else (0, 55, -55) if width < 1.4 * height else (90, -90, 0)
        self.crops = [Crop(centre(box), CROP_MARGIN * longer_side(box), np.radians(tilt)) for tilt in tilts]

    def consider(self, pose: Pose) -> None:
        crop = self.crops.pop(0)
        if pose.present < LEAST_PRESENT:
            return
        if _fits(pose, self._box, self.snapshot.bounds):
            self.pose, self.crops = pose, []
        if not self._refined and _is_far(crop, pose.best_crop):
            self._refined = True
            self.crops.insert(0, pose.best_crop)


def _is_far(used: Crop, best: Crop) -> bool:
    turn = abs((best.tilt - used.tilt + np.pi) % (2 * np.pi) - np.pi)
    shift = np.hypot(*(best.centre - used.centre)) / used.side_px
    return bool(turn > 0.5 or shift > 0.15 or best.side_px > 1.35 * used.side_px)


def _fits(pose: Pose, box: Floats, bounds: Floats) -> bool:
    """Whether the pose is of the person in the box, not of a neighbour or of nothing."""
    margin = 0.08 * longer_side(box)
    inside = np.all((pose.joints > box[:2] - margin) & (pose.joints < box[2:] + margin), axis=1)
    seen = pose.confidence > 0.5
    if not (seen[SHOULDERS].any() and inside[SHOULDERS].all()) or inside[seen].mean() < 0.8:
        return False
    across, up = (pose.joints[HIPS] - pose.joints[SHOULDERS]).mean(axis=0)
    if up < abs(across):
        # A body that isn't upright raises an alarm, so it must be plainly seen and fill its box.
        width, height = extent(box)
        spread = np.ptp(pose.joints[seen], axis=0)
        whole = box[1] > 0.01 * bounds[3] and seen[HIPS].all() and inside[TORSO].all()
        fills = np.all(spread > 0.4 * extent(box)) and spread.max() > 0.6 * max(width, height)
        return bool(whole and fills and width > 0.55 * height and max(width, height) > SMALLEST_TILTED_PX)
    shoulders_px = np.hypot(*np.ptp(pose.joints[SHOULDERS], axis=0))
    if box[3] > 0.99 * bounds[3] and up < shoulders_px:
        return False  # only a head and shoulders are in the picture, and it has squeezed a body into them
    return bool(np.ptp(pose.joints[inside], axis=0).max() > 0.5 * longer_side(box))


def run_searches(network: PoseNetwork, searches: Sequence[PoseSearch], on_alive: Callable[[], None]) -> None:
    """Each round tries the next crop of many searches in one batch."""
    while asking := [search for search in searches if search.crops][:CROPS_AT_ONCE]:
        on_alive()
        poses = network.estimate([(search.snapshot, search.crops[0]) for search in asking])
        for search, pose in zip(asking, poses, strict=True):
            search.consider(pose)
