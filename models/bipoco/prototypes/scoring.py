"""Score a recording against a prototype."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.prototypes.anomalies import gather_evidence
from bipoco.prototypes.calibration import PointErrors, to_score
from bipoco.prototypes.grid import Grid, on_steps
from bipoco.prototypes.learning import share
from bipoco.prototypes.model import PrototypeModel
from bipoco.prototypes.motion import Motion, typical_speed
from bipoco.prototypes.reconstruction import Instance, reconstruct
from bipoco.prototypes.recording import Input, Recording, Source, load_recording
from bipoco.prototypes.residuals import measure_residuals
from bipoco.prototypes.view import Projection, view_of
from bipoco.results.frames import FrameScores
from bipoco.results.result import ModelInfo, Result
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import FRAMES_PER_PIECE, TracksWriter
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits

MODEL_NAME = "motion-prototype"

_METRIC_FACTORS = np.array([1e-3, 1e-2, 1e2, 1e3])
"""Between metres and centimetres or millimetres. A tenth is not among them: that may be a failing machine."""

_NOT_FOUND = 3.0
_SEARCH_SHARE = 0.9


@dataclass(frozen=True)
class _ScoredMotion:
    """Rows of `motion`, in the recording's units. `seen` is 0 for a missing part."""

    motion: Motion
    predicted: Floats
    error: Floats
    seen: Floats


