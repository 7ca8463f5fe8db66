"""Score a recording against a prototype."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, ignore_progress, share
from bipoco.prototypes.input.grid import Grid, on_steps
from bipoco.prototypes.input.motion import Motion, typical_speed
from bipoco.prototypes.input.recording import Input, Recording, Source, load_recording
from bipoco.prototypes.model.calibration import to_score
from bipoco.prototypes.model.learned import PrototypeModel
from bipoco.prototypes.registration.reconstruction import reconstruct
from bipoco.prototypes.scoring.points import in_frames, score_points
from bipoco.prototypes.scoring.view import view_of
from bipoco.results.frames import FrameScores
from bipoco.results.result import ModelInfo, Result
from bipoco.results.tracks_file import TracksWriter
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits

MODEL_NAME = "motion-prototype"

_METRIC_FACTORS = (1e-3, 1e-2, 1e2, 1e3)
"""Between metres and centimetres or millimetres. A tenth is not among them: that may be a failing machine."""

_SEARCH_SHARE = 0.9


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
    grid, motion, unit_factor = _on_grid(recording, model, time_scale, space_scale)

    searching = (1 - reading) * _SEARCH_SHARE
    instances = reconstruct(model.prototype, motion, model.bounds, share(on_progress, reading, searching))
    warnings = list(recording.warnings)
    if not any(instance.valid for instance in instances):
        warnings.append(
            "The learned motion was not found. If the recording is only in other units, or faster or slower "
            "as a whole, give a space scale or a time scale."
        )
    elif unit_factor:
        warnings.append(
            f"The numbers are {unit_factor:g} times the examples', which was taken for another unit."
        )
    points, overall = score_points(model, motion, instances, _middle(recording) / grid.unit)

    # The canvas is fitted around the motion itself, or around everything if that was not found.
    shown = points.motion.position[~np.isnan(points.error) | (not instances)]
    info, project = view_of(recording, shown * grid.unit)
    pieces = []
    with TracksWriter(tracks_path) if tracks_path else nullcontext() as writer:
        for frames, tracks in in_frames(recording, grid, points, project, (info.width, info.height)):
            rows = tracks.frame - frames[0]
            times_s = recording.frame_times_s[frames]
            pieces.append(FrameScores.from_people(times_s, rows, tracks.track_id, tracks.score, tracks.box))
            if writer:
                writer.write(tracks)
            share(on_progress, reading + searching, 1 - reading - searching)((frames[-1] + 1) / info.frames)
    return Result(
        video=info,
        model=ModelInfo(MODEL_NAME, model.version, "cpu"),
        frames=FrameScores.concatenate(pieces),
        warnings=warnings,
        gaps=recording.gaps,
        recording_score=float(to_score(np.array(overall))),
    )


def _on_grid(
    recording: Recording,
    model: PrototypeModel,
    time_scale: float,
    space_scale: float | None,
) -> tuple[Grid, Motion, float | None]:
    """The grid for this recording, its motion, and the factor between units if one was inferred."""
    if (dimensions := recording.trajectories.dimensions) != model.prototype.dimensions:
        hint = " Give depth frames and camera intrinsics." if recording.video and dimensions == 2 else ""
        raise InputError(
            f"The recording is {dimensions}D and the prototype {model.prototype.dimensions}D.{hint}"
        )
    step_s = model.grid.step_s * time_scale
    if recording.duration_s < (least_s := model.prototype.stride * step_s / 2):
        raise InputError(
            f"Too short: the recording lasts {recording.duration_s:.3g} s, "
            f"and half of the motion takes {least_s:.3g} s."
        )
    if recording.trajectories.interval_s > 5 * step_s:
        raise InputError(
            f"The recording has a position only every {recording.trajectories.interval_s:.3g} s; this motion "
            f"needs one every {5 * step_s:.3g} s. Check that its times are in seconds."
        )
    motion = on_steps(recording, step_s)
    unit_factor = None
    if space_scale is None and recording.picture_size and model.origin.picture_size:
        space_scale = recording.picture_size / model.origin.picture_size
    elif space_scale is None:
        ratio = typical_speed(motion.speed) / model.grid.unit
        space_scale = unit_factor = next(
            (factor for factor in _METRIC_FACTORS if 0.5 < ratio / factor < 2), None
        )
    grid = replace(model.grid, step_s=step_s, unit=model.grid.unit * (space_scale or 1))
    return grid, grid.condense(motion), unit_factor


def _middle(recording: Recording) -> Floats:
    position = recording.trajectories.position
    if len(position) or not recording.video:
        return np.asarray(np.median(position, axis=0)) if len(position) else np.zeros(position.shape[1])
    return np.array(
        [0, 0, 1.0] if recording.intrinsics else [recording.video.width / 2, recording.video.height / 2]
    )
