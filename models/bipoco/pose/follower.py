"""Follow one person from snapshot to snapshot by the look of their upper body."""

from dataclasses import dataclass

import cv2
import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.boxes import centre, extent, longer_side, moved, share_inside
from bipoco.networks.poses import Pose
from bipoco.pose.snapshot import Snapshot

BODY_PX = 48
"""Everyone is matched at this size, so that near and far people are followed equally well."""

# Speeds are in body heights a second.
FASTEST_SPEED = 7.0
LARGEST_SPEED_CHANGE = 2.5
USUAL_SPEED_CHANGE = 1.0
SUDDEN_SPEED_CHANGE = 1.6

TEMPLATE_RENEWAL = 0.4
"""A template that remembers doesn't slide onto a pillar or a passer-by."""

NOISE_COST = 30.0
DISTINCT_COST_RATIO = 0.55

LEAST_LIKENESS = 0.25
LEAP_LIKENESS = 0.5
LEAP_CHANGED_SHARE = 0.12
UNCHANGED_LIKENESS = 0.88


@dataclass
class Step:
    """A person in one snapshot.

    `motion` is how far they moved since the step before, without the camera's share. It is a guess
    unless `measured`. `likeness` is their correlation with how they looked when detected, or the
    detector's confidence. `riding` is NaN unless the detector saw them here.
    """

    snapshot: Snapshot
    box: Floats
    motion: Floats
    measured: bool
    likeness: float
    riding: float = np.nan
    pose: Pose | None = None


class Follower:
    """Runs forwards or backwards in time. `velocity` is in pixels a second, if it is known."""

    def __init__(self, snapshot: Snapshot, box: Floats, velocity: Floats | None = None) -> None:
        self.box = box
        self.velocity = velocity
        self._snapshot = snapshot
        self._scale = longer_side(box) / BODY_PX
        width, height = extent(box)
        upright = height > 1.3 * width
        self._torso_offset = np.array([0, -0.15 * height if upright else 0])
        share = (0.6, 0.6) if upright else (0.7, 0.7)
        self._torso_px = np.maximum(extent(box) * share / self._scale, 8).round().astype(int)
        self._template = self._look(snapshot, box).astype(np.float32)
        self._first_look = _pattern(self._template)
        self._first_centre = centre(box)
        self._likeness = 1.0

    @property
    def in_picture(self) -> bool:
        return bool(share_inside(self.box, self._snapshot.bounds) > 0.45)

    @property
    def is_unchanged(self) -> bool:
        moved_px = np.hypot(*(centre(self.box) - self._first_centre))
        return bool(self._likeness > UNCHANGED_LIKENESS and moved_px < 0.1 * longer_side(self.box))

    def step(self, snapshot: Snapshot) -> Step:
        elapsed_s = snapshot.time_s - self._snapshot.time_s
        later = snapshot if elapsed_s > 0 else self._snapshot
        self.box = moved(self.box, np.sign(elapsed_s) * later.camera_shift(centre(self.box)))
        self._snapshot = snapshot
        motion = np.zeros(2) if self.velocity is None else self.velocity * elapsed_s
        if np.hypot(*motion) < self._scale and not later.changed_share(self.box):
            self.velocity = np.zeros(2)
            return Step(snapshot, self.box, np.zeros(2), True, self._likeness)
        surprise = self._search(moved(self.box, motion), abs(elapsed_s))
        measured = False
        if surprise is not None:
            look = self._look(snapshot, moved(self.box, motion + surprise)).astype(np.float32)
            self._likeness = float(_pattern(look) @ self._first_look)
            measured = self._is_plausible(later, motion + surprise, surprise / abs(elapsed_s))
            if measured:
                motion = motion + surprise
                speed = motion / elapsed_s
                self.velocity = speed if self.velocity is None else (self.velocity + speed) / 2
                self._template += TEMPLATE_RENEWAL * (look - self._template)
        self.box = moved(self.box, motion)
        return Step(snapshot, self.box, motion, measured, self._likeness if measured else 0.0)

    def coast(self, snapshot: Snapshot) -> Step:
        """Go on at the same speed, without looking."""
        motion = (
            np.zeros(2)
            if self.velocity is None
            else self.velocity * (snapshot.time_s - self._snapshot.time_s)
        )
        self.box = moved(self.box, motion + snapshot.camera_shift(centre(self.box)))
        self._snapshot = snapshot
        return Step(snapshot, self.box, motion, False, 0.0)

    def _is_plausible(self, later: Snapshot, motion: Floats, speed_change: Floats) -> bool:
        """A sudden leap is more often a look-alike elsewhere, unless the picture changed at both its ends."""
        if np.hypot(*speed_change * [1, 2]) < SUDDEN_SPEED_CHANGE * longer_side(self.box):
            return self._likeness > LEAST_LIKENESS
        changed = min(later.changed_share(self.box), later.changed_share(moved(self.box, motion)))
        return self._likeness > LEAP_LIKENESS and changed > LEAP_CHANGED_SHARE

    def _search(self, expected: Floats, elapsed_s: float) -> Floats | None:
        """How far from `expected` the person is, or None if nothing there clearly looks like them."""
        known = self.velocity is not None
        body_px_s = BODY_PX * min(max(elapsed_s, 0.07), 0.25)
        reach = int((LARGEST_SPEED_CHANGE if known else FASTEST_SPEED) * body_px_s)
        surroundings = self._look(self._snapshot, expected, reach).astype(np.float32)
        costs = (
            cv2.matchTemplate(surroundings, self._template, cv2.TM_SQDIFF) / self._template.size + NOISE_COST
        )
        offsets = np.arange(-reach, reach + 1) / (USUAL_SPEED_CHANGE * body_px_s * (1 if known else 4))
        unlikeliness = np.log(costs) + 0.25 * np.add.outer(2 * offsets**2, offsets**2)
        y, x = divmod(int(unlikeliness.argmin()), len(offsets))
        if not (0 < x < 2 * reach and 0 < y < 2 * reach) or costs[y, x] > DISTINCT_COST_RATIO * costs.mean():
            return None
        exact = [x + _lowest_point(*costs[y, x - 1 : x + 2]), y + _lowest_point(*costs[y - 1 : y + 2, x])]
        return np.asarray((np.array(exact) - reach) * self._scale)

    def _look(self, snapshot: Snapshot, box: Floats, margin: int = 0) -> Image:
        width, height = self._torso_px + 2 * margin
        x, y = centre(box) + self._torso_offset
        scale = self._scale
        to_picture = np.array([[scale, 0, x - scale * width / 2], [0, scale, y - scale * height / 2]])
        return snapshot.cut_out(to_picture, (int(width), int(height)))


def _lowest_point(before: float, middle: float, after: float) -> float:
    """Of the parabola through three costs, from the middle one."""
    curvature = before - 2 * middle + after
    return min(max((before - after) / (2 * curvature), -0.7), 0.7) if curvature > 0 else 0.0


def _pattern(look: Floats) -> Floats:
    """Centred and of unit length, so that a dot product is a correlation."""
    centred = look.ravel() - look.mean()
    return np.asarray(centred / (np.sqrt(centred @ centred) + 1e-6))
