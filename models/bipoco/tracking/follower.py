"""Follow one person from picture to picture by the look of their upper body."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, extent, longer_side, moved
from bipoco.tracking.picture import Picture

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
class TrackPoint:
    """A person in one picture. The fields are those of `Observations`.

    `shift` is a guess unless `measured`. `outlined` marks a box that is a silhouette's.
    """

    picture: Picture
    box: Floats
    shift: Floats
    measured: bool
    likeness: float
    outlined: bool = False
    detected: float = np.nan
    riding: float = np.nan


class Follower:
    """Runs forwards or backwards in time. `velocity` is in pixels a second, if it is known."""

    def __init__(self, picture: Picture, box: Floats, velocity: Floats | None = None) -> None:
        self.box = box
        self.velocity = velocity
        self._picture = picture
        self._scale = longer_side(box) / BODY_PX
        width, height = extent(box)
        upright = height > 1.3 * width
        self._torso_down = -0.15 * float(height) if upright else 0.0
        share = 0.6 if upright else 0.7
        self._torso_px = [max(round(side * share / self._scale), 8) for side in (width, height)]
        self._template = self._look(np.zeros(2))
        self._first_look = _pattern(self._template)
        self._first_centre = centre(box)
        self._likeness = 1.0

    @property
    def in_picture(self) -> bool:
        (left, top, right, bottom), (width, height) = self.box.tolist(), self._picture.size
        inside = max(min(right, width) - max(left, 0), 0) * max(min(bottom, height) - max(top, 0), 0)
        return bool(inside > 0.45 * (right - left) * (bottom - top))

    @property
    def is_unchanged(self) -> bool:
        moved_px = np.hypot(*(centre(self.box) - self._first_centre))
        return bool(self._likeness > UNCHANGED_LIKENESS and moved_px < 0.1 * longer_side(self.box))

    def step(self, picture: Picture) -> TrackPoint:
        elapsed_s = picture.time_s - self._picture.time_s
        later = picture if elapsed_s > 0 else self._picture
        if later.camera is not None:
            self.box = moved(self.box, np.sign(elapsed_s) * later.camera_shift(centre(self.box)))
        self._picture = picture
        shift = np.zeros(2) if self.velocity is None else self.velocity * elapsed_s
        if math.hypot(*shift.tolist()) < self._scale and not later.changed_share(self.box):
            self.velocity = np.zeros(2)
            return TrackPoint(picture, self.box, np.zeros(2), True, self._likeness)
        surprise = self._search(shift, abs(elapsed_s))
        measured = False
        if surprise is not None:
            look = self._look(shift + surprise)
            self._likeness = float(_pattern(look) @ self._first_look)
            measured = self._is_plausible(later, shift + surprise, surprise / abs(elapsed_s))
            if measured:
                shift = shift + surprise
                speed = shift / elapsed_s
                self.velocity = speed if self.velocity is None else (self.velocity + speed) / 2
                cv2.accumulateWeighted(look, self._template, TEMPLATE_RENEWAL)
        self.box = moved(self.box, shift)
        return TrackPoint(picture, self.box, shift, measured, self._likeness if measured else 0.0)

    def coast(self, picture: Picture) -> TrackPoint:
        """Go on at the same speed, without looking."""
        shift = (
            np.zeros(2) if self.velocity is None else self.velocity * (picture.time_s - self._picture.time_s)
        )
        self.box = moved(self.box, shift + picture.camera_shift(centre(self.box)))
        self._picture = picture
        return TrackPoint(picture, self.box, shift, False, 0.0)

    def _is_plausible(self, later: Picture, shift: Floats, speed_change: Floats) -> bool:
        """A sudden leap is more often a look-alike elsewhere, unless the picture changed at both its ends."""
        if math.hypot(speed_change[0], 2 * speed_change[1]) < SUDDEN_SPEED_CHANGE * longer_side(self.box):
            return self._likeness > LEAST_LIKENESS
        changed = min(later.changed_share(self.box), later.changed_share(moved(self.box, shift)))
        return self._likeness > LEAP_LIKENESS and changed > LEAP_CHANGED_SHARE

    def _search(self, expected: Floats, elapsed_s: float) -> Floats | None:
        """How far the person is from the `expected` shift, or None if nothing clearly looks like them."""
        known = self.velocity is not None
        body_px_s = BODY_PX * min(max(elapsed_s, 0.07), 0.25)
        reach = int((LARGEST_SPEED_CHANGE if known else FASTEST_SPEED) * body_px_s)
        differences = cv2.matchTemplate(self._look(expected, reach), self._template, cv2.TM_SQDIFF)
        costs = np.asarray(differences, np.float32) + NOISE_COST * self._template.size
        usual_px = round(USUAL_SPEED_CHANGE * body_px_s * (1 if known else 4), 1)
        y, x = divmod(int((costs * _unlikeliness(reach, usual_px)).argmin()), 2 * reach + 1)
        inside = 0 < x < 2 * reach and 0 < y < 2 * reach
        if not inside or costs[y, x] > DISTINCT_COST_RATIO * cv2.mean(costs)[0]:
            return None
        across = x - reach + _lowest_point(*costs[y, x - 1 : x + 2].tolist())
        down = y - reach + _lowest_point(*costs[y - 1 : y + 2, x].tolist())
        return np.array([across * self._scale, down * self._scale])

    def _look(self, shift: Floats, margin: int = 0) -> Floats:
        (left, top, right, bottom), (across, down) = self.box.tolist(), shift.tolist()
        x, y = (left + right) / 2 + across, (top + bottom) / 2 + down + self._torso_down
        size = self._torso_px[0] + 2 * margin, self._torso_px[1] + 2 * margin
        return self._picture.around((x, y), self._scale, size).astype(np.float32)


@lru_cache(64)
def _unlikeliness(reach: int, usual_px: float) -> Floats:
    """How much more a match costs for lying away from the middle. People seldom move up or down."""
    offsets = np.arange(-reach, reach + 1, dtype=np.float32) / usual_px
    return np.asarray(np.exp(0.25 * np.add.outer(2 * offsets**2, offsets**2)))


def _lowest_point(before: float, middle: float, after: float) -> float:
    """Of the parabola through three costs, from the middle one."""
    curvature = before - 2 * middle + after
    return min(max((before - after) / (2 * curvature), -0.7), 0.7) if curvature > 0 else 0.0


def _pattern(look: Floats) -> Floats:
    """Centred and of unit length, so that a dot product is a correlation."""
    centred = look.ravel() - look.sum() / look.size
    return np.asarray(centred / (math.sqrt(centred @ centred) + 1e-6))
