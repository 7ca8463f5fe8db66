"""Decide when the detector, by far the dearest stage, has to look."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.boxes import longer_side
from bipoco.tracking.budget import Budget
from bipoco.tracking.picture import Picture
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracking.tracklet import Tracklet

UNEXPLAINED_PIXELS = 12

URGENT_PIXELS = 200
"""A newcomer can wait and be traced back, unless near enough to be gone by then."""

CROWD = 6
SHADOW_REACH = 0.2
FAST_SPEED = 1.2
TURNED_LIKENESS = 0.55
RESTLESS_LEVEL = 1.5
RESTLESS_MEMORY_S = 20.0


class Attention:
    def __init__(self, settings: TrackerSettings) -> None:
        self._settings = settings
        self._looked_s = -np.inf
        self._found_nobody, self._last_id = False, 0
        self._restless: Floats | None = None
        self._hurry_in_crowd = Budget(per_s=0.1, most=4)

    def wait_s(self, tracklets: Sequence[Tracklet], picture: Picture, *, busy: bool = False) -> float:
        """How long after its last look the detector should look again."""
        present = [tracklet for tracklet in tracklets if not tracklet.lost]
        if busy and len(present) >= CROWD:
            return self._settings.moving_look_s
        if any(_is_fast(each) or _is_puzzling(each, picture) for each in present):
            return self._hurried_s(present, picture)
        unexplained = cv2.countNonZero(self.unexplained(present, picture))
        # Motion in which the last look found nobody new is mostly a shadow, a door or a reflection.
        newcomer_s = self._settings.longest_unsettled_s * self._found_nobody
        if unexplained >= URGENT_PIXELS:
            return newcomer_s or self._hurried_s(present, picture)
        if not all(each.is_followed and each.hits for each in present):
            return self._settings.longest_unsettled_s
        if unexplained >= UNEXPLAINED_PIXELS:
            return self._settings.longest_unsettled_s + newcomer_s
        moving = any(tracklet.is_moving for tracklet in present)
        return self._settings.moving_look_s if moving else self._settings.idle_look_s

    def _hurried_s(self, present: Sequence[Tracklet], picture: Picture) -> float:
        """In a crowd someone is always fast or hard to follow, so only a few such looks come at once."""
        hurries = len(present) < CROWD or self._hurry_in_crowd.take(picture.time_s)
        return 0.0 if hurries else self._settings.longest_unsettled_s

    def waited_s(self, picture: Picture) -> float:
        return picture.time_s - self._looked_s

    def unexplained(self, tracklets: Sequence[Tracklet], picture: Picture) -> Image:
        """What changed away from everyone, apart from the places that always do."""
        changed = _changed_elsewhere(tracklets, picture)
        if self._restless is not None:
            changed[self._restless > RESTLESS_LEVEL] = 0
        return changed

    def looked(self, tracklets: Sequence[Tracklet], picture: Picture) -> None:
        """Learn the places that keep changing though the detector finds nobody there."""
        left = cv2.countNonZero(self.unexplained(tracklets, picture))
        self._found_nobody = left >= UNEXPLAINED_PIXELS and all(
            each.id <= self._last_id for each in tracklets
        )
        self._last_id = max([self._last_id, *(each.id for each in tracklets)])
        nobody = cv2.dilate(_changed_elsewhere(tracklets, picture), np.ones((7, 7), np.uint8))
        fading = np.exp(-self.waited_s(picture) / RESTLESS_MEMORY_S)
        self._restless = nobody.astype(np.float32) + (
            0 if self._restless is None else self._restless * fading
        )
        self._looked_s = picture.time_s


def _has_a_path(tracklet: Tracklet) -> bool:
    return bool(tracklet.hits) and len(tracklet.points) >= 2 and not tracklet.stays_down


def _is_fast(tracklet: Tracklet) -> bool:
    """Along the floor, or down to it."""
    points = tracklet.points
    if not _has_a_path(tracklet):
        return False
    elapsed_s = points[-1].picture.time_s - points[0].picture.time_s
    shift = sum((point.shift for point in points[2:]), points[1].shift)
    across, down = shift / longer_side(tracklet.box) / elapsed_s
    return math.hypot(across, 2 * down) > FAST_SPEED


def _is_puzzling(tracklet: Tracklet, now: Picture) -> bool:
    """Large and hard to follow, as people are who fall or fight."""
    points = tracklet.points
    if not tracklet.is_large:
        return False
    if not tracklet.was_followed_to(now):
        return True
    if not _has_a_path(tracklet):
        return False
    guessed = sum(not point.measured for point in points)
    turned = not points[-1].outlined and points[-1].likeness < min(TURNED_LIKENESS, points[0].likeness - 0.1)
    # Who turns or sits down changes again and again. If the last look bore their path out, the next can wait.
    return bool(guessed > 1 + tracklet.was_on_course or (turned and not tracklet.was_on_course))


def _changed_elsewhere(tracklets: Sequence[Tracklet], picture: Picture) -> Image:
    changed = picture.changed.copy()
    for tracklet in tracklets:
        if not tracklet.lost:
            changed[picture.region(tracklet.box, SHADOW_REACH)] = 0
    return changed
