"""Decide who is who at one look of the detector.

People have been followed forwards from the look before. Detections that nobody reached are traced backwards.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from bipoco.arrays import Floats
from bipoco.boxes import distance, extent, longer_side, overlap, share_inside
from bipoco.networks.detections import Detections
from bipoco.networks.poses import PoseNetwork
from bipoco.pose.chase import chase
from bipoco.pose.follower import Follower, Step
from bipoco.pose.person import Person, followed_part
from bipoco.pose.snapshot import Snapshot

START_CONFIDENCE = 0.95
"""To start a track. Continuing one takes far less, since blur and falls lower the detector's confidence."""

LIKELY_CONFIDENCE = 0.6
"""Weaker detections are often junk, so they only continue a track that has nothing better."""

# Distances are in body sizes.
SAME_PLACE = 0.25
SAME_PERSON = 0.6
OTHER_COLOURS_DISTANCE = 0.1

SAME_BOX_OVERLAP = 0.3
TILTED_ASPECT = 0.8
SINKING_ASPECT = 0.55
CROWDED_SHARE = 0.2
MOST_MISSES = 3


class Linker:
    """`snapshots` are those after `settled`; the detections are from the last of them."""

    def __init__(
        self,
        people: list[Person],
        settled: Snapshot | None,
        snapshots: list[Snapshot],
        found: Detections,
        keypoints: PoseNetwork,
    ) -> None:
        self._people, self._settled, self._snapshots = people, settled, snapshots
        self._found, self._keypoints = found, keypoints
        self._now = snapshots[-1]
        self._waiting = list(people)
        self._unclaimed = list(range(len(found)))

    def link(self, track_ids: Iterator[int]) -> None:
        """Correct each person's steps, surest evidence first, and add newcomers to the list of people."""
        self._link_by_place(LIKELY_CONFIDENCE)
        likely = (index for index in self._unclaimed if self._found.confidence[index] >= LIKELY_CONFIDENCE)
        paths = {index: self._trace_back(self._found.boxes[index]) for index in likely}
        self._link_by_path(paths)
        self._link_by_pose()
        self._link_by_place(0.0)
        self._link_by_colour(paths)
        for person in self._waiting:
            self._miss(person)
        for index in self._unclaimed:
            confidence, riding = float(self._found.confidence[index]), float(self._found.riding[index])
            if index in paths and _is_new_person(confidence, riding, paths[index]):
                newcomer = Person(next(track_ids), self._own_part(paths[index]))
                newcomer.confirm(confidence, riding)
                self._people.append(newcomer)

    def _link_by_place(self, least_confidence: float) -> None:
        def apart(person: Person, index: int) -> float:
            box, confidence = self._found.boxes[index], float(self._found.confidence[index])
            if person.lost or confidence < least_confidence or not person.was_followed_to(self._now):
                return np.inf
            near = distance(person.box, box) + 0.1 * (1 - confidence)
            return near + OTHER_COLOURS_DISTANCE * (
                near < SAME_PLACE and not person.resembles(self._now, box)
            )

        for person, index in self._pairs(apart, SAME_PLACE):
            person.correct(self._found.boxes[index])
            self._chase_if_tilted(person, index)
            self._claim(person, index)

    def _link_by_pose(self) -> None:
        for person in [person for person in self._waiting if person.has_changed_look]:
            if not (steps := self._chase(person)):
                continue
            shared = overlap(steps[-1].box, self._found.boxes)
            if np.any(np.delete(shared, self._unclaimed) > SAME_BOX_OVERLAP):
                continue  # the pose has jumped to someone else
            person.steps = steps
            if np.any(shared > SAME_BOX_OVERLAP):
                self._claim(person, int(shared.argmax()))
            else:
                person.confirm(confidence=0.0, riding=0.0)
                self._waiting.remove(person)

    def _link_by_path(self, paths: dict[int, list[Step]]) -> None:
        def apart(person: Person, index: int) -> float:
            return np.inf if person.lost or index not in paths else _meeting(person, paths[index])[0]

        for person, index in self._pairs(apart, SAME_PLACE):
            path = paths[index]
            at = _meeting(person, path)[1]
            person.steps = [step for step in person.steps if step.snapshot.time_s <= path[at].snapshot.time_s]
            person.correct(path[at].box)
            person.steps += path[at + 1 :]
            self._chase_if_tilted(person, index)
            self._claim(person, index)

    def _link_by_colour(self, paths: dict[int, list[Step]]) -> None:
        """Probably the same person, but how they got here is unknown, so no motion is made up for them."""

        def apart(person: Person, index: int) -> float:
            alike = index in paths and person.resembles(self._now, self._found.boxes[index])
            return (
                min(_meeting(person, paths[index])[0], _origin_distance(person, paths[index]))
                if alike
                else np.inf
            )

        for person, index in self._pairs(apart, SAME_PERSON):
            person.start_leg(self._own_part(paths[index], person))
            self._claim(person, index)

    def _pairs(self, apart: Callable[[Person, int], float], limit: float) -> list[tuple[Person, int]]:
        """The closest one-to-one pairs of waiting people and unclaimed detections, within `limit`."""
        people, indices = self._waiting, self._unclaimed
        distances = np.array([[apart(person, index) for index in indices] for person in people])
        distances = np.minimum(distances, limit).reshape(len(people), len(indices))
        chosen = zip(*linear_sum_assignment(distances), strict=True)
        return [(people[row], indices[column]) for row, column in chosen if distances[row, column] < limit]

    def _claim(self, person: Person, index: int) -> None:
        person.confirm(float(self._found.confidence[index]), float(self._found.riding[index]))
        self._waiting.remove(person)
        self._unclaimed.remove(index)

    def _chase_if_tilted(self, person: Person, index: int) -> None:
        """A box can't show how a body turned over, nor which end the head is."""
        box = self._found.boxes[index]
        width, height = extent(box)
        sinking = width > SINKING_ASPECT * height and height < 0.85 * extent(person.settled.box)[1]
        if (sinking or width > TILTED_ASPECT * height) and self._found.riding[index] < 0.5:
            steps = self._chase(person)
            if steps and overlap(steps[-1].box, box) > SAME_BOX_OVERLAP:
                person.steps = steps

    def _chase(self, person: Person) -> list[Step] | None:
        start = person.settled
        if person.lost or not person.detections or start.snapshot is not self._settled:
            return None
        others = [other.settled.box for other in self._people if other is not person and not other.lost]
        if start.riding > 0.5 or not person.follower.in_picture or _is_crowded(start.box, others):
            return None
        return chase(self._keypoints, start, self._snapshots)

    def _miss(self, person: Person) -> None:
        person.miss()
        found_now = (other for other in self._people if other.seen_s == self._now.time_s)
        if person.was_followed_to(self._now) and any(_coincide(other.box, person.box) for other in found_now):
            person.steps = []  # the box has slid onto someone else
        given_up = person.misses >= min(MOST_MISSES, person.detections + 1)
        person.lost = given_up or not person.was_followed_to(self._now)

    def _trace_back(self, box: Floats) -> list[Step]:
        """The steps that led to a detection, oldest first, as far as they can be followed."""
        follower, back = Follower(self._now, box), []
        for snapshot in filter(None, reversed([self._settled, *self._snapshots[:-1]])):
            step = follower.step(snapshot)
            if not follower.in_picture:
                break
            back.append(step)
        back = [Step(self._now, box, np.zeros(2), True, 1.0), *followed_part(back, self._now.time_s)]
        motions = [-step.motion for step in back[1:]] + [np.zeros(2)]
        path = [replace(step, motion=each, measured=True) for step, each in zip(back, motions, strict=True)]
        return [step for step in reversed(path) if step.snapshot is not self._settled]

    def _own_part(self, path: list[Step], owner: Person | None = None) -> list[Step]:
        """Cut off the start of a path, where it runs through someone who is already tracked."""
        others = (other for other in self._people if other is not owner and not other.lost)
        taken = [step for other in others for step in other.steps]
        for index, step in reversed(list(enumerate(path[:-1]))):
            if any(_coincide(step.box, other.box) for other in taken if other.snapshot is step.snapshot):
                return path[index + 1 :]
        return path


