"""Join detections into tracks. People are followed forwards from one look and backwards from the next."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from bipoco.arrays import Floats
from bipoco.pose.attention import Attention
from bipoco.pose.boxes import extent, longer_side, overlap, share_inside
from bipoco.pose.chase import chase
from bipoco.pose.detector import Detections
from bipoco.pose.follower import Follower, Step
from bipoco.pose.intervals import Interval
from bipoco.pose.keypoints import KeypointNetwork
from bipoco.pose.person import Person, box_distance, followed_part
from bipoco.pose.sighting import Sighting
from bipoco.pose.snapshot import Snapshot

START_CONFIDENCE = 0.95
"""To start a track. Continuing one takes far less, since blur and falls lower the detector's confidence."""

MOVING_START_CONFIDENCE = 0.6

# Distances are in body sizes.
SAME_PLACE = 0.25
SAME_PERSON = 0.6

TILTED_ASPECT = 0.8
CROWDED_SHARE = 0.2

MOST_MISSES = 3
LOST_FOR_S = 2.5


class Tracker:
    def __init__(self, detect: Callable[[Snapshot], Detections], keypoints: KeypointNetwork) -> None:
        self._keypoints = keypoints
        self._detect = detect
        self._people: list[Person] = []
        self._track_ids = count(1)
        self._attention = Attention()
        self._unsettled: list[Snapshot] = []
        self._settled: Snapshot | None = None

    @property
    def is_settled(self) -> bool:
        """Whether every sighting so far has been handed on."""
        return not self._unsettled

    def update(self, interval: Interval) -> list[Sighting]:
        sightings: list[Sighting] = []
        if interval.starts_shot:
            sightings += self.finish()
            self._people, self._attention, self._settled = [], Attention(), None
        for snapshot in interval.snapshots:
            self._unsettled.append(snapshot)
            for person in self._people:
                person.advance(snapshot)
        if self._unsettled:
            moving = self._attention.is_anyone_moving(self._people)
            if self._attention.is_needed(self._people, self._unsettled) or (
                moving and not interval.snapshots
            ):
                sightings += self._look()
            elif not moving:
                sightings += self._settle_unseen()
        if not interval.snapshots:
            sightings += [
                person.hold(interval.frame_times_s[-1]) for person in self._people if not person.lost
            ]
        return sightings

    def finish(self) -> list[Sighting]:
        return self._look() if self._attention.is_anyone_moving(self._people) else self._settle_unseen()

    def _look(self) -> list[Sighting]:
        now = self._unsettled[-1]
        found = self._detect(now)
        waiting, unclaimed = list(self._people), list(range(len(found)))

        def claim(person: Person, index: int) -> None:
            person.confirm(float(found.confidence[index]), float(found.riding[index]))
            waiting.remove(person)
            unclaimed.remove(index)

        def distance(person: Person, index: int) -> float:
            if not person.steps or person.steps[-1].snapshot is not now:
                return np.inf
            return person.distance(found.boxes[index]) + 0.1 * (1 - float(found.confidence[index]))

        for person, index in _pairs([p for p in waiting if not p.lost], unclaimed, distance, SAME_PLACE):
            width, height = extent(found.boxes[index])
            tilted = width > TILTED_ASPECT * height and found.riding[index] < 0.5
            if not (
                tilted
                and self._chase(person, lambda box, index=index: overlap(box, found.boxes[index]) > 0.3)
            ):
                person.correct(found.boxes[index])
            claim(person, index)

        for person in list(waiting):
            if not person.has_changed_look:
                continue
            others = np.delete(found.boxes, unclaimed, axis=0)
            if self._chase(person, lambda box, others=others: not np.any(overlap(box, others) > 0.3)):
                shared = overlap(person.steps[-1].box, found.boxes[unclaimed])
                if np.any(shared > 0.3):
                    claim(person, unclaimed[shared.argmax()])
                else:
                    person.confirm(confidence=0.0, riding=0.0)
                    waiting.remove(person)

        paths = {index: self._trace_back(found.boxes[index]) for index in unclaimed}

        def path_distance(person: Person, index: int) -> float:
            return np.inf if person.lost else _meeting(person, paths[index])[0]

        def distance_if_alike(person: Person, index: int) -> float:
            alike = found.confidence[index] > 0.5 and person.resembles(paths[index][-1])
            return _meeting(person, paths[index])[0] if alike else np.inf

        for person, index in _pairs(waiting, unclaimed, path_distance, SAME_PLACE):
            _join(person, paths[index])
            claim(person, index)

        # Probably the same person, but how they got here is unknown, so no motion is made up for them.
        for person, index in _pairs(waiting, unclaimed, distance_if_alike, SAME_PERSON):
            person.steps = self._own_part(paths[index], person)
            person.leg += 1
            claim(person, index)

        for person in waiting:
            self._miss(person, now)
        for index in unclaimed:
            if _is_new_person(found.confidence[index], found.riding[index], paths[index]):
                person = Person(next(self._track_ids), self._own_part(paths[index]))
                person.confirm(float(found.confidence[index]), float(found.riding[index]))
                self._people.append(person)
        self._attention.looked(self._people, now)
        sightings = self._settle()
        self._people = [p for p in self._people if not p.lost or now.time_s - p.seen_s < LOST_FOR_S]
        return sightings

    def _chase(self, person: Person, may_end_in: Callable[[Floats], Any]) -> bool:
        """Replace a person's steps by following their pose. In a crowd it would jump to a neighbour."""
        start = person.settled
        if person.lost or not person.detections or start.snapshot is not self._settled:
            return False
        others = [other.settled.box for other in self._people if other is not person and not other.lost]
        if not person.follower.in_picture or _is_crowded(start.box, others):
            return False
        steps = chase(self._keypoints, start, self._unsettled)
        if steps is None or not may_end_in(steps[-1].box):
            return False
        person.steps = steps
        return True

    def _miss(self, person: Person, now: Snapshot) -> None:
        person.miss()
        followed = bool(person.steps) and person.steps[-1].snapshot is now
        if followed and any(
            other.seen_s == now.time_s and box_distance(other.box, person.box) < SAME_PLACE / 2
            for other in self._people
        ):
            person.steps, followed = [], False  # it has slid onto someone else
        person.lost = not followed or person.misses >= min(MOST_MISSES, person.detections + 1)

    def _trace_back(self, box: Floats) -> list[Step]:
        """The steps that led to a box in the newest snapshot, oldest first, as far as they can be followed."""
        now, *earlier = reversed([self._settled, *self._unsettled] if self._settled else self._unsettled)
        follower, back = Follower(now, box), []
        for snapshot in earlier:
            step = follower.step(snapshot)
            if not follower.in_picture:
                break
            back.append(step)
        back = [Step(now, box, np.zeros(2), True, 1.0), *followed_part(back, now.time_s)]
        motions = [-step.motion for step in back[1:]] + [np.zeros(2)]
        path = [
            replace(step, motion=motion, measured=True) for step, motion in zip(back, motions, strict=True)
        ]
        return [step for step in reversed(path) if step.snapshot is not self._settled]

    def _own_part(self, path: list[Step], owner: Person | None = None) -> list[Step]:
        """Cut off the start of a path, where it runs through someone who is already tracked."""
        taken = [
            step for other in self._people if other is not owner and not other.lost for step in other.steps
        ]
        for index in reversed(range(len(path) - 1)):
            step = path[index]
            boxes = (other.box for other in taken if other.snapshot is step.snapshot)
            if any(box_distance(step.box, box) < SAME_PLACE / 2 for box in boxes):
                return path[index + 1 :]
        return path

    def _settle_unseen(self) -> list[Sighting]:
        """Settle without the detector, since nobody has moved."""
        for person in self._people:
            if person.lost:
                person.steps = []
        return self._settle()

    def _settle(self) -> list[Sighting]:
        if self._unsettled:
            self._settled, self._unsettled = self._unsettled[-1], []
        return [sighting for person in self._people for sighting in person.settle()]


