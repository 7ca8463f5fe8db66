"""Choose whose pose is worth the network's time, and keep each person's poses consistent."""

import cmath
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent, longer_side
from bipoco.tracking.flow import stir
from bipoco.tracking.picture import Picture
from bipoco.tracking.pose_search import PoseSearch
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracks.observations import Observations
from bipoco.tracks.skeleton import HIPS, JOINT_COUNT, MIRRORED, TORSO

SMALLEST_PX, SMALLEST_WITH_GAIT_PX = 24, 50
RETRY_SPACING_S = 0.8
"""For someone whose last poses failed; they are usually half hidden."""

MOVED_SHARE = 0.12
"""Of a person's box, the share that must have changed since their last pose."""

LIVELY = 0.07
WALKING_SPEEDS = (0.3, 1.3)
"""Someone lively who isn't just walking gets a pose in every picture. Both are in body sizes a second."""

ORDINARY_SPEEDS = (0.8, 0.25)
"""Across and down. Someone slower, upright and well followed is ordinary, and needs fewer poses."""

FORGET_AFTER_S = 5.0
_PARTS = slice(0, HIPS[0]), slice(HIPS[0], JOINT_COUNT)


@dataclass
class _History:
    tried_s: float = -np.inf
    seen_s: float = -np.inf
    change: float = np.inf
    liveliness: float = 0.0
    velocity: complex = 0j
    """Across and down, in body sizes a second."""
    striking: bool = False
    ordinary: bool = False
    failures: int = 0
    tilt: float = 0.0
    pose: Floats | None = None


class Poser:
    """Call `plan`, answer its searches, and then call `fill`."""

    def __init__(self, settings: TrackerSettings) -> None:
        self._settings = settings
        self._histories: dict[int, _History] = {}
        self._still: set[int] = set()

    def plan(
        self, rows: Observations, pictures: Mapping[float, Picture], *, busy: bool = False
    ) -> dict[int, PoseSearch]:
        """A search for each row that should get a new pose. A busy worker takes half as many."""
        searches, self._still = {}, set()
        stirs = stir(rows.flow).tolist()
        allowed = round(self._settings.poses_per_s / self._settings.sample_rate_hz / (1 + busy))
        for time_s in np.unique(rows.time_s).tolist():
            picture = pictures.get(time_s)
            present = np.flatnonzero(rows.time_s == time_s).tolist()
            claims = {row: self._claim(rows, row, picture, stirs[row]) for row in present}
            waiting = sorted((row for row in claims if claims[row] > 0), key=lambda row: -claims[row])
            ordinary = [row for row in waiting if self._histories[int(rows.track_id[row])].ordinary]
            for row in [row for row in waiting if row not in ordinary[1 - busy :]][:allowed]:
                if picture:
                    history = self._histories[int(rows.track_id[row])]
                    history.tried_s, history.change = time_s, 0.0
                    box, crowded = rows.box[row].astype(np.float64), len(claims) > 2 * allowed
                    searches[row] = PoseSearch(box, picture, history.tilt, hurried=crowded)
        return searches

    def fill(self, rows: Observations, searches: Mapping[int, PoseSearch]) -> None:
        """Write the poses into `rows`. Someone who hasn't moved keeps their last."""
        for row in sorted({*searches, *self._still}):
            history = self._histories[int(rows.track_id[row])]
            if search := searches.get(row):
                history.failures = history.failures + 1 if search.pose is None else 0
                history.pose, history.tilt = _unswapped(search.pose, history.pose), search.tilt
                rows.pose[row, :, 2] = 0
            if history.pose is not None:
                rows.pose[row] = history.pose
        forgotten_s = rows.time_s.max(initial=-np.inf) - FORGET_AFTER_S
        self._histories = {key: each for key, each in self._histories.items() if each.seen_s > forgotten_s}

    def _claim(self, rows: Observations, row: int, picture: Picture | None, stirred: float) -> float:
        """How much a row needs a pose, or 0. Waiting raises anyone's, so everyone in a crowd gets a turn."""
        track_id, box = int(rows.track_id[row]), rows.box[row]
        history = self._histories[track_id] = self._histories.get(track_id) or _History()
        history.seen_s, side_px = float(rows.time_s[row]), longer_side(box)
        history.change += picture.changed_share(box) if picture else 0.0
        if history.change < MOVED_SHARE:
            self._still.add(row)
            return 0.0
        history.liveliness += (stirred - history.liveliness) / 2
        if not cmath.isnan(shift := complex(*rows.shift[row].tolist())):
            history.velocity += (shift * self._settings.sample_rate_hz / side_px - history.velocity) / 4
        speed = abs(history.velocity)
        history.striking = history.liveliness > LIVELY and not WALKING_SPEEDS[0] < speed < WALKING_SPEEDS[1]
        history.ordinary = _is_ordinary(history, box, rows.likeness[row] > self._settings.certain_likeness)
        spacing_s = self._settings.pose_spacing_s
        if history.failures >= 3:
            spacing_s = RETRY_SPACING_S
        elif history.ordinary:
            spacing_s *= 2 if side_px >= SMALLEST_WITH_GAIT_PX else 4
        waited_s = min(history.seen_s - history.tried_s, FORGET_AFTER_S)
        if side_px < SMALLEST_PX or (
            waited_s < 0.8 * spacing_s and not (history.striking and history.failures == 0)
        ):
            return 0.0
        # The larger someone is, the more their pose can tell.
        return waited_s * side_px**3 * (8 if speed > WALKING_SPEEDS[1] else 2 if history.striking else 1)


def _is_ordinary(history: _History, box: Floats, looks_the_same: bool) -> bool:
    (width, height), velocity = extent(box).tolist(), history.velocity
    if height < SMALLEST_WITH_GAIT_PX:
        return bool(height > width and abs(velocity) < WALKING_SPEEDS[1])
    slow = abs(velocity.real) < ORDINARY_SPEEDS[0] and abs(velocity.imag) < ORDINARY_SPEEDS[1]
    return bool(slow and height > 1.5 * width and looks_the_same and not history.striking)


def _unswapped(pose: Floats | None, last: Floats | None) -> Floats | None:
    """The network often confuses left and right. Name them so that a pose is nearest to the one before."""
    if pose is None or last is None:
        return pose
    before, now = (each[:, :2] - each[TORSO, :2].mean(axis=0) for each in (last, pose))
    named = pose.copy()
    for part in _PARTS:
        kept, swapped = (np.linalg.norm((each - before)[part], axis=1).sum() for each in (now, now[MIRRORED]))
        if swapped < kept:
            named[part] = pose[MIRRORED][part]
    return named
