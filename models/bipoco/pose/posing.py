"""Give sightings their poses: choose which to look at, how to crop them, and which answers to believe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats
from bipoco.pose.boxes import centre, extent, longer_side
from bipoco.pose.keypoints import Crop, KeypointNetwork, Pose
from bipoco.pose.person import Sighting
from bipoco.pose.snapshot import Snapshot
from bipoco.tracks.skeleton import SHOULDERS, TORSO

POSE_SPACING_S = 0.125
RETRY_SPACING_S = 0.45
"""For someone whose last poses all failed; they are usually half hidden."""

MOVED_SHARE = 0.04
"""Of a person's box, the share that must have changed since their last pose."""

CROPS_AT_ONCE = 64
CROP_MARGIN = 1.45
LEAST_PRESENT = 0.5
FORGET_AFTER_S = 5.0


@dataclass
class _History:
    tried_s: float = -np.inf
    seen_s: float = -np.inf
    change: float = np.inf
    failures: int = 0
    pose: Floats | None = None


class Poser:
    def __init__(self, network: KeypointNetwork, on_alive: Callable[[], None]) -> None:
        self._on_alive = on_alive
        self._network = network
        self._histories: dict[tuple[int, int], _History] = {}

    def add_poses(self, sightings: Sequence[Sighting]) -> None:
        """Each person's sightings are in time order."""
        chosen = [(s, s.snapshot) for s in sightings if self._is_due(s) and s.snapshot]
        attempts = [_Attempt(sighting.box, snapshot) for sighting, snapshot in chosen]
        while asking := [attempt for attempt in attempts if attempt.crops][:CROPS_AT_ONCE]:
            self._on_alive()
            poses = self._network.estimate([(attempt.snapshot, attempt.crops[0]) for attempt in asking])
            for attempt, pose in zip(asking, poses, strict=True):
                attempt.consider(pose)
        for (sighting, _), attempt in zip(chosen, attempts, strict=True):
            history = self._histories[sighting.track_id, sighting.leg]
            history.failures = 0 if attempt.pose else history.failures + 1
            if attempt.pose:
                sighting.pose = np.column_stack([attempt.pose.joints, attempt.pose.confidence])
        self._hold_poses(sightings, {id(sighting) for sighting, _ in chosen})
        now_s = max((sighting.time_s for sighting in sightings), default=-np.inf)
        self._histories = {key: h for key, h in self._histories.items() if now_s - h.seen_s < FORGET_AFTER_S}

    def _hold_poses(self, sightings: Sequence[Sighting], tried: set[int]) -> None:
        """Someone who hasn't moved keeps the pose that they last had."""
        for sighting in sightings:
            history = self._histories[sighting.track_id, sighting.leg]
            if id(sighting) in tried:
                history.pose = sighting.pose
            elif sighting.still:
                sighting.pose = history.pose

    def _is_due(self, sighting: Sighting) -> bool:
        history = self._histories.setdefault((sighting.track_id, sighting.leg), _History())
        history.seen_s = sighting.time_s
        if snapshot := sighting.snapshot:
            changed = snapshot.changed[snapshot.region(sighting.box)]
            history.change += float(changed.mean()) if changed.size else 0.0
        sighting.still = history.change < MOVED_SHARE
        spacing_s = RETRY_SPACING_S if history.failures >= 3 else POSE_SPACING_S
        if sighting.time_s - history.tried_s < spacing_s or sighting.still or sighting.hidden or not snapshot:
            return False
        history.tried_s, history.change = sighting.time_s, 0.0
        return True


class _Attempt:
    """The search for one pose. `crops` are those still worth trying."""

    def __init__(self, box: Floats, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.pose: Pose | None = None
        self._box = box
        self._refined = False
        width, height = extent(box)
        # The network needs the body upright, and a box doesn't say at which end the head is.
        tilts = (0,) if width < 0.75 * height else (0, 55, -55) if width < 1.4 * height else (90, -90, 0)
        self.crops = [Crop(centre(box), CROP_MARGIN * longer_side(box), np.radians(tilt)) for tilt in tilts]

    def consider(self, pose: Pose) -> None:
        crop = self.crops.pop(0)
        if pose.present < LEAST_PRESENT:
            return
        if _fits(pose, self._box):
            self.pose, self.crops = pose, []
        if not self._refined and _is_far(crop, pose.best_crop):
            self._refined = True
            self.crops.insert(0, pose.best_crop)


def _is_far(used: Crop, best: Crop) -> bool:
    turn = abs((best.tilt - used.tilt + np.pi) % (2 * np.pi) - np.pi)
    shift = np.hypot(*(best.centre - used.centre)) / used.side_px
    return bool(turn > 0.5 or shift > 0.15 or best.side_px > 1.35 * used.side_px)


def _fits(pose: Pose, box: Floats) -> bool:
    """Whether the pose is of the person in the box, not of a neighbour or of nothing."""
    margin = 0.08 * longer_side(box)
    inside = np.all((pose.joints > box[:2] - margin) & (pose.joints < box[2:] + margin), axis=1)
    seen = pose.confidence > 0.5
    if not (seen[SHOULDERS].any() and inside[SHOULDERS].all()) or inside[seen].mean() < 0.8:
        return False
    spread = np.ptp(pose.joints[seen | np.isin(np.arange(len(seen)), TORSO)], axis=0)
    return bool(spread.max() > 0.4 * longer_side(box))
