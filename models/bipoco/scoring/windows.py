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
    return np.asarray(_windows(np.where(np.isnan(values), 0.0, values), first_s, last_s, 0.0).sum(axis=-1))


def highest(values: Floats, first_s: float, last_s: float) -> Floats:
    return np.asarray(np.fmax.reduce(_windows(values, first_s, last_s, np.nan), axis=-1))


def lowest(values: Floats, first_s: float, last_s: float) -> Floats:
    return -highest(-values, first_s, last_s)


def quantile(values: Floats, share: float, first_s: float, last_s: float) -> Floats:
    ordered = np.sort(_windows(values, first_s, last_s, np.nan), axis=-1)
    rank = np.rint(share * (np.isfinite(ordered).sum(axis=-1, keepdims=True) - 1).clip(min=0)).astype(int)
    return np.asarray(np.take_along_axis(ordered, rank, axis=-1)[..., 0])


def latest(values: Floats, first_s: float, last_s: float) -> Floats:
    backwards = _windows(values, first_s, last_s, np.nan)[..., ::-1]
    return np.asarray(
        np.take_along_axis(backwards, np.isnan(backwards).argmin(axis=-1)[..., None], axis=-1)[..., 0]
    )


def at(values: Floats, offset_s: float) -> Floats:
    return _windows(values, offset_s, offset_s, np.nan)[..., 0]


def _windows(values: Floats, first_s: float, last_s: float, outside: float) -> Floats:
    first, last = round(first_s * TICK_RATE_HZ), round(last_s * TICK_RATE_HZ)
    before, count = max(-first, 0), values.shape[1]
    padded = np.full((len(values), before + count + max(last, 0), *values.shape[2:]), outside)
    padded[:, before : before + count] = values
    return sliding_window_view(padded, last - first + 1, axis=1)[:, before + first :][:, :count]
