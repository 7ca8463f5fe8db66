"""Sliding windows over the ticks of a (people, ticks, ...) array, in which NaN marks the unknown.

A window runs from `first_s` to `last_s` around each tick, both included. With nothing known it gives NaN.
"""

from functools import lru_cache

import numpy as np

from bipoco.arrays import Bools, Floats, Ints

TICK_RATE_HZ = 10


def mean(values: Floats, first_s: float, last_s: float) -> Floats:
    count = total(~np.isnan(values), first_s, last_s)
    count[count == 0] = np.nan
    return total(values, first_s, last_s) / count


def total(values: Floats | Bools, first_s: float, last_s: float) -> Floats:
    """The unknown counts as 0."""
    sums = np.zeros((len(values), values.shape[1] + 1, *values.shape[2:]))
    np.add.accumulate(np.where(np.isnan(values), 0.0, values), axis=1, dtype=sums.dtype, out=sums[:, 1:])
    starts, stops = _bounds(values.shape[1], first_s, last_s)
    return np.asarray(sums.take(stops, axis=1) - sums.take(starts, axis=1))


def highest(values: Floats, first_s: float, last_s: float) -> Floats:
    padded, width = _padded(values, first_s, last_s)
    covered = 1
    while covered < width:  # Each step doubles the stretch that a value stands for.
        step = min(covered, width - covered)
        padded, covered = np.fmax(padded[:, :-step], padded[:, step:]), covered + step
    return padded


def lowest(values: Floats, first_s: float, last_s: float) -> Floats:
    return -highest(-values, first_s, last_s)


def quantile(values: Floats, share: float, first_s: float, last_s: float) -> Floats:
    counts = total(~np.isnan(values), first_s, last_s)
    padded, width = _padded(values, first_s, last_s)
    # Most people are there for a small part of a crowd's ticks, so only their windows are sorted.
    rows, ticks = counts.nonzero()
    ordered = padded[rows[:, None], ticks[:, None] + np.arange(width)]
    ordered.sort()
    chosen = np.full(values.shape, np.nan)
    chosen[rows, ticks] = ordered[
        np.arange(len(rows)), np.rint(share * (counts[rows, ticks] - 1)).astype(int)
    ]
    return chosen


def latest_tick(known: Bools, first_s: float, last_s: float) -> Floats:
    """The last tick in each window at which something is known."""
    return highest(np.where(known, np.arange(known.shape[1]), np.nan), first_s, last_s)


def at(values: Floats, offset_s: float) -> Floats:
    return _padded(values, offset_s, offset_s)[0]


@lru_cache(1024)
def _bounds(count: int, first_s: float, last_s: float) -> tuple[Ints, Ints]:
    """Each window's first tick, and the one after its last."""
    first, last = round(first_s * TICK_RATE_HZ), round(last_s * TICK_RATE_HZ)
    return (np.arange(count) + first).clip(0, count), (np.arange(count) + last + 1).clip(0, count)


def _padded(values: Floats, first_s: float, last_s: float) -> tuple[Floats, int]:
    """The ticks from the start of the first window to the end of the last, and a window's width."""
    first, last = round(first_s * TICK_RATE_HZ), round(last_s * TICK_RATE_HZ)
    before, count = max(-first, 0), values.shape[1]
    padded = np.full((len(values), before + count + max(last, 0), *values.shape[2:]), np.nan)
    padded[:, before : before + count] = values
    return padded[:, before + first : before + count + last], last - first + 1
