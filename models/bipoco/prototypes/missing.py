"""Follow the parts that the prototype has and the recording lacks, to tell a loss from a short dropout."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import label

from bipoco.arrays import Bools, Floats, Ints
from bipoco.prototypes.motion import Motion
from bipoco.prototypes.prototype import Prototype
from bipoco.prototypes.reconstruction import Instance
from bipoco.prototypes.residuals import Residuals

_RELIABLE = 0.6
_LINK_STEPS = 3
_LINK_DISTANCE = 1.2
_LINK_DISTANCE_PER_STEP = 0.4


def run_lengths(flags: Bools) -> Ints:
    """For each entry, the length of the run of True that it lies in, or 0."""
    runs, _ = label(flags)
    return np.asarray(np.bincount(runs)[runs] * flags)


def missing_parts(
    prototype: Prototype,
    reliability: Floats,
    motion: Motion,
    instances: Sequence[Instance],
    residuals: Residuals,
    belongs: Bools,
) -> tuple[Motion, Ints]:
    """Tracks of where missing parts should be, and for each of their rows how many steps the track lasts."""
    steps, places = [np.empty(0, int)], [np.empty((0, prototype.dimensions))]
    for instance, predicted, time in zip(
        instances, residuals.predicted, residuals.predicted_time, strict=True
    ):
        placement = instance.placement
        lacking = (
            placement.expected & ~(placement.matched & belongs[placement.row]) & (reliability >= _RELIABLE)
        )
        nearest = np.abs(instance.steps[:, None] - time).argmin(axis=1)
        part, at = np.nonzero(lacking[:, nearest])
        steps.append(instance.steps[at])
        places.append(predicted[part, nearest[at]])
    step, place = np.concatenate(steps), np.concatenate(places)
    order = np.argsort(step, kind="stable")
    step, place = step[order], place[order]
    track = _link(step, place / prototype.reach)
    order = np.argsort(track, kind="stable")
    return Motion(track[order], step[order], place[order], motion.recorded), np.bincount(track)[track[order]]


def _link(step: Ints, place: Floats) -> Ints:
    """Number the points, sorted by step, so that each continues the nearest track that has just been seen.

    A juggler's missing ball is another trajectory of the prototype in each cycle, so only place can link them.
    """
    track, count = np.full(len(step), -1), 0
    ends: list[int] = []
    for rows in np.split(np.arange(len(step)), np.flatnonzero(np.diff(step)) + 1) if len(step) else []:
        ends = [end for end in ends if step[rows[0]] - step[end] <= _LINK_STEPS]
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
