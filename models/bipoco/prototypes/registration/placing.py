"""Find where in the picture a pattern is performed, and how large, without knowing its phase."""

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter
from scipy.signal import fftconvolve

from bipoco.arrays import Floats
from bipoco.progress import ProgressCallback
from bipoco.prototypes.input.field import Field
from bipoco.prototypes.registration.pattern import Path, Pattern, sample, sampler

_HARMONICS = np.arange(1, 4)
_WINDOW_CYCLES = 2
_SIZES = 5
_SIZE_COST = 0.1
_FAINT = 0.1
"""Motion with this share of the pattern's energy is taken for noise, however much it looks like it."""

_FOUND = 0.6
"""A window tells the place if it matches this well, beside the good windows of the same recording."""

_UNDISTURBED = 0.92
"""Likewise, beside its neighbours. A stop or a change of pace within a window misleads it."""

_PLACE_WINDOWS = 3
_SIZE_WINDOWS = 9


def harmonics(values: Floats, steps_per_cycle: int, window: Floats) -> Floats:
    """(..., harmonics * 2), complex: how `values` (T, ..., 2) swing at the cycle's frequency and above."""
    waves = np.exp(-2j * np.pi * _HARMONICS[:, None] * np.arange(len(values)) / steps_per_cycle) * window
    waves -= waves.sum(axis=1, keepdims=True) * window / window.sum()
    swings = np.tensordot(values, (waves / window.sum()).astype(np.complex64), axes=(0, 1))
    return np.asarray(swings.reshape(*values.shape[1:-1], -1))


def windows(field: Field, steps_per_cycle: int) -> list[tuple[int, int]]:
    """First and stop steps, about a cycle apart."""
    length = min(_WINDOW_CYCLES * steps_per_cycle, len(field))
    count = round((len(field) - length) / steps_per_cycle) + 1
    return [(first, first + length) for first in np.linspace(0, len(field) - length, count).astype(int)]


def find_path(pattern: Pattern, field: Field, size_bound: float, on_progress: ProgressCallback) -> Path:
    """Where the motion stops or turns into another, the path keeps to where it was last seen."""
    wanted = _signature(pattern.shift, pattern.steps, np.ones(pattern.steps))
    sizes = np.exp(np.linspace(-size_bound, size_bound, _SIZES if size_bound else 1))
    found = []
    for first, stop in windows(field, pattern.steps):
        swings = _signature(field.dense(first, stop), pattern.steps, np.hanning(stop - first + 2)[1:-1])
        matches = [_best_place(pattern, wanted, swings, size) for size in sizes]
        found.append([(first + stop - 1) / 2, *max(matches)])
        on_progress(stop / len(field))
    step, match, x, y, size = np.array(found).T
    kept = match >= np.maximum(_FOUND * np.quantile(match, 0.9), _UNDISTURBED * maximum_filter1d(match, 5))

    def along(values: Floats, span: int) -> Floats:
        steady = median_filter(values[kept], min(span, (kept.sum() - 1) | 1), mode="reflect")
        return np.asarray(np.interp(np.arange(len(field)), step[kept], steady))

    centre = np.column_stack([along(x, _PLACE_WINDOWS), along(y, _PLACE_WINDOWS)])
    return Path(centre, along(size, _SIZE_WINDOWS))


def _signature(values: Floats, steps_per_cycle: int, window: Floats) -> Floats:
    """The harmonics, and last the mean speed, which a change of pace leaves as it is."""
    speed = np.tensordot(window / window.sum(), np.linalg.norm(values, axis=3), axes=1)
    return np.dstack([harmonics(values, steps_per_cycle, window), speed.astype(np.float32)])


def _best_place(
    pattern: Pattern, wanted: Floats, swings: Floats, size: float
) -> tuple[float, float, float, float]:
    """The highest normalised correlation, its x and y, and `size`."""
    pitch = pattern.pitch * size
    counts = [int(cells / pitch) + 1 for cells in swings.shape[:2]]
    down, across = (
        sampler(np.array([(cells - 1) / 2]), np.array([pitch]), count, cells)
        for count, cells in zip(counts, swings.shape, strict=False)
    )
    seen, weight = sample(swings[None], down, across)[0] / size, pattern.weight[..., None]
    products = fftconvolve(seen, (weight * wanted.conj())[::-1, ::-1], "same", axes=(0, 1))
    shared = np.abs(products[..., :-1].reshape(*counts, 2, -1).sum(axis=2)).sum(axis=2)
    own = np.add.reduceat((weight * np.abs(wanted) ** 2).sum(axis=(0, 1)), [0, wanted.shape[2] - 1])
    power = np.add.reduceat(np.abs(seen) ** 2, [0, wanted.shape[2] - 1], axis=2)
    energy = np.maximum(fftconvolve(power, weight[::-1, ::-1], "same", axes=(0, 1)), _FAINT * own)
    rhythm, outline = np.moveaxis(np.dstack([shared, products[..., -1].real]) / np.sqrt(own * energy), 2, 0)
    match = np.pad(np.sqrt(rhythm) * outline**2 * (1 - _SIZE_COST * abs(np.log(size))), 1, "edge")
    row, column = np.add(np.unravel_index(match[1:-1, 1:-1].argmax(), counts), 1)
    y, x = (
        (cells - 1) / 2 + pitch * (at - 1 + _summit(line[at - 1 : at + 2]) - (count - 1) / 2)
        for at, line, count, cells in zip(
            (row, column), (match[:, column], match[row]), counts, swings.shape, strict=False
        )
    )
    return float(match[row, column]), x, y, size


def _summit(three: Floats) -> float:
    """Where the parabola through three values peaks, from the middle one."""
    return float((three[2] - three[0]) / max(2 * (2 * three[1] - three[0] - three[2]), 1e-9))
