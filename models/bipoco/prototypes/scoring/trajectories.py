"""Give each point of a recording's trajectories its error."""

from dataclasses import replace

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco.prototypes.input.grid import StepGrid, on_steps
from bipoco.prototypes.input.motion import STEPS_PER_CYCLE, PointMotion, typical_speed
from bipoco.prototypes.input.recording import MotionRecording
from bipoco.prototypes.model.calibration import PointErrors
from bipoco.prototypes.model.evidence import gather_evidence
from bipoco.prototypes.model.residuals import measure_residuals
from bipoco.prototypes.model.trajectory_model import TrajectoryModel
from bipoco.prototypes.registration.reconstruction import Instance, reconstruct
from bipoco.prototypes.scoring.points import Findings, ScoredMotion

_NOT_FOUND = 3.0
_METRIC_FACTORS = (1e-3, 1e-2, 1e2, 1e3)
"""Between metres and centimetres or millimetres. A tenth is not among them: that may be a failing machine."""


def score_trajectories(
    recording: MotionRecording,
    model: TrajectoryModel,
    time_scale: float,
    space_scale: float | None,
    on_progress: ProgressCallback,
) -> Findings:
    grid, motion, unit_factor = _on_grid(recording, model, time_scale, space_scale)
    instances = reconstruct(model.prototype, motion, model.bounds, on_progress)
    points, overall = _score_points(model, motion, instances, _middle(recording) / grid.unit)
    found = any(instance.valid for instance in instances)
    return Findings(points, grid.step_s, grid.unit, overall, found, unit_factor)


def _on_grid(
    recording: MotionRecording,
    model: TrajectoryModel,
    time_scale: float,
    space_scale: float | None,
) -> tuple[StepGrid, PointMotion, float | None]:
    """The grid for this recording, its motion, and the factor between units if one was inferred."""
    if (dimensions := recording.trajectories.dimensions) != model.prototype.dimensions:
        hint = " Give depth frames and camera intrinsics." if recording.video and dimensions == 2 else ""
        raise InputError(
            f"The recording is {dimensions}D and the prototype {model.prototype.dimensions}D.{hint}"
        )
    step_s = model.grid.step_s * time_scale
    recording.check_covers(model.prototype.stride * step_s, STEPS_PER_CYCLE * step_s)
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


def _score_points(
    model: TrajectoryModel, motion: PointMotion, instances: list[Instance], middle: Floats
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
        everything = PointMotion(
            np.zeros_like(steps), steps, np.tile(middle, (len(steps), 1)), motion.recorded
        )
        errors = PointErrors(
            np.full(len(motion), np.nan), everything, np.full(len(steps), _NOT_FOUND), _NOT_FOUND
        )
        predicted = np.full(motion.position.shape, np.nan)
    missing = errors.missing
    numbers = motion.track.max(initial=0) + 1 + np.unique(missing.track, return_inverse=True)[1]
    together = PointMotion(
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


def _middle(recording: MotionRecording) -> Floats:
    position = recording.trajectories.position
    if len(position) or not recording.video:
        return np.asarray(np.median(position, axis=0)) if len(position) else np.zeros(position.shape[1])
    return np.array(
        [0, 0, 1.0] if recording.intrinsics else [recording.video.width / 2, recording.video.height / 2]
    )