def _coincide(first: Floats, second: Floats) -> bool:
    return distance(first, second) < SAME_PLACE / 2


def _meeting(person: Person, path: list[Step]) -> tuple[float, int]:
    """How near a person's steps come to a path traced backwards, and at which step of the path."""
    boxes = {step.snapshot: step.box for step in person.steps}
    together = ((at, step) for at, step in enumerate(path) if step.snapshot in boxes)
    return min(((distance(boxes[step.snapshot], step.box), at) for at, step in together), default=(np.inf, 0))


def _origin_distance(person: Person, path: list[Step]) -> float:
    """How near a path comes to where a person last was, if it is carried further back at the same speed."""
    first, last = path[0], path[-1]
    if first is last or person.lost:
        return np.inf
    share = (person.settled.snapshot.time_s - last.snapshot.time_s) / (
        first.snapshot.time_s - last.snapshot.time_s
    )
    return distance(person.settled.box, last.box + share * (first.box - last.box))


def _is_crowded(box: Floats, others: list[Floats]) -> bool:
    """A pose would jump to a neighbour, though not to a much smaller person in the background."""
    rivals = (other for other in others if longer_side(other) > 0.8 * longer_side(box))
    return any(share_inside(box, other) > CROWDED_SHARE for other in rivals)


def _is_new_person(confidence: float, riding: float, path: list[Step]) -> bool:
    """Riders and blurred runners get little confidence, but a bicycle or clear motion makes up for it."""
    travelled = np.hypot(*np.sum([step.motion for step in path], axis=0)) / longer_side(path[-1].box)
    return bool(confidence >= START_CONFIDENCE or riding > 0.5 or travelled > 0.4)
