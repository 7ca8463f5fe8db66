"""How a performance departs from its pattern: in pace, in reach and in shape."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import label, median_filter, uniform_filter1d

from bipoco.arrays import Bools, Floats
from bipoco.prototypes.input.motion import group_means
from bipoco.prototypes.registration.pacing import Performance
from bipoco.prototypes.registration.pattern import Pattern

_STYLE_CYCLES = 17
_NOISE = 0.1
"""Of the pattern's usual motion. It is added to both sides of a ratio, so that a pause proves nothing."""

_STILL_ENERGY = 0.02
_STOPPED_PACE = 0.4
_LEAST_STALL_STEPS = 3
_WAIT_AT_ENDS = 2
"""A recording may begin before the motion or outlast it, by this many times the longest dropout."""

_UNLIKE = 0.6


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
    counts = performance.known & ~_stalls(energy, performance.pace, dropout_steps)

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
    return FieldEvidence(tempo, usual_reach, haste, effort, shape, performing)


def _stalls(energy: Floats, pace: Floats, dropout_steps: float) -> Bools:
    """Standstills that are short enough to be a camera's hiccup, or the wait before the motion starts."""
    run = np.asarray(label(energy < _STILL_ENERGY)[0])
    length = np.bincount(run)[run]
    longest = dropout_steps * np.where((run == run[0]) | (run == run[-1]), _WAIT_AT_ENDS, 1)
    stopped = (run > 0) & (group_means(run, pace)[run] < _STOPPED_PACE)
    return np.asarray(
        stopped & (length >= _LEAST_STALL_STEPS) & (length <= np.minimum(longest, len(run) / 2))
    )


def _style(values: Floats, performing: Bools, pattern: Pattern) -> Floats:
    steps, span = np.flatnonzero(performing), _STYLE_CYCLES * pattern.steps
    if len(steps) <= span:
        return np.full(len(values), np.median(values[steps]) if len(steps) >= pattern.steps else 0.0)
    shared = median_filter(values[steps], span, mode="reflect")
    return np.asarray(np.interp(np.arange(len(values)), steps, shared))
