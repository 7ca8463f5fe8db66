"""Learn a prototype, and what varies normally around it, from the examples' trajectories."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, share
from bipoco.prototypes.input.motion import STEPS_PER_CYCLE, PointMotion
from bipoco.prototypes.input.recording import MotionRecording
from bipoco.prototypes.learning.examples import examples_on_grid
from bipoco.prototypes.learning.options import MIN_INSTANCES, Options, other_motion, too_little
from bipoco.prototypes.learning.refinement import ANY_STYLE, refine
from bipoco.prototypes.learning.selection import first_prototype
from bipoco.prototypes.model.calibration import ResidualThresholds
from bipoco.prototypes.model.evidence import TrajectoryEvidence, gather_evidence
from bipoco.prototypes.model.residuals import ResidualModel, Residuals, measure_residuals
from bipoco.prototypes.model.trajectory_model import Origin, TrajectoryModel
from bipoco.prototypes.registration.prototype import Prototype
from bipoco.prototypes.registration.reconstruction import SEAM_STEPS, Bounds, Instance, reconstruct

_DROPOUT_S = 0.6
_VIDEO_DROPOUT_S = 0.8
_MIN_EXPLAINED = 0.4
_MAX_DISAGREEMENT = 0.5
_BOUND_MARGIN = 1.5
_REFINING_SHARE = 0.6
_REFINEMENTS = 2
_SAME_TEMPO = 0.02


def learn_from_trajectories(
    examples: Sequence[MotionRecording], options: Options, on_progress: ProgressCallback
) -> TrajectoryModel:
    prototype, grid, cyclic = first_prototype(examples, options)
    motions = examples_on_grid(examples, grid, share(on_progress, 0, 0))
    for round_number in range(_REFINEMENTS):
        started = round_number * _REFINING_SHARE / _REFINEMENTS
        prototype, rate = refine(prototype, motions, cyclic, share(on_progress, started, 0))
        if abs(rate - 1) > _SAME_TEMPO:
            grid = replace(grid, step_s=grid.step_s * rate)
            motions = examples_on_grid(examples, grid, share(on_progress, started, 0))

    each = (1 - _REFINING_SHARE) / len(motions)
    found = [
        reconstruct(prototype, motion, Bounds(), share(on_progress, _REFINING_SHARE + number * each, each))
        for number, motion in enumerate(motions)
    ]
    whole = _whole_instances(prototype, examples, motions, found, cyclic)
    styles = [
        np.median(measure_residuals(prototype, instances, ANY_STYLE).style, axis=0) for instances in found
    ]
    style_bounds = np.minimum(options.log_tolerance + _BOUND_MARGIN * np.max(styles, axis=0), ANY_STYLE)
    residuals = [measure_residuals(prototype, instances, style_bounds) for instances in found]

    _check_agreement(prototype, residuals)

    first = examples[0]
    max_dropout_s = options.dropout_s(
        _VIDEO_DROPOUT_S if first.video else _DROPOUT_S, prototype.stride * grid.step_s
    )
    # Resampling shortens a track by a step or so at each end, which makes every gap look longer.
    dropout_steps = max_dropout_s / grid.step_s + 2
    pause_steps = 2 * SEAM_STEPS + (0 if cyclic else options.tolerance * prototype.steps)
    held_out = list(_held_out_evidence(prototype, motions, found, residuals))
    thresholds = ResidualThresholds.fit(held_out, dropout_steps, pause_steps)
    origin = Origin(len(examples), len(whole), cyclic, first.video is not None, first.picture_size)
    return TrajectoryModel(
        prototype, grid, _bounds(whole), style_bounds, _fit(prototype, residuals), thresholds, origin
    )


def _whole_instances(
    prototype: Prototype,
    examples: Sequence[MotionRecording],
    motions: Sequence[PointMotion],
    found: Sequence[list[Instance]],
    cyclic: bool,
) -> list[Instance]:
    """Raises unless every example shows the motion, and together they show it often enough."""
    for example, motion, instances in zip(examples, motions, found, strict=True):
        explained = sum(len(instance.steps) for instance in instances if instance.valid)
        if explained < _MIN_EXPLAINED * min(
            motion.recorded.sum(), MIN_INSTANCES * prototype.steps if cyclic else prototype.steps
        ):
            raise other_motion(example)
    least = prototype.present.sum() / 2
    whole = [
        one for instances in found for one in instances if one.valid and one.placement.expected.sum() > least
    ]
    # Placements that hang over an example's ends count as whole, so the time must be there too.
    cycles = sum(motion.recorded.sum() for motion in motions) / STEPS_PER_CYCLE
    if (count := min(len(whole), int(cycles + 0.2)) if cyclic else len(whole)) < MIN_INSTANCES:
        raise too_little(count, cyclic)
    return whole


def _check_agreement(prototype: Prototype, residuals: Sequence[Residuals]) -> None:
    """Registration can lay any slow drift over any other, but can't make their velocities agree."""
    values = np.concatenate([part.values[part.matched] for part in residuals])
    error = np.linalg.norm(values[:, prototype.dimensions : -1], axis=1)
    speed = np.linalg.norm(prototype.velocity[prototype.present], axis=1)
    if error.mean() > _MAX_DISAGREEMENT * speed.mean():
        raise InputError(
            "The examples don't show the same repeated motion: their points move too differently."
        )


def _bounds(instances: Sequence[Instance]) -> Bounds:
    """With room for another performer, whom the examples may not show."""
    widest = Bounds()
    seen = [(one.placement.misfit, one.placement.deformation) for one in instances]
    misfit, deformation = _BOUND_MARGIN * np.quantile(seen, 0.95, axis=0)
    return Bounds(min(float(misfit) + 0.1, widest.misfit), min(float(deformation) + 0.3, widest.deformation))


def _fit(prototype: Prototype, parts: Sequence[Residuals]) -> ResidualModel:
    columns = zip(*((part.values, part.matched, part.expected) for part in parts), strict=True)
    return ResidualModel.fit(prototype, *map(np.concatenate, columns))


def _held_out_evidence(
    prototype: Prototype,
    motions: Sequence[PointMotion],
    found: Sequence[list[Instance]],
    residuals: Sequence[Residuals],
) -> Iterator[TrajectoryEvidence]:
    """Each example under a model of the others; a lone example under a model of each of its halves."""
    if len(motions) > 1:
        for number, example in enumerate(zip(motions, found, residuals, strict=True)):
            others = [*residuals[:number], *residuals[number + 1 :]]
            yield gather_evidence(prototype, _fit(prototype, others), *example)
        return
    only = residuals[0]
    for half in np.array_split(np.arange(len(found[0])), 2):
        model = ResidualModel.fit(prototype, only.values[half], only.matched[half], only.expected[half])
        yield gather_evidence(prototype, model, motions[0], found[0], only)
