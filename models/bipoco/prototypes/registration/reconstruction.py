"""Explain a recording, greedily, by placements of the prototype."""

import heapq
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from bipoco.arrays import Ints
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.prototypes.input.motion import PointMotion
from bipoco.prototypes.registration.assignment import Window
from bipoco.prototypes.registration.elastic import register_elastic
from bipoco.prototypes.registration.hashing import batch_count, detect
from bipoco.prototypes.registration.prototype import Placement, Prototype, PrototypePose
from bipoco.prototypes.registration.rigid import register_rigid

SEAM_STEPS = 2
"""A gap this short between two placements is not worth a third."""

_DETECTION_SHARE = 0.15
_TRIED_FIRST = 10
_LOST = 0.65
"""With a larger misfit a placement shows nothing, not even where the motion went wrong."""

_DOUBT_KEPT = 0.8
_MIN_NEW_SHARE = 0.6
_LASTING = 4


@dataclass(frozen=True)
class Bounds:
    """How badly a true instance may fit, and how far it may be deformed."""

    misfit: float = 0.4
    deformation: float = 1.0

    def admit(self, placement: Placement) -> bool:
        return placement.misfit <= self.misfit and placement.deformation <= self.deformation


@dataclass(frozen=True)
class Instance:
    """An accepted placement, and the steps that it was the first to explain."""

    placement: Placement
    steps: Ints
    valid: bool

    def is_at(self, pose: PrototypePose, prototype: Prototype) -> bool:
        """Whether a pose is in the same place, and so of the same performer."""
        return bool(np.linalg.norm(self.placement.pose.translation - pose.translation) < prototype.radius + 2)


@dataclass(frozen=True)
class _Candidate:
    pose: PrototypePose
    follows: bool = False
    doubt: float = 0.0
    aligned: bool = False
    placement: Placement | None = None


def reconstruct(
    prototype: Prototype, motion: PointMotion, bounds: Bounds, on_progress: ProgressCallback = ignore_progress
) -> list[Instance]:
    """The instances, in order of time."""
    if len(motion) == 0:
        return []
    detections: list[tuple[float, PrototypePose]] = []
    for done, found in enumerate(detect(prototype, motion), 1):
        detections += found
        on_progress(_DETECTION_SHARE * done / batch_count(motion))
    search = _Search(prototype, motion, bounds)
    for rank, (misfit, pose) in enumerate(sorted(detections, key=lambda detection: detection[0])):
        search.offer(0 if rank < _TRIED_FIRST else misfit, _Candidate(pose))
    while search.advance():
        on_progress(_DETECTION_SHARE + (1 - _DETECTION_SHARE) * search.explained_steps / motion.steps)
    return sorted(_without_chance_matches(search), key=lambda instance: instance.placement.pose.step)


class _Search:
    """Best first. A candidate is registered only when its turn comes and it would still explain something."""

    def __init__(self, prototype: Prototype, motion: PointMotion, bounds: Bounds) -> None:
        self.prototype, self.motion, self.bounds = prototype, motion, bounds
        self.instances: list[Instance] = []
        self.explained_by: list[list[Instance]] = [[] for _ in range(motion.steps)]
        self.explained_steps = 0
        self._queue: list[tuple[float, int, _Candidate]] = []
        self._ticket = count()

    def offer(self, priority: float, candidate: _Candidate) -> None:
        heapq.heappush(self._queue, (priority, next(self._ticket), candidate))

    def advance(self) -> bool:
        if not self._queue:
            return False
        priority, _, candidate = heapq.heappop(self._queue)
        # Only a good fit may start a second instance beside one that is already there.
        anywhere = priority > self.bounds.misfit and not candidate.follows
        steps = self._new_steps(candidate, anywhere)
        if len(steps) <= SEAM_STEPS:
            return True
        if candidate.placement is not None:
            self._accept(candidate.placement, steps, candidate)
            return True

        window = Window.around(self.motion, self.prototype, candidate.pose)
        if not candidate.aligned:
            rigid = register_rigid(window, self.prototype, candidate.pose)
            if rigid.misfit < _LOST:
                self.offer(self._rank(rigid, candidate), replace(candidate, pose=rigid.pose, aligned=True))
        elif self.bounds.admit(placement := register_elastic(window, self.prototype, candidate.pose)):
            self._accept(placement, steps, candidate)
        elif placement.misfit < _LOST:
            # Out of bounds, it waits for all valid ones, and then shows what went wrong in what they left.
            self.offer(
                placement.misfit + (1 if candidate.follows else 2), replace(candidate, placement=placement)
            )
        return True

    def _rank(self, placement: Placement, candidate: _Candidate) -> float:
        """A placement that hangs over the recording's end fits too easily to be trusted as a start."""
        unseen = 1 - placement.expected.sum() / self.prototype.present.sum()
        return (
            max(placement.misfit, candidate.doubt)
            if candidate.follows
            else float(placement.misfit * (1 - unseen) + unseen / 2)
        )

    def _new_steps(self, candidate: _Candidate, anywhere: bool) -> Ints:
        """The candidate's steps that nothing explains yet: at its place, or anywhere."""
        pose = candidate.pose
        times = pose.times(self.prototype)
        steps = range(max(round(times[0]), 0), min(round(times[-1]) + 1, self.motion.steps))
        others = {id(other): other for step in steps for other in self.explained_by[step]}
        near = {key for key, other in others.items() if anywhere or other.is_at(pose, self.prototype)}
        new = [step for step in steps if near.isdisjoint(map(id, self.explained_by[step]))]
        # A small gap is left to a neighbour's next cycle, which knows the phase better than a detection.
        return np.array(new if candidate.follows or len(new) >= _MIN_NEW_SHARE * len(steps) else [], int)

    def _accept(self, placement: Placement, steps: Ints, candidate: _Candidate) -> None:
        instance = Instance(placement, steps, self.bounds.admit(placement))
        self.instances.append(instance)
        for step in steps:
            self.explained_steps += not self.explained_by[step]
            self.explained_by[step].append(instance)
        pose = placement.pose
        # A chain may come out of an anomaly upside down or out of step, so fresh detections then go first.
        doubt = max(placement.misfit, _DOUBT_KEPT * candidate.doubt)
        for direction in (-1, 1):
            following = replace(pose, step=pose.step + direction * self.prototype.stride * pose.rate)
            self.offer(doubt, _Candidate(following, follows=True, doubt=doubt))


def _without_chance_matches(search: _Search) -> list[Instance]:
    """Drop background that resembled the motion: beside a true instance, it is brief or fits far worse."""
    span = _LASTING * round(search.prototype.stride)

    def standing(instance: Instance) -> tuple[int, float]:
        """How many instances there are at this place around this time, and their usual misfit."""
        around = search.explained_by[max(instance.steps[0] - span, 0) : instance.steps[-1] + span]
        others = {id(other): other for at_step in around for other in at_step}.values()
        here = [other for other in others if other.is_at(instance.placement.pose, search.prototype)]
        return sum(other.valid for other in here), float(
            np.median([other.placement.misfit for other in here])
        )

    def is_chance(instance: Instance) -> bool:
        beside = {id(other): other for step in instance.steps for other in search.explained_by[step]}
        if len(beside) == 1:
            return False
        count, misfit = standing(instance)
        return any(
            count < min(_LASTING, other_count)
            or (other_count >= _LASTING and misfit > 2 * other_misfit + 0.02)
            for other_count, other_misfit in map(standing, beside.values())
        )

    return [instance for instance in search.instances if not is_chance(instance)]
