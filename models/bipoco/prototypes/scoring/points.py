"""Carry scored points from the method's steps to the recording's frames."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.prototypes.input.motion import PointMotion
from bipoco.prototypes.input.recording import MotionRecording
from bipoco.prototypes.model.calibration import to_score
from bipoco.prototypes.scoring.view import Projection
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import FRAMES_PER_PIECE

_BOX_SHARE = 0.02
"""A point's box reaches at least this share of the picture's longer side around it."""


@dataclass(frozen=True)
class ScoredMotion:
    """For each row of `motion`. `seen` is 0 for a missing part."""

    motion: PointMotion
    predicted: Floats
    error: Floats
    seen: Floats


@dataclass(frozen=True)
class Findings:
    """The points' steps last `step_s`, and a length of 1 is `unit` in the recording.

    overall: the error of the whole recording
    unit_factor: how many times larger its numbers are than the examples', if that was taken for another unit
    part_px: how far what a point stands for reaches around it, if that is known
    """

    points: ScoredMotion
    step_s: float
    unit: float
    overall: float
    found: bool
    unit_factor: float | None = None
    part_px: float = 0.0


def in_frames(
    recording: MotionRecording, findings: Findings, project: Projection, size: tuple[int, int]
) -> Iterator[tuple[Ints, ScoredTracks]]:
    """The recording's frames, a piece at a time, with the points interpolated to them."""
    times_s, (first_s, last_s) = recording.frame_times_s, recording.times_s[[0, -1]]
    points = findings.points
    order, begins = points.motion.by_step
    for start in range(0, len(times_s), FRAMES_PER_PIECE):
        frames = np.arange(start, min(start + FRAMES_PER_PIECE, len(times_s)))
        time = (times_s[frames] - first_s) / findings.step_s
        step = np.clip(np.rint(time).astype(int), 0, points.motion.steps - 1)
        counts = (
            (begins[step + 1] - begins[step]) * (times_s[frames] >= first_s) * (times_s[frames] <= last_s)
        )
        row = order[np.arange(counts.sum()) + np.repeat(begins[step] - np.cumsum(counts) + counts, counts)]
        frame, ahead = np.repeat(frames, counts), np.repeat(time - step, counts)
        yield (
            frames,
            _tracks(
                findings,
                row,
                ahead,
                frame,
                times_s[frame],
                lambda place: project(place * findings.unit),
                size,
            ),
        )


def _tracks(
    findings: Findings,
    row: Ints,
    ahead: Floats,
    frame: Ints,
    time_s: Floats,
    project: Projection,
    size: tuple[int, int],
) -> ScoredTracks:
    """Each `row` moved `ahead` steps, at most half of one, along its track."""
    points, motion = findings.points, findings.points.motion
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
    observed, margin = project(position), max(findings.part_px, _BOX_SHARE * max(size))
    box = np.clip(np.hstack([observed - margin, observed + margin]), 0, np.tile(size, 2))
    if not findings.found:  # Then nothing says where a missing part should have been.
        box[points.seen[row] == 0] = np.nan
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
        box=box.astype(np.float32),
    )
