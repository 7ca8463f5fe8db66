"""Give every point its error, and carry the points from the method's steps to the recording's frames."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.prototypes.input.grid import Grid
from bipoco.prototypes.input.motion import Motion
from bipoco.prototypes.input.recording import Recording
from bipoco.prototypes.model.calibration import PointErrors, to_score
from bipoco.prototypes.model.evidence import gather_evidence
from bipoco.prototypes.model.learned import PrototypeModel
from bipoco.prototypes.model.residuals import measure_residuals
from bipoco.prototypes.registration.reconstruction import Instance
from bipoco.prototypes.scoring.view import Projection
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import FRAMES_PER_PIECE

_NOT_FOUND = 3.0
_BOX_SHARE = 0.02
"""A point's box reaches this share of the picture's longer side around it."""


@dataclass(frozen=True)
class ScoredMotion:
    """For each row of `motion`. `seen` is 0 for a missing part."""

    motion: Motion
    predicted: Floats
    error: Floats
    seen: Floats


def score_points(
    model: PrototypeModel, motion: Motion, instances: list[Instance], middle: Floats
) -> tuple[ScoredMotion, float]:
    """The recorded and the missing points with their errors, and the error of the whole, style included."""
    if instances:
        residuals = measure_residuals(model.prototype, instances, model.style_bounds)
        evidence = gather_evidence(model.prototype, model.residuals, motion, instances, residuals)
        poses = [instance.placement.pose for instance in instances]
        latest = np.searchsorted([pose.step for pose in poses], np.arange(motion.steps)) - 1
        centres = np.array([pose.translation for pose in poses])[np.maximum(latest, 0)]
        errors, predicted = model.thresholds.errors(evidence, centres), evidence.predicted
        style = float(np.max(np.median(residuals.style, axis=0) / model.style_bounds))
    else:
        style = 0.0
        steps = np.flatnonzero(motion.recorded)
        everything = Motion(np.zeros_like(steps), steps, np.tile(middle, (len(steps), 1)), motion.recorded)
        errors = PointErrors(
            np.full(len(motion), np.nan), everything, np.full(len(steps), _NOT_FOUND), _NOT_FOUND
        )
        predicted = np.full(motion.position.shape, np.nan)
    missing = errors.missing
    numbers = motion.track.max(initial=0) + 1 + np.unique(missing.track, return_inverse=True)[1]
    together = Motion(
        np.concatenate([motion.track, numbers]),
        np.concatenate([motion.step, missing.step]),
        np.concatenate([motion.position, missing.position]),
        motion.recorded,
    )
    points = ScoredMotion(
        together,
        np.concatenate([predicted, missing.position]),
        np.concatenate([errors.recorded, errors.of_missing]),
        np.repeat([1.0, 0.0], [len(motion), len(missing)]),
    )
    return points, max(errors.overall / model.thresholds.recording, style)


def in_frames(
    recording: Recording, grid: Grid, points: ScoredMotion, project: Projection, size: tuple[int, int]
) -> Iterator[tuple[Ints, ScoredTracks]]:
    """The recording's frames, a piece at a time, with the points interpolated to them."""
    times_s, (first_s, last_s) = recording.frame_times_s, recording.times_s[[0, -1]]
    order, begins = points.motion.by_step
    for start in range(0, len(times_s), FRAMES_PER_PIECE):
        frames = np.arange(start, min(start + FRAMES_PER_PIECE, len(times_s)))
        time = (times_s[frames] - first_s) / grid.step_s
        step = np.clip(np.rint(time).astype(int), 0, points.motion.steps - 1)
        counts = (
            (begins[step + 1] - begins[step]) * (times_s[frames] >= first_s) * (times_s[frames] <= last_s)
        )
        row = order[np.arange(counts.sum()) + np.repeat(begins[step] - np.cumsum(counts) + counts, counts)]
        frame, ahead = np.repeat(frames, counts), np.repeat(time - step, counts)
        yield (
            frames,
            _tracks(
                points, row, ahead, frame, times_s[frame], lambda place: project(place * grid.unit), size
            ),
        )


def _tracks(
    points: ScoredMotion,
    row: Ints,
    ahead: Floats,
    frame: Ints,
    time_s: Floats,
    project: Projection,
    size: tuple[int, int],
) -> ScoredTracks:
    """Each `row` moved `ahead` steps, at most half of one, along its track."""
    motion = points.motion
    link = np.where(ahead > 0, row, row - 1)
    linked = (link >= 0) & (link < len(motion.continues))
    linked[linked] = motion.continues[link[linked]]
    other, blend = row + np.where(ahead > 0, 1, -1) * linked, np.abs(ahead)
    position, predicted = (
        place[row] + (place[other] - place[row]) * blend[:, None]
        for place in (motion.position, points.predicted)
    )
    error = points.error[row] + np.nan_to_num(points.error[other] - points.error[row]) * blend
    axes = np.eye(position.shape[1])
    unit_px = np.max(
        [np.linalg.norm(project(position + axis) - project(position), axis=1) for axis in axes], 0
    )
    observed, margin = project(position), _BOX_SHARE * max(size)
    return ScoredTracks(
        frame=frame.astype(np.int32),
        track_id=motion.track[row].astype(np.int32),
        time_s=time_s,
        observed=observed.astype(np.float32)[:, None],
        confidence=points.seen[row, None].astype(np.float32),
        predicted=project(predicted).astype(np.float32)[:, None],
        joint_error=np.linalg.norm(predicted - position, axis=1).astype(np.float32)[:, None],
        height_px=unit_px.astype(np.float32),
        raw_error=error.astype(np.float32),
        score=to_score(error).astype(np.float32),
        box=np.clip(np.hstack([observed - margin, observed + margin]), 0, np.tile(size, 2)).astype(
            np.float32
        ),
    )
