"""Follow someone by their pose, each one placing the next crop.

This is for people who fall or bend: the detector loses them, and their look changes too fast to match.
"""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, extent, longer_side, overlap
from bipoco.networks.poses import Crop, Pose, PoseNetwork
from bipoco.pose.follower import Step
from bipoco.pose.pose_search import CROP_MARGIN, LEAST_PRESENT
from bipoco.pose.snapshot import Snapshot
from bipoco.tracks.skeleton import TORSO

SMALLEST_PX = 50
MOST_FAILURES = 3
UNCHANGED_SHARE = 0.01
FASTEST_SPEED = 4.0
"""In body sizes a second. A pose that moves faster has jumped to someone else."""


def chase(network: PoseNetwork, start: Step, snapshots: list[Snapshot]) -> list[Step] | None:
    """A step for each snapshot after `start`, or None if the pose doesn't hold to the end."""
    if longer_side(start.box) < SMALLEST_PX or (pose := start.pose or _first_pose(network, start)) is None:
        return None
    steps, failures, posed_s = [], 0, start.snapshot.time_s
    body_px, first_side_px, root = longer_side(start.box), pose.best_crop.side_px, _root(pose)
    for snapshot in snapshots:
        root = root + snapshot.camera_shift(root)
        found = pose
        if failures or snapshot.changed_share(_box_around(pose)) > UNCHANGED_SHARE:
            (found,) = network.estimate([(snapshot, pose.best_crop)])
        motion = np.zeros(2) if found is pose else _root(found) - root
        speed = np.hypot(*motion) / body_px / (snapshot.time_s - posed_s)
        growth = found.best_crop.side_px / first_side_px
        if found.present > LEAST_PRESENT and speed < FASTEST_SPEED and 0.5 < growth < 1.7:
            pose, root, failures, posed_s = found, root + motion, 0, snapshot.time_s
            steps.append(Step(snapshot, _box_around(pose), motion, True, pose.present, pose=pose))
        elif (failures := failures + 1) > MOST_FAILURES:
            return None
        else:
            steps.append(Step(snapshot, _box_around(pose), np.zeros(2), False, 0.0))
    in_picture = np.all((centre(steps[-1].box) > 0) & (centre(steps[-1].box) < snapshots[-1].bounds[2:]))
    return steps if in_picture and any(step.pose for step in steps[-2:]) else None


def _first_pose(network: PoseNetwork, step: Step) -> Pose | None:
    """The person may already be leaning, so this asks less of a pose than one that stands alone."""
    for tilt in np.radians([0, 45, -45]):
        crop = Crop(centre(step.box), CROP_MARGIN * longer_side(step.box), tilt)
        (pose,) = network.estimate([(step.snapshot, crop)])
        if pose.present > LEAST_PRESENT and overlap(_box_around(pose), step.box) > 0.4:
            return pose
        if extent(step.box)[0] < 0.45 * extent(step.box)[1]:
            break
    return None


def _root(pose: Pose) -> Floats:
    return np.asarray(pose.joints[TORSO].mean(axis=0))


def _box_around(pose: Pose) -> Floats:
    low, high = pose.joints.min(axis=0), pose.joints.max(axis=0)
    margin = 0.07 * (high - low).max()
    return np.concatenate([low - margin, high + margin])
