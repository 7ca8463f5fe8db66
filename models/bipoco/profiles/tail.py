"""The threshold for a rate of false alarms, usually one too low to observe in the footage at hand."""

import numpy as np

from bipoco.arrays import Floats

BLOCK_S = 2.0
"""About the length of an event: the peaks of such blocks count as separate chances of an alarm."""

_TAIL_SHARE = 0.15
_LEAST_TAIL = 8
_MOST_TAIL = 100


def block_peaks(time_s: Floats, errors: Floats) -> Floats:
    """The highest error in each block of one clip that has any."""
    blocks, block_of = np.unique(time_s // BLOCK_S, return_inverse=True)
    peaks = np.full(len(blocks), -np.inf)
    np.maximum.at(peaks, block_of, errors)
    return peaks


def alarm_threshold(peaks: Floats, allowed_alarms: float) -> float:
    """The level that this many peaks would pass, on average, in as much footage again.

    Past what was observed, the peaks over a high level are taken to fall off exponentially.
    """
    falling = np.sort(peaks)[::-1]
    tail_count = min(max(_LEAST_TAIL, round(_TAIL_SHARE * len(peaks))), _MOST_TAIL, len(peaks) - 1)
    if allowed_alarms >= tail_count:
        return float(np.interp(allowed_alarms, np.arange(len(peaks)), falling))
    base = falling[tail_count]
    return float(base + (falling[:tail_count] - base).mean() * np.log(tail_count / allowed_alarms))
