"""Score a recording against a model of either kind."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, ignore_progress, share
from bipoco.prototypes.input.recording import Input, MotionRecording, Source, load_recording
from bipoco.prototypes.model.calibration import to_score
from bipoco.prototypes.model.field_model import FieldModel
from bipoco.prototypes.model.learned import PrototypeModel
from bipoco.prototypes.model.trajectory_model import TrajectoryModel
from bipoco.prototypes.scoring.fields import score_field
from bipoco.prototypes.scoring.points import Findings, in_frames
from bipoco.prototypes.scoring.squeezed import in_learned_shape
from bipoco.prototypes.scoring.trajectories import score_trajectories
from bipoco.prototypes.scoring.view import view_of
from bipoco.results.frames import FrameScores
from bipoco.results.reasons import Reason
from bipoco.results.result import ModelInfo, Result
from bipoco.results.tracks_file import TracksWriter
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits

MODEL_NAME = "motion-prototype"

_WRITING_SHARE = 0.05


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
    if fps is not None and not isinstance(path, MotionRecording):
        path = replace(path, fps=fps) if isinstance(path, Source) else Source(path, fps=fps)
    if isinstance(model, TrajectoryModel) and model.origin.picture_size:
        path = in_learned_shape(path, model.origin.picture_size, limits)
    reading = 0.2 if isinstance(model, TrajectoryModel) and not model.origin.from_video else 0.75
    recording = load_recording(
        path, limits, share(on_progress, 0, reading), as_field=isinstance(model, FieldModel)
    )
    searching = share(on_progress, reading, 1 - reading - _WRITING_SHARE)
    if isinstance(model, FieldModel):
        if recording.field is None:
            raise InputError("This prototype was learned from video, and scores only video, without depth.")
        recording.check_covers(model.cycle_s * time_scale, model.cycle_s * time_scale)
        findings = score_field(recording.field, model, time_scale, space_scale, searching)
    else:
        assert isinstance(model, TrajectoryModel)
        findings = score_trajectories(recording, model, time_scale, space_scale, searching)
    return _result(
        recording, model, findings, tracks_path, share(on_progress, 1 - _WRITING_SHARE, _WRITING_SHARE)
    )


def _result(
    recording: MotionRecording,
    model: PrototypeModel,
    findings: Findings,
    tracks_path: Path | None,
    on_progress: ProgressCallback,
) -> Result:
    warnings = list(recording.warnings)
    if not findings.found:
        warnings.append(
            "The learned motion was not found. If the recording is only in other units, or faster or slower "
            "as a whole, give a space scale or a time scale."
        )
    elif findings.unit_factor:
        warnings.append(
            f"The numbers are {findings.unit_factor:g} times the examples', which was taken for another unit."
        )
    # The canvas is fitted around the motion itself, or around everything if none of that was recorded.
    points = findings.points
    scored = ~np.isnan(points.error)
    shown = points.motion.position[scored | ~(findings.found | points.seen[scored].any())]
    info, project = view_of(recording, shown * findings.unit)
    pieces = []
    with TracksWriter(tracks_path) if tracks_path else nullcontext() as writer:
        for frames, tracks in in_frames(recording, findings, project, (info.width, info.height)):
            rows, times_s = tracks.frame - frames[0], recording.frame_times_s[frames]
            pieces.append(FrameScores.from_people(times_s, rows, tracks.track_id, tracks.score, tracks.box))
            pieces[-1].raised["reason"] = Reason.DEPARTED
            if writer:
                writer.write(tracks)
            on_progress((frames[-1] + 1) / len(recording.frame_times_s))
    return Result(
        video=info,
        model=ModelInfo(MODEL_NAME, model.version, "cpu"),
        frames=FrameScores.concatenate(pieces),
        warnings=warnings,
        gaps=recording.gaps,
        recording_score=float(to_score(np.array(findings.overall))),
    )