def _pairs(
    people: list[Person], indices: list[int], distance: Callable[[Person, int], float], limit: float
) -> list[tuple[Person, int]]:
    """The closest one-to-one pairs that are within `limit`."""
    distances = np.array([[distance(person, index) for index in indices] for person in people])
    distances = np.minimum(distances, limit).reshape(len(people), len(indices))
    chosen = zip(*linear_sum_assignment(distances), strict=True)
    return [(people[row], indices[column]) for row, column in chosen if distances[row, column] < limit]


def _meeting(person: Person, path: list[Step]) -> tuple[float, int]:
    """How near a person's steps come to a path traced backwards, and at which step of the path."""
    boxes = {step.snapshot: step.box for step in person.steps}
    return min(
        (
            (box_distance(boxes[step.snapshot], step.box), at)
            for at, step in enumerate(path)
            if step.snapshot in boxes
        ),
        default=(np.inf, 0),
    )


def _join(person: Person, path: list[Step]) -> None:
    at = _meeting(person, path)[1]
    meeting = path[at]
    person.steps = [step for step in person.steps if step.snapshot.time_s <= meeting.snapshot.time_s]
    person.correct(meeting.box)
    person.steps += path[at + 1 :]


def _is_crowded(box: Floats, others: list[Floats]) -> bool:
    """The keypoint network isn't distracted by much smaller people in the background."""
    return any(
        share_inside(box, other) > CROWDED_SHARE and longer_side(other) > 0.8 * longer_side(box)
        for other in others
    )


def _is_new_person(confidence: float, riding: float, path: list[Step]) -> bool:
    """Riders and blurred runners get little confidence, but a bicycle or clear motion makes up for it."""
    travelled = np.hypot(*np.sum([step.motion for step in path], axis=0)) / longer_side(path[-1].box)
    return confidence >= (START_CONFIDENCE if riding < 0.5 and travelled < 0.4 else MOVING_START_CONFIDENCE)
