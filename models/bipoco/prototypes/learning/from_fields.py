"""Learn a pattern, and how far a performance may depart from it, from videos' fields of velocity."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, share
from bipoco.prototypes.input.field import Field
from bipoco.prototypes.input.recording import MotionRecording
from bipoco.prototypes.learning.field_cycle import find_field_cycle_s
from bipoco.prototypes.learning.options import MIN_INSTANCES, Options, other_motion, too_little
from bipoco.prototypes.learning.pattern import first_pattern, mean_pattern
from bipoco.prototypes.model.field_evidence import FieldEvidence, gather_field_evidence
from bipoco.prototypes.model.field_model import FieldLimits, FieldModel
from bipoco.prototypes.registration.pacing import register_field
from bipoco.prototypes.registration.pattern import Pattern

_STEPS = (8, 24)
_REFINEMENTS = 3
_DECIMALS = 5
_DROPOUT_S = 0.6
_WINDOW_S = 0.9
_WINDOW_CYCLES = (0.3, 3)
_MIN_PERFORMING = 0.5

_MARGIN = 1.3
_QUANTILE = 0.95
_STYLE_MARGIN = 1.5
# The least limits leave room for another take, which one example can't show. The most keep half speed,
# half the reach and a missing half from ever passing as normal.
_HASTE = np.log([1.42, 1.6])
_EFFORT = np.log([1.8, 2.0])
_SHAPE = (0.38, 0.7)
_TEMPO_ERROR = 0.04
_REACH_ERROR = 0.27
_WIDEST_STYLE = np.log(1.75)


def learn_from_fields(
    examples: Sequence[MotionRecording], options: Options, on_progress: ProgressCallback
) -> FieldModel | None:
    """None if nothing repeats within the examples."""
    fields = [example.field for example in examples if example.field]
    if (first := _first_pattern(fields, options)) is None:
        return None
    pattern, step_s = first
    window = round(np.clip(_WINDOW_S / step_s, *np.multiply(_WINDOW_CYCLES, pattern.steps)))
    dropout_s = options.dropout_s(_DROPOUT_S, pattern.steps * step_s)
    each = 1 / (_REFINEMENTS + 1) / len(fields)
    for round_number in range(_REFINEMENTS + 1):
        # One example sets the size; only others may be nearer or further.
        size_bound = options.log_tolerance * (len(fields) > 1 and round_number > 0)
        done = round_number * len(fields) * each
        performances = [
            register_field(
                pattern, field.on_steps(step_s), size_bound, share(on_progress, done + at * each, each)
            )
            for at, field in enumerate(fields)
        ]
        evidence = [gather_field_evidence(pattern, one, window, dropout_s / step_s) for one in performances]
        performing = [one.performing & other.known for one, other in zip(evidence, performances, strict=True)]
        paces = np.concatenate(
            [
                uniform_filter1d(one.pace, pattern.steps)[kept]
                for one, kept in zip(performances, performing, strict=True)
            ]
        )
        if len(paces) < pattern.steps:
            return None
        if round_number < _REFINEMENTS:
            pattern = mean_pattern(pattern, performances, performing)
            step_s /= float(np.median(paces))

    for example, performance, kept in zip(examples, performances, performing, strict=True):
        if kept.sum() < _MIN_PERFORMING * performance.known.sum():
            raise other_motion(example) if len(examples) > 1 else _not_throughout(example)
    if (instances := int(paces.sum() / pattern.steps + 0.2)) < MIN_INSTANCES:
        raise too_little(instances, cyclic=True)
    # Cycles differ, so their mean moves less than any of them. The pattern is to reach as far as they do.
    reach = float(np.median([np.median(one.reach) for one in evidence]))
    pattern = replace(
        pattern,
        shift=(pattern.shift * np.exp(reach)).round(_DECIMALS),
        weight=pattern.weight.round(_DECIMALS),
    )
    limits = _limits([replace(one, reach=one.reach - reach) for one in evidence], options.log_tolerance)
    return FieldModel(
        pattern, step_s, fields[0].cell_px, window, dropout_s / step_s, limits, len(examples), instances
    )


def _not_throughout(example: MotionRecording) -> InputError:
    return InputError(
        f"{example.name}: the motion repeats for less than half of the time. Use a stretch that shows it."
    )


def _first_pattern(fields: Sequence[Field], options: Options) -> tuple[Pattern, float] | None:
    """From the example with the middle cycle, or from the first if the user picked in it; and its step."""
    if options.region is not None and len(options.region) != 4:
        raise InputError("A region in a video is x0,y0,x1,y1.")
    if options.span_s or options.region:
        fields = [fields[0].inside(options.region) if options.region else fields[0]]
    cycles = sorted(
        (cycle_s, at) for at, field in enumerate(fields) if (cycle_s := find_field_cycle_s(field))
    )
    if 2 * len(cycles) <= len(fields):
        return None
    cycle_s, at = cycles[(len(cycles) - 1) // 2]
    field = fields[at]
    steps = int(np.clip(round(cycle_s / field.interval_s), *_STEPS))
    step_s = cycle_s / steps
    first = round((options.span_s[0] - field.time_s[0]) / step_s) if options.span_s else None
    pattern = first_pattern(field.on_steps(step_s), steps, first)
    return (pattern, step_s) if pattern else None


def _limits(evidence: Sequence[FieldEvidence], log_tolerance: float) -> FieldLimits:
    def usual_worst(name: str, bounds: Sequence[float] | Floats) -> float:
        values = np.concatenate([getattr(one, name)[one.performing] for one in evidence])
        return float(np.clip(_MARGIN * np.quantile(np.abs(values), _QUANTILE), *bounds))

    def style(name: str, error: float) -> float:
        spread = max(abs(float(np.median(getattr(one, name)))) for one in evidence)
        return float(min(log_tolerance + error + _STYLE_MARGIN * spread, _WIDEST_STYLE))

    return FieldLimits(
        log_tolerance,
        style("tempo", _TEMPO_ERROR),
        style("reach", _REACH_ERROR),
        usual_worst("haste", _HASTE),
        usual_worst("effort", _EFFORT),
        usual_worst("shape", _SHAPE),
    )
