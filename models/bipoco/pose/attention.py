"""Decide when the detector, by far the dearest stage, has to look."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.boxes import longer_side
from bipoco.pose.person import Person
from bipoco.pose.snapshot import Snapshot

LONGEST_WAIT_S = 0.9
"""Between looks while someone moves."""

IDLE_WAIT_S = 5.0
"""Between looks while only leaves, screens or a clock in the picture move."""

UNEXPLAINED_PIXELS = 12

URGENT_PIXELS = 200
"""With a look due anyway, a newcomer can wait and be traced back, unless near enough to be gone by then."""

SHADOW_REACH = 0.2
LARGE_SHARE = 0.33
RESTLESS_LEVEL = 1.5
RESTLESS_MEMORY_S = 20.0


class Attention:
    def __init__(self) -> None:
        self._looked_s = -np.inf
        self._restless: Floats | None = None

    def is_needed(self, people: Sequence[Person], snapshots: Sequence[Snapshot]) -> bool:
        """`snapshots` are those since the last look."""
        waited_s = snapshots[-1].time_s - self._looked_s
        if waited_s >= IDLE_WAIT_S or any(map(_is_in_doubt, people)):
            return True
        moving = self.is_anyone_moving(people)
        if moving and waited_s >= LONGEST_WAIT_S:
            return True
        unexplained = _unexplained(people, snapshots[-1])
        if self._restless is not None:
            unexplained[self._restless > RESTLESS_LEVEL] = 0
        return cv2.countNonZero(unexplained) >= (URGENT_PIXELS if moving else UNEXPLAINED_PIXELS)

    @staticmethod
    def is_anyone_moving(people: Sequence[Person]) -> bool:
        return any(person.is_moving for person in people if not person.lost)

    def looked(self, people: Sequence[Person], snapshot: Snapshot) -> None:
        """Learn the places that keep changing though the detector finds nobody there."""
        nobody = cv2.dilate(_unexplained(people, snapshot), np.ones((7, 7), np.uint8)).astype(np.float32)
        fading = np.exp((self._looked_s - snapshot.time_s) / RESTLESS_MEMORY_S)
        self._restless = nobody if self._restless is None else self._restless * fading + nobody
        self._looked_s = snapshot.time_s


def _is_in_doubt(person: Person) -> bool:
    """Hard to follow, or fast: just the people who matter."""
    if person.lost or not person.detections or len(person.steps) < 2:
        return False
    large = longer_side(person.box) > LARGE_SHARE * person.steps[0].snapshot.bounds[3]
    elapsed_s = person.steps[-1].snapshot.time_s - person.steps[0].snapshot.time_s
    across, down = (
        sum((step.motion for step in person.steps[1:]), np.zeros(2)) / longer_side(person.box) / elapsed_s
    )
    return bool(
        np.hypot(across, 2 * down) > 1.2 or (large and sum(not step.measured for step in person.steps) > 2)
    )


def _unexplained(people: Sequence[Person], snapshot: Snapshot) -> Image:
    changed = snapshot.changed.copy()
    for person in people:
        if not person.lost:
            reach = SHADOW_REACH * longer_side(person.box)
            changed[snapshot.region(person.box + np.array([-reach, -reach, reach, reach]))] = 0
    return changed
