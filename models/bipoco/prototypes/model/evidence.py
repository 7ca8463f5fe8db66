"""Three kinds of evidence for each point: it deviates, it has no place in the motion, or it is missing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from bipoco.arrays import Bools, Floats, Ints
from bipoco.prototypes.input.motion import STEPS_PER_CYCLE, PointMotion, StepIndex, group_means
from bipoco.prototypes.model.missing import missing_parts, run_lengths
from bipoco.prototypes.model.residuals import ResidualModel, Residuals
from bipoco.prototypes.registration.prototype import UNMATCHED, Prototype
from bipoco.prototypes.registration.reconstruction import Instance

FARTHEST_STRAY = 3.0

_SMOOTHING_STEPS = 4.0
_PLAIN_MATCH = 2.5
_MATCHED_SHARE = 0.3
_INSIDE_SHARE = 0.85
_INSIDE_DISTANCE = 1.2


@dataclass(frozen=True)
class TrajectoryEvidence:
    """About one recording's N rows of motion and its steps.

    belongs: (N,), False for background
    deviation: (N,), in standard deviations, smoothed along the track
    stray: (N,), distance of an unmatched point from the placed prototype, smoothed likewise
    predicted: (N, D), NaN where unmatched
    unexplained_for: (steps,), length of the stretch without any placement that the step lies in, or 0
    absent_for: (steps,), the same for stretches in which not one point matches
    missing: where the prototype has a point and the recording has none
    missing_for: for each row of `missing`, the steps that its part stays away
    """

    motion: PointMotion
    belongs: Bools
    deviation: Floats
    stray: Floats
    predicted: Floats
    unexplained_for: Ints
    absent_for: Ints
    missing: PointMotion
    missing_for: Ints


def gather_evidence(
    prototype: Prototype,
    model: ResidualModel,
    motion: PointMotion,
    instances: Sequence[Instance],
    residuals: Residuals,
) -> TrajectoryEvidence:
    deviation, weight, predicted = _deviations(prototype, model, motion, instances, residuals)
    belongs = _belonging(prototype, motion, instances, residuals, weight > 0)
    belongs |= (weight > 0) & (deviation < _PLAIN_MATCH)
    matched = belongs & (weight > 0)
    explained = np.zeros(motion.steps, bool)
    for instance in instances:
        explained[instance.steps] = True

    stray = np.zeros(len(motion))
    rows = np.flatnonzero(belongs & ~matched & explained[motion.step])
    stray[rows] = _stray_distances(prototype, motion, rows, instances, residuals)
    absent = np.bincount(motion.step[matched], minlength=motion.steps) == 0
    return TrajectoryEvidence(
        motion,
        belongs,
        _along_tracks(motion, deviation, matched),
        _along_tracks(motion, stray, belongs),
        predicted,
        run_lengths(~explained & motion.recorded),
        run_lengths(absent & motion.recorded),
        *missing_parts(prototype, model, motion, instances, residuals, belongs),
    )


def _deviations(
    prototype: Prototype,
    model: ResidualModel,
    motion: PointMotion,
    instances: Sequence[Instance],
    residuals: Residuals,
) -> tuple[Floats, Floats, Floats]:
    """Each row's deviation, weight and prediction, from the prototype points that matched it."""
    total, weight = np.zeros((2, len(motion)))
    predicted = np.full(motion.position.shape, np.nan)
    # Placements overlap, and each knows least about its own ends.
    trust = np.minimum(prototype.steps / 2 - np.abs(prototype.offsets), 4) * np.ones(prototype.present.shape)
    for instance, values, expected_at in zip(instances, residuals.values, residuals.predicted, strict=True):
        row, deviation = instance.placement.row, model.deviation(values)
        part, step = np.nonzero(row != UNMATCHED)
        # A slow instance has more rows than the prototype has points; each point takes the rows it skips.
        skips = np.diff(row, axis=1, append=UNMATCHED)[part, step] == 2
        rows = np.concatenate([row[part, step], row[part, step][skips] + 1])
        part, step = np.concatenate([part, part[skips]]), np.concatenate([step, step[skips]])
        np.add.at(total, rows, (trust * deviation)[part, step])
        np.add.at(weight, rows, trust[part, step])
        predicted[rows] = expected_at[part, step]
    return total / np.maximum(weight, 1e-9), weight, predicted


def _belonging(
    prototype: Prototype,
    motion: PointMotion,
    instances: Sequence[Instance],
    residuals: Residuals,
    matched: Bools,
) -> Bools:
    """A track is part of the motion if it often matches, or if it stays where the motion takes place."""
    inside = np.zeros(len(motion), bool)
    for instance, predicted in zip(instances, residuals.predicted, strict=True):
        rows = motion.rows_between(instance.steps[0], instance.steps[-1])
        rows = rows[~matched[rows]]
        inside[rows] |= (
            KDTree(predicted[prototype.present]).query(motion.position[rows])[0] < _INSIDE_DISTANCE
        )
    track = np.unique(motion.track, return_inverse=True)[1]
    matches = np.bincount(track, matched)
    share_inside = group_means(track, (inside | matched).astype(float))
    often = matches >= np.minimum(_MATCHED_SHARE * np.bincount(track), 10 * STEPS_PER_CYCLE)
    stays = (share_inside >= _INSIDE_SHARE) & (np.bincount(track) >= STEPS_PER_CYCLE / 2)
    return np.asarray(often | stays)[track]


def _stray_distances(
    prototype: Prototype, motion: PointMotion, rows: Ints, instances: Sequence[Instance], residuals: Residuals
) -> Floats:
    if len(rows) == 0:
        return np.empty(0)
    steps, features = [], []
    for instance, predicted, time in zip(
        instances, residuals.predicted, residuals.predicted_time, strict=True
    ):
        nearest = np.abs(instance.steps[:, None] - time).argmin(axis=1)
        part, at = np.nonzero(prototype.present[:, nearest])
        velocity = instance.placement.pose.place_velocity(prototype.velocity[part, nearest[at]])
        steps.append(instance.steps[at])
        features.append(np.hstack([predicted[part, nearest[at]] / prototype.reach, velocity]))
    wanted = np.hstack([motion.position[rows] / prototype.reach, motion.velocity[rows]])
    distance, _ = StepIndex(np.concatenate(steps), np.concatenate(features)).nearest(
        motion.step[rows], wanted
    )
    # A stranger among the parts is out of place however close it comes; in a cloud, near ones are ordinary.
    distance = np.clip(distance, 0 if prototype.spacing else FARTHEST_STRAY / 2, FARTHEST_STRAY)
    return np.asarray(distance * np.minimum(2 * motion.speed[rows], 1))


def _along_tracks(motion: PointMotion, values: Floats, known: Bools) -> Floats:
    """Smooth along each track. A value with few known neighbours is damped, since it proves little."""
    if len(motion) == 0:
        return values
    apart = int(3 * _SMOOTHING_STEPS) + 1
    advance = np.where(np.diff(motion.track) == 0, np.minimum(np.diff(motion.step), apart), apart)
    place = np.concatenate([[0], np.cumsum(advance)])
    line = np.zeros((2, place[-1] + 1))
    line[:, place] = values * known, known
    total, support = gaussian_filter1d(line, _SMOOTHING_STEPS, axis=1, mode="constant", truncate=3)[:, place]
    return np.asarray(total / np.maximum(support, 0.75))
