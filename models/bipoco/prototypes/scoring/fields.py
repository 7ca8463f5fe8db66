"""Score a video's field against a pattern, and show the result on the parts that move."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco.prototypes.input.field import Field
from bipoco.prototypes.input.grid import check_cycle_count
from bipoco.prototypes.input.motion import PointMotion
from bipoco.prototypes.model.field_evidence import gather_field_evidence
from bipoco.prototypes.model.field_model import FieldModel
from bipoco.prototypes.model.missing import link_by_place
from bipoco.prototypes.registration.pacing import Performance, register_field
from bipoco.prototypes.registration.pattern import Pattern
from bipoco.prototypes.scoring.points import Findings, ScoredMotion

_LARGEST_SCALE = 4
_AROUND = 2
"""A part reaches this many lattice points from its middle."""

_LINK_STEPS = 3
_MISSING_SPEED = 0.15


def score_field(
    field: Field,
    model: FieldModel,
    time_scale: float,
    space_scale: float | None,
    on_progress: ProgressCallback,
) -> Findings:
    step_s, pattern = model.step_s * time_scale, model.pattern
    check_cycle_count(float(np.ptp(field.time_s)) / (model.cycle_s * time_scale))
    if space_scale:
        size = space_scale * model.cell_px / field.cell_px
        if not 1 / _LARGEST_SCALE <= size <= _LARGEST_SCALE:
            raise InputError(
                f"In a video, a space scale can make up for at most {_LARGEST_SCALE} times the size."
            )
        pattern = Pattern(pattern.shift * size, pattern.weight, pattern.pitch * size)
    performance = register_field(pattern, field.on_steps(step_s), model.limits.size, on_progress)
    evidence = gather_field_evidence(pattern, performance, model.window_steps, model.dropout_steps)
    error = model.limits.errors(evidence)
    overall = float(np.sqrt(np.mean(error[performance.known] ** 2))) if performance.known.any() else 0.0
    found = bool(evidence.performing.sum() >= pattern.steps / 2)
    points, part_px = _points(pattern, performance, error), _AROUND * pattern.pitch * field.cell_px
    return Findings(points, step_s, field.cell_px, overall, found, part_px=part_px)


def _points(pattern: Pattern, performance: Performance, error: Floats) -> ScoredMotion:
    """A point for each part of the pattern. In each step, the one that departs most has the step's error."""
    step, row, column = np.nonzero(pattern.parts[performance.phase] & performance.known[:, None, None])
    phase, height, width = performance.phase[step], *pattern.weight.shape
    down, across = np.indices((2 * _AROUND + 1,) * 2).reshape(2, -1) - _AROUND
    around = np.clip(row[:, None] + down, 0, height - 1), np.clip(column[:, None] + across, 0, width - 1)
    seen, wanted = performance.seen[step[:, None], *around], pattern.by_phase[phase[:, None], *around]
    usual = pattern.speed[phase[:, None], *around]
    speed, apart = np.linalg.norm(seen, axis=2), np.linalg.norm(seen - wanted, axis=2).sum(axis=1)

    def middle(weight: Floats) -> Floats:
        offset = (pattern.lattice[around] * weight[..., None]).sum(axis=1) / weight.sum(axis=1)[:, None]
        return np.asarray(performance.path.centre[step] + 0.5 + offset * performance.path.size[step, None])

    position, predicted = middle(speed**2 + (_MISSING_SPEED * usual) ** 2), middle(usual**2)
    missing = (error[step] > 1) & (speed.sum(axis=1) < _MISSING_SPEED * usual.sum(axis=1))
    worst = np.full(len(error), 1e-12)
    np.maximum.at(worst, step, apart)
    track = link_by_place(step, predicted / (_AROUND * pattern.pitch), _LINK_STEPS)
    order = np.argsort(track, kind="stable")
    motion = PointMotion(track, step, position, performance.known)[order]
    return ScoredMotion(
        motion, predicted[order], (error[step] * np.sqrt(apart / worst[step]))[order], 1.0 - missing[order]
    )
