"""Cut a first pattern out of a field, and turn it into the mean of all the examples' cycles."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_dilation, gaussian_filter, label

from bipoco.arrays import Bools, Floats
from bipoco.prototypes.input.field import Field
from bipoco.prototypes.registration.pacing import Performance
from bipoco.prototypes.registration.pattern import PHASES_PER_STEP, Path, Pattern, cut_out, sample, sampler
from bipoco.prototypes.registration.placing import harmonics, windows

_POINTS_ACROSS = 12
_MARGIN_POINTS = 2
_LEAST_PITCH = 0.7
_FAINTEST_PART = 0.03
_PART_GAP_CELLS = 3
_SMALLEST_PART = 0.15
_PHASE_BLUR_STEPS = 0.35
_BACKGROUND = 0.02
"""A place counts half where what repeats has this share of the strongest place's energy."""


def first_pattern(field: Field, steps: int, first: int | None) -> Pattern | None:
    """A typical cycle, or the one from step `first`, in the box where the field swings at its frequency."""
    spans = windows(field, steps)
    power = np.array([_power(field, span, steps) for span in spans])
    # What swings in only a few windows is passing through.
    lasting = np.quantile(power, 0.4, axis=0) * _recurrence(field, spans, steps) ** 2
    if lasting.max() == 0:
        return None
    inside = _performer(lasting)
    if first is None:
        apart = ((np.sqrt(power) - np.sqrt(np.median(power, axis=0))) ** 2)[:, inside].sum(axis=1)
        first = (sum(spans[apart.argmin()]) - steps) // 2
    low, high = np.argwhere(inside).min(axis=0), np.argwhere(inside).max(axis=0)
    pitch = max(float(np.sqrt(np.prod(high - low + 1))) / _POINTS_ACROSS, _LEAST_PITCH)
    shape = tuple(2 * (np.ceil((high - low) / 2 / pitch).astype(int) + _MARGIN_POINTS) + 1)
    path = Path(np.tile((low + high)[::-1] / 2, (len(field), 1)), np.ones(len(field)))
    shift = cut_out(field, path, shape, pitch)[max(min(first, len(field) - steps), 0) :][:steps]
    down, across = (
        sampler(path.centre[:1, 1 - axis], np.array([pitch]), shape[axis], field.shape[axis])
        for axis in (0, 1)
    )
    weight = sample(inside[None, ..., None].astype(np.float32), down, across)[0, ..., 0]
    return Pattern(shift, weight, pitch) if shift.any() else None


def _power(field: Field, span: tuple[int, int], steps: int) -> Floats:
    swings = harmonics(field.dense(*span), steps, np.hanning(span[1] - span[0] + 2)[1:-1])
    return np.asarray((np.abs(gaussian_filter(swings, 1, axes=(0, 1))) ** 2).sum(axis=2))


def _recurrence(field: Field, spans: Sequence[tuple[int, int]], steps: int) -> Floats:
    """For each cell, from 0 to 1, how well its motion in one cycle foretells that in the next."""
    shared, energy = np.zeros((2, *field.shape))
    for span in spans:
        values = gaussian_filter(field.dense(*span), 1.5, axes=(1, 2))
        values -= values.mean(axis=0)
        earlier, later = values[: max(len(values) - steps, 0)], values[steps:]
        shared += (earlier * later).sum(axis=(0, 3))
        energy += (earlier**2 + later**2).sum(axis=(0, 3)) / 2
    return np.asarray(np.maximum(shared, 0) / (energy + 1e-9))


def _performer(power: Floats) -> Bools:
    """The cells that swing, without specks and faint reflections."""
    swinging = power > _FAINTEST_PART * power.max()
    parts, _ = label(binary_dilation(swinging, iterations=_PART_GAP_CELLS))
    totals = np.bincount(parts.ravel(), (power * swinging).ravel())
    return np.asarray(swinging & (totals >= _SMALLEST_PART * totals.max())[parts])


def mean_pattern(pattern: Pattern, performances: Sequence[Performance], kept: Sequence[Bools]) -> Pattern:
    """The pattern that best explains the `kept` steps of the performances, at their phases and paces."""
    columns = [
        (one.seen[steps], one.phase[steps], one.pace[steps])
        for one, steps in zip(performances, kept, strict=True)
    ]
    seen, phase, pace = map(np.concatenate, zip(*columns, strict=True))
    half = pattern.steps / 2
    apart = (phase / PHASES_PER_STEP - np.arange(pattern.steps)[:, None] + half) % pattern.steps - half
    near = np.exp(-0.5 * (apart / _PHASE_BLUR_STEPS) ** 2)
    shift = np.tensordot(near / (near @ pace + 1e-9)[:, None], seen, axes=1)
    left = seen - replace(pattern, shift=shift).by_phase[phase] * pace[:, None, None, None]
    return Pattern(shift, _weight(shift, (left**2).sum(axis=3).mean(axis=0)), pattern.pitch)


def _weight(shift: Floats, scatter: Floats) -> Floats:
    """The share of each place's motion that repeats."""
    power = (shift**2).sum(axis=3).mean(axis=0)
    weight = power / (power + scatter + _BACKGROUND * power.max() + 1e-12)
    return np.asarray(weight / max(weight.max(), 1e-12))
