"""Follow the parts that the prototype has and the recording lacks, to tell a loss from a short dropout."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import label

from bipoco.arrays import Bools, Floats, Ints
from bipoco.prototypes.input.motion import PointMotion
from bipoco.prototypes.model.residuals import ResidualModel, Residuals
from bipoco.prototypes.registration.prototype import Prototype
from bipoco.prototypes.registration.reconstruction import Instance

_RELIABLE = 0.6
_SMALLEST_REGION = 3.0
_STAND_IN = 3.0
_LINK_STEPS = 3
_CLOUD_LINK_STEPS = 10
"""While a missing part would touch another, as a ball does a hand, that one's points stand in for it."""

_LINK_DISTANCE = 1.2
_LINK_DISTANCE_PER_STEP = 0.4


def run_lengths(flags: Bools) -> Ints:
    """For each entry, the length of the run of True that it lies in, or 0."""
    runs, _ = label(flags)
    return np.asarray(np.bincount(runs)[runs] * flags)


def missing_parts(
    prototype: Prototype,
    model: ResidualModel,
    motion: PointMotion,
    instances: Sequence[Instance],
    residuals: Residuals,
    belongs: Bools,
) -> tuple[PointMotion, Ints]:
    """Tracks of where missing parts should be, and for each of their rows how many steps the part is away."""
    steps, places = [], []
    for number, instance in enumerate(instances):
        placement = instance.placement
        shown = placement.matched & belongs[placement.row]
        if prototype.spacing:  # A cloud nearly always has some partner to offer.
            shown &= model.deviation(residuals.values[number]) < _STAND_IN
        lacking = placement.expected & ~shown & (model.reliability >= _RELIABLE)
        if prototype.scattered:  # By chance a few lack a partner; only a whole region is missing.
            lacking &= prototype.coupling @ lacking >= _SMALLEST_REGION
        nearest = np.abs(instance.steps[:, None] - residuals.predicted_time[number]).argmin(axis=1)
        part, at = np.nonzero(lacking[:, nearest])
        steps.append(instance.steps[at])
        places.append(residuals.predicted[number][part, nearest[at]])
    order = np.argsort(np.concatenate(steps), kind="stable")
    step, place = np.concatenate(steps)[order], np.concatenate(places)[order]
    track = link_by_place(
        step, place / prototype.reach, _CLOUD_LINK_STEPS if prototype.spacing else _LINK_STEPS
    )
    order = np.argsort(track, kind="stable")
    missing = _without_gaps(PointMotion(track[order], step[order], place[order], motion.recorded))
    return missing, np.bincount(track)[missing.track]


def _without_gaps(motion: PointMotion) -> PointMotion:
    if len(motion) == 0:
        return motion
    spans = np.append(np.where(np.diff(motion.track) == 0, np.diff(motion.step), 1), 1)
    row = np.repeat(np.arange(len(motion)), spans)
    ahead = np.arange(len(row)) - np.repeat(np.cumsum(spans) - spans, spans)
    change = motion.position.take(row + 1, axis=0, mode="clip") - motion.position[row]
    position = motion.position[row] + change * (ahead / spans[row])[:, None]
    return PointMotion(motion.track[row], motion.step[row] + ahead, position, motion.recorded)


def link_by_place(step: Ints, place: Floats, longest_gap: int) -> Ints:
    """Number the points, sorted by step, so that each continues the nearest track that has just been seen.

    A juggler's missing ball is another prototype trajectory in each cycle, so only place can link them.
    """
    track, count = np.full(len(step), -1), 0
    ends: list[int] = []
    for rows in np.split(np.arange(len(step)), np.flatnonzero(np.diff(step)) + 1) if len(step) else []:
        ends = [end for end in ends if step[rows[0]] - step[end] <= longest_gap]
        distance = np.linalg.norm(place[rows, None] - place[None, ends], axis=2)
        allowed = _LINK_DISTANCE + _LINK_DISTANCE_PER_STEP * (step[rows[0]] - step[ends])
        new, old = np.nonzero(distance < allowed)
        continued = set()
        for pair in np.argsort(distance[new, old]):
            row, end = rows[new[pair]], ends[old[pair]]
            if track[row] < 0 and end not in continued:
                track[row] = track[end]
                continued.add(end)
        started = rows[track[rows] < 0]
        track[started], count = count + np.arange(len(started)), count + len(started)
        ends = [end for end in ends if end not in continued] + rows.tolist()
    return track
