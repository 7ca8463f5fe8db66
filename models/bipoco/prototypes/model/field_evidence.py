"""How a performance departs from its pattern: in pace, in reach and in shape."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation, binary_opening, label, median_filter, uniform_filter1d

from bipoco.arrays import Bools, Floats
from bipoco.prototypes.input.motion import group_means
from bipoco.prototypes.registration.pacing import Performance
from bipoco.prototypes.registration.pattern import Pattern

_STYLE_CYCLES = 17
_NOISE = 0.1
"""Of the pattern's usual motion. It is added to both sides of a ratio, so that a pause proves nothing."""

_FROZEN_ENERGY = 1e-5
_STILL_ENERGY = 0.02
_RESTING_PACE = 0.2
_STOPPED_PACE = 0.4
_LEAST_STALL_STEPS = 2
_STARTED_ENERGY = 0.5
_WAIT_AT_ENDS = 2.5
"""A recording may begin before the motion or outlast it, by this many times the longest dropout."""

_UNLIKE = 0.6
_FASTER_ALLOWED = 1.3
"""Dropped frames make a motion seem faster, so haste has this much more room upwards."""


@dataclass(frozen=True)
class FieldEvidence:
    """For each step, over a window around it. All but `shape` and `performing` are logs of ratios.

    tempo, reach: the pace, and the distance covered in a cycle, that the cycles around share
    haste: pace and speed together, against that style. A dropped frame or a weak cycle changes only one.
    effort: the distance covered in a cycle, against that style
    shape: the share of the motion that the pattern doesn't explain
    performing: whether the learned motion is going on at all
    """

    tempo: Floats
    reach: Floats
    haste: Floats
    effort: Floats
    shape: Floats
    performing: Bools


def gather_field_evidence(
    pattern: Pattern, performance: Performance, window_steps: int, dropout_steps: float
) -> FieldEvidence:
    seen, expected = performance.seen, performance.expected(pattern)
    energy, shared, wanted = (
        pattern.product(*pair) / pattern.energy for pair in ((seen, seen), (seen, expected), (expected,) * 2)
    )
    excused = _stalls(energy, performance.pace, dropout_steps) | _waiting(
        energy, _WAIT_AT_ENDS * dropout_steps
    )
    counts = performance.known & ~excused

    def mean(values: Floats) -> Floats:
        return np.asarray(np.maximum(uniform_filter1d(values * counts, window_steps, mode="constant"), 0))

    covered = mean(np.ones(len(counts)))
    pace = mean(performance.pace) / np.maximum(covered, 1e-9)
    reach = np.log((mean(np.sqrt(energy)) + _NOISE / 3) / (mean(np.sqrt(wanted)) + _NOISE / 3))
    explained = mean(shared) ** 2 / np.maximum(mean(wanted), 1e-9)
    shape = np.maximum(mean(energy) - explained, 0) / (mean(energy) + _NOISE) * covered
    performing = (pace > _STOPPED_PACE) & (shape < _UNLIKE) & (covered > 0.5)

    log_pace = np.log(np.maximum(pace, _NOISE))
    tempo, usual_reach = (_style(values, performing, pattern) for values in (log_pace, reach))
    # What a window lacks, at the recording's ends and holes, counts as normal.
    effort = (reach - usual_reach) * covered
    haste = np.log1p(np.expm1(log_pace - tempo) * covered) + effort / 2
    haste = np.minimum(haste, haste / _FASTER_ALLOWED)
    return FieldEvidence(tempo, usual_reach, haste, effort, shape, performing)


def _stalls(energy: Floats, pace: Floats, dropout_steps: float) -> Bools:
    """Standstills that are short enough to be a camera's hiccup or a breath."""
    # A part that slowly turns round is nearly still too, but it isn't frozen, and it gets on with its cycle.
    run = np.asarray(label(energy < _STILL_ENERGY)[0])
    still = (energy < _FROZEN_ENERGY) | ((run > 0) & (group_means(run, pace)[run] < _RESTING_PACE))
    still = binary_opening(still, np.ones(_LEAST_STALL_STEPS))
    # Counted together, since noise breaks a long standstill into short ones.
    span = 2 * round(dropout_steps) + 1
    nearby = np.rint(span * uniform_filter1d(still.astype(float), span, mode="constant"))
    return np.asarray(binary_dilation(still & (nearby <= dropout_steps)))


def _waiting(energy: Floats, longest_steps: float) -> Bools:
    """A short wait before the motion starts, or after it ends."""
    step, moving = np.arange(len(energy)), np.flatnonzero(energy > _STARTED_ENERGY)
    if len(moving) == 0:
        return np.zeros(len(energy), bool)
    before, after = step < moving[0], step > moving[-1]
    return np.asarray((before & (before.sum() <= longest_steps)) | (after & (after.sum() <= longest_steps)))


def _style(values: Floats, performing: Bools, pattern: Pattern) -> Floats:
    steps, span = np.flatnonzero(performing), _STYLE_CYCLES * pattern.steps
    if len(steps) <= span:
        return np.full(len(values), np.median(values[steps]) if len(steps) >= pattern.steps else 0.0)
    shared = median_filter(values[steps], span, mode="reflect")
    return np.asarray(np.interp(np.arange(len(values)), steps, shared))
