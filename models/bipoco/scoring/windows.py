"""Sliding windows over the ticks of a (people, ticks, ...) array, in which NaN marks the unknown.

A window runs from `first_s` to `last_s` around each tick, both included. With nothing known it gives NaN.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bipoco.arrays import Bools, Floats

TICK_RATE_HZ = 10


def mean(values: Floats, first_s: float, last_s: float) -> Floats:
    known = ~np.isnan(values)
    count = total(known, first_s, last_s)
    return total(values, first_s, last_s) / np.where(count > 0, count, np.nan)


def total(values: Floats | Bools, first_s: float, last_s: float) -> Floats:
    """The unknown counts as 0."""
    padded, width = _padded(np.where(np.isnan(values), 0.0, values), first_s - 1 / TICK_RATE_HZ, last_s, 0.0)
    sums = padded.cumsum(axis=1)
    return np.asarray(sums[:, width - 1 :] - sums[:, : values.shape[1]])


def highest(values: Floats, first_s: float, last_s: float) -> Floats:
    padded, width = _padded(values, first_s, last_s, np.nan)
    covered = 1
    while covered < width:  # Each step doubles the stretch that a value stands for.
        step = min(covered, width - covered)
        padded, covered = np.fmax(padded[:, :-step], padded[:, step:]), covered + step
    return padded


def lowest(values: Floats, first_s: float, last_s: float) -> Floats:
    return -highest(-values, first_s, last_s)


def quantile(values: Floats, share: float, first_s: float, last_s: float) -> Floats:
    counts = total(~np.isnan(values), first_s, last_s)
    # Most people are there for a small part of a crowd's ticks, so only their windows are sorted.
    ordered = np.sort(_windows(values, first_s, last_s, np.nan)[counts > 0], axis=-1)
    chosen = np.full(values.shape, np.nan)
    chosen[counts > 0] = ordered[
        np.arange(len(ordered)), np.rint(share * (counts[counts > 0] - 1)).astype(int)
    ]
    return chosen


def latest(values: Floats, first_s: float, last_s: float) -> Floats:
    backwards = _windows(values, first_s, last_s, np.nan)[..., ::-1]
    return np.asarray(
        np.take_along_axis(backwards, np.isnan(backwards).argmin(axis=-1)[..., None], axis=-1)[..., 0]
    )


def at(values: Floats, offset_s: float) -> Floats:
    return _padded(values, offset_s, offset_s, np.nan)[0]


def _windows(values: Floats, first_s: float, last_s: float, outside: float) -> Floats:
    return sliding_window_view(*_padded(values, first_s, last_s, outside), axis=1)


def _padded(values: Floats, first_s: float, last_s: float, outside: float) -> tuple[Floats, int]:
    """The ticks from the start of the first window to the end of the last, and a window's width."""
    first, last = round(first_s * TICK_RATE_HZ), round(last_s * TICK_RATE_HZ)
    before, count = max(-first, 0), values.shape[1]
    padded = np.full((len(values), before + count + max(last, 0), *values.shape[2:]), outside)
    padded[:, before : before + count] = values
    return padded[:, before + first : before + count + last], last - first + 1