def score_recording(
    path: Input,
    model: PrototypeModel,
    *,
    fps: float | None = None,
    time_scale: float = 1.0,
    space_scale: float | None = None,
    limits: VideoLimits = DEFAULT_LIMITS,
    tracks_path: Path | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> Result:
    """Score a video, CSV or Qualisys TSV file, or a stretch of one; frames outside the stretch have no score.

    `time_scale` 1.5 makes up for a run that takes 1.5 times as long as the examples, and `space_scale` 10
    for numbers ten times as large as theirs. `tracks_path` receives the scored points.
    """
    if not all(1e-9 < scale < 1e9 for scale in (time_scale, 1 if space_scale is None else space_scale)):
        raise InputError("A time or space scale must be a positive number.")
    if fps is not None and not isinstance(path, Recording):
        path = replace(path, fps=fps) if isinstance(path, Source) else Source(path, fps=fps)
    reading = 0.7 if model.origin.from_video else 0.2
    recording = load_recording(path, limits, share(on_progress, 0, reading))
    warnings = list(recording.warnings)
    grid, motion = _on_grid(recording, model, time_scale, space_scale, warnings)

    searching = (1 - reading) * _SEARCH_SHARE
    instances = reconstruct(model.prototype, motion, model.bounds, share(on_progress, reading, searching))
    if not any(instance.valid for instance in instances):
        warnings.append(
            "The learned motion was not found. If the recording is only in other units, or faster or slower "
            "as a whole, give a space scale or a time scale."
        )
    points, overall = _score_points(model, motion, instances, _middle(recording) / grid.unit)
    points = replace(points, motion=points.motion.scaled(grid.unit), predicted=points.predicted * grid.unit)

    shown = points.motion.position[~np.isnan(points.error)] if instances else recording.trajectories.position
    info, project = view_of(recording, shown if len(shown) else points.motion.position)
    packed = []
    with TracksWriter(tracks_path) if tracks_path else nullcontext() as writer:
        for frames, tracks in _in_frames(recording, grid, points, project):
            rows = tracks.frame - frames[0]
            times_s = recording.frame_times_s[frames]
            packed.append(FrameScores.from_people(times_s, rows, tracks.track_id, tracks.score).to_bytes())
            if writer:
                writer.write(tracks)
            share(on_progress, reading + searching, 1 - reading - searching)((frames[-1] + 1) / info.frames)
    return Result(
        video=info,
        model=ModelInfo(MODEL_NAME, model.version, "cpu"),
        frames=FrameScores.from_bytes(b"".join(packed)),
        warnings=warnings,
        gaps=recording.gaps,
        recording_score=float(to_score(np.array(overall))),
    )


def _on_grid(
    recording: Recording,
    model: PrototypeModel,
    time_scale: float,
    space_scale: float | None,
    warnings: list[str],
) -> tuple[Grid, Motion]:
    if (dimensions := recording.trajectories.dimensions) != model.prototype.dimensions:
        hint = " Give depth frames and camera intrinsics." if recording.video and dimensions == 2 else ""
        raise InputError(
            f"The recording is {dimensions}D and the prototype {model.prototype.dimensions}D.{hint}"
        )
    step_s = model.grid.step_s * time_scale
    if recording.duration_s < (least_s := model.prototype.stride * step_s / 2):
        raise InputError(
            f"Too short: the recording lasts {recording.duration_s:.3g} s, and half of the motion takes {least_s:.3g} s."
        )
    if recording.trajectories.interval_s > 5 * step_s:
        raise InputError(
            f"The recording has a position only every {recording.trajectories.interval_s:.3g} s; this motion needs "
            f"one every {5 * step_s:.3g} s or more often. Check that its times are in seconds."
        )
    motion = on_steps(recording, step_s)
    if space_scale is None and recording.picture_size and model.origin.picture_size:
        space_scale = recording.picture_size / model.origin.picture_size
    elif space_scale is None and (speed := typical_speed(motion.speed)):
        space_scale = next(
            iter(_METRIC_FACTORS[np.abs(np.log10(speed / model.grid.unit / _METRIC_FACTORS)) < 0.3]), None
        )
        if space_scale:
            warnings.append(
                f"The numbers are {space_scale:g} times the examples', which was taken for another unit."
            )
    grid = replace(model.grid, step_s=step_s, unit=model.grid.unit * (space_scale or 1))
    return grid, grid.condense(motion)


def _middle(recording: Recording) -> Floats:
    position = recording.trajectories.position
    if len(position) or not recording.video:
        return np.asarray(np.median(position, axis=0)) if len(position) else np.zeros(position.shape[1])
    return np.array(
        [0, 0, 1.0] if recording.intrinsics else [recording.video.width / 2, recording.video.height / 2]
    )


def _score_points(
    model: PrototypeModel, motion: Motion, instances: list[Instance], middle: Floats
) -> tuple[_ScoredMotion, float]:
    """The recorded and the missing points with their errors, and the error of the whole."""
    if instances:
        residuals = measure_residuals(model.prototype, instances, model.style_bounds)
        evidence = gather_evidence(model.prototype, model.residuals, motion, instances, residuals)
        poses = [instance.placement.pose for instance in instances]
        latest = np.searchsorted([pose.step for pose in poses], np.arange(motion.steps)) - 1
        centres = np.array([pose.translation for pose in poses])[np.maximum(latest, 0)]
        errors, predicted = model.thresholds.errors(evidence, centres), evidence.predicted
    else:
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
    points = _ScoredMotion(
        together,
        np.concatenate([predicted, missing.position]),
        np.concatenate([errors.recorded, errors.of_missing]),
        np.repeat([1.0, 0.0], [len(motion), len(missing)]),
    )
    return points, errors.overall / model.thresholds.recording


def _in_frames(
    recording: Recording, grid: Grid, points: _ScoredMotion, project: Projection
) -> Iterator[tuple[Ints, ScoredTracks]]:
    """The recording's frames, a piece at a time, with the points interpolated to them."""
    motion, times_s, (first_s, last_s) = points.motion, recording.frame_times_s, recording.times_s[[0, -1]]
    order, begins = motion.by_step
    later, earlier = np.append(motion.continues, False), np.insert(motion.continues, 0, False)
    for start in range(0, len(times_s), FRAMES_PER_PIECE):
        frames = np.arange(start, min(start + FRAMES_PER_PIECE, len(times_s)))
        time = (times_s[frames] - first_s) / grid.step_s
        step = np.clip(np.rint(time).astype(int), 0, motion.steps - 1)
        counts = (
            np.diff(begins[[step, step + 1]], axis=0)[0]
            * (times_s[frames] >= first_s)
            * (times_s[frames] <= last_s)
        )
        row = order[np.arange(counts.sum()) + np.repeat(begins[step] - np.cumsum(counts) + counts, counts)]
        ahead = np.repeat(time - step, counts)
        other = np.where(ahead > 0, row + later[row], row - earlier[row])
        blend = np.abs(ahead)
        observed, predicted = (
            project(place[row] + (place[other] - place[row]) * blend[:, None]).astype(np.float32)[:, None]
            for place in (motion.position, points.predicted)
        )
        error = points.error[row] + (points.error[other] - points.error[row]) * blend
        size = np.linalg.norm(
            project(motion.position[row] + grid.unit) - project(motion.position[row]), axis=1
        )
        yield (
            frames,
            ScoredTracks(
                frame=np.repeat(frames, counts).astype(np.int32),
                track_id=motion.track[row].astype(np.int32),
                time_s=np.repeat(times_s[frames], counts),
                observed=observed,
                confidence=points.seen[row, None].astype(np.float32),
                predicted=predicted,
                joint_error=np.linalg.norm(
                    points.predicted[row] - motion.position[row], axis=1, keepdims=True
                ).astype(np.float32)
                / grid.unit,
                height_px=size.astype(np.float32),
                raw_error=error.astype(np.float32),
                score=to_score(error).astype(np.float32),
            ),
        )
