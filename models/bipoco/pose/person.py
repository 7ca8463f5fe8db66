"""The tracker's record of one person."""

from dataclasses import replace

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import body_shift, longer_side
from bipoco.pose.follower import Follower, Step
from bipoco.pose.sighting import Sighting
from bipoco.pose.snapshot import Snapshot

LONGEST_GUESS_S = 0.25
"""A person who can't be followed for longer is lost, until the detector finds them again."""

CERTAIN_LIKENESS = 0.65
SURE_CONFIDENCE = 0.98
"""The detector gives most people more than this, and cones, bins and posts less."""

SWAY = 0.04
SAME_COLOUR_LEVELS = 22


class Person:
    """`steps` are those since the last detector call, which the next call may still correct."""

    def __init__(self, track_id: int, steps: list[Step]) -> None:
        self.id = track_id
        self.steps = steps
        self.settled = steps[0]
        self.misses = 0
        self.detections = 0
        self.leg = 0
        self.lost = False
        self.seen_s = steps[-1].snapshot.time_s
        self.follower = Follower(steps[-1].snapshot, steps[-1].box)
        self._surely_found = False
        self._colours = steps[-1].snapshot.colours(steps[-1].box)
        self._settled_s = steps[0].snapshot.time_s
        self._travelled: Floats = np.zeros(2)

    @property
    def box(self) -> Floats:
        return self.follower.box

    @property
    def has_changed_look(self) -> bool:
        """Or was last followed by pose, so that the box isn't the detector's."""
        return self.settled.pose is not None or any(step.likeness < CERTAIN_LIKENESS for step in self.steps)

    @property
    def is_moving(self) -> bool:
        """Swaying on the spot doesn't count."""
        path_px = sum(float(np.hypot(*step.motion)) for step in self.steps)
        followed = all(step.measured for step in self.steps)
        return (
            path_px > SWAY * longer_side(self.box) or not followed or (path_px > 0 and self.has_changed_look)
        )

    def was_followed_to(self, snapshot: Snapshot) -> bool:
        return bool(self.steps) and self.steps[-1].snapshot is snapshot

    def advance(self, snapshot: Snapshot) -> None:
        if self.follower.in_picture:
            self.steps.append(self.follower.coast(snapshot) if self.lost else self.follower.step(snapshot))

    def correct(self, box: Floats) -> None:
        """Bend the unsettled steps so that they end in a detected box. Guessed steps take the most."""
        shares = np.array([1.0 if step.measured else 5.0 for step in self.steps])
        shares /= shares.sum()
        change, missed_motion = box - self.steps[-1].box, body_shift(self.steps[-1].box, box)
        # A person who stood still must not seem to move because the detector draws them differently.
        if np.hypot(*missed_motion) < 0.04 * longer_side(box):
            missed_motion = np.zeros(2)
        for step, share, done in zip(self.steps, shares, shares.cumsum(), strict=True):
            step.box = step.box + done * change
            step.motion = step.motion + share * missed_motion
            step.measured = True

    def confirm(self, confidence: float, riding: float) -> None:
        """Start following afresh from the last step, which is a detection."""
        last = self.steps[-1]
        last.likeness, last.riding = max(confidence, last.likeness), riding
        self._colours = last.snapshot.colours(last.box)
        recent = self.steps[-4:]
        elapsed_s = last.snapshot.time_s - recent[0].snapshot.time_s
        velocity = sum(step.motion for step in recent[1:]) / elapsed_s if elapsed_s else None
        self.follower = Follower(last.snapshot, last.box, None if velocity is None else np.asarray(velocity))
        self.misses, self.lost, self.seen_s = 0, False, last.snapshot.time_s
        self._surely_found = last.pose is not None or (confidence > SURE_CONFIDENCE and not _is_sliver(last))
        self.detections += confidence > SURE_CONFIDENCE

    def start_leg(self, steps: list[Step]) -> None:
        """It may be someone else after all, so the new leg has to earn trust again."""
        self.steps, self.leg, self.detections = steps, self.leg + 1, 0

    def resembles(self, snapshot: Snapshot, box: Floats) -> bool:
        return bool(np.abs(snapshot.colours(box) - self._colours).mean() < SAME_COLOUR_LEVELS)

    def miss(self) -> None:
        """Keep only what was followed. Someone unchanged where they were surely found is still there."""
        if self._surely_found and not self.lost and self.follower.is_unchanged:
            return
        self.misses += 1
        self.steps = [] if self.lost else followed_part(self.steps, self._settled_s)

    def settle(self) -> list[Sighting]:
        sightings = []
        for step in self.steps:
            self._travelled = self._travelled + step.motion
            sighting = self._sighting(step.snapshot.time_s, step.box, step.likeness > CERTAIN_LIKENESS)
            sighting.riding, sighting.snapshot = step.riding, step.snapshot
            sighting.pose = step.pose.as_array() if step.pose else None
            sightings.append(sighting)
            # The last pose still places the next crop, for as long as the person hasn't moved.
            self.settled = step if step.pose or step.motion.any() else replace(step, pose=self.settled.pose)
        self.steps = []
        return sightings

    def hold(self, time_s: float) -> Sighting:
        """The person in a picture that has not changed."""
        return self._sighting(time_s, self.box, certain=self.misses == 0)

    def _sighting(self, time_s: float, box: Floats, certain: bool) -> Sighting:
        self._settled_s = time_s
        return Sighting(self.id, self.leg, time_s, box, self._travelled, certain, self.detections)


def _is_sliver(step: Step) -> bool:
    """A box around a head or a foot at the picture's edge holds mostly background."""
    at_edge = np.abs(step.box - step.snapshot.bounds).min() < 2
    return bool(at_edge and longer_side(step.box) < 0.3 * step.snapshot.bounds[3])


def followed_part(steps: list[Step], start_s: float) -> list[Step]:
    """The steps up to the first long stretch of guesses, without the guesses at their end."""
    count, measured_s = 0, start_s
    for index, step in enumerate(steps):
        if step.measured:
            count, measured_s = index + 1, step.snapshot.time_s
        elif abs(step.snapshot.time_s - measured_s) > LONGEST_GUESS_S:
            break
    return steps[:count]
