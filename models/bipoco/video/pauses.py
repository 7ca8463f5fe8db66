"""A recorder that films only while something moves leaves pauses between frames. They are no damage."""

import numpy as np

from bipoco.arrays import Floats, Ints

PAUSE_S = 2.0
"""Variable-rate video holds a frame for a while, but no longer."""

PAUSE_STEPS = 10
"""In time-lapse, every step is long."""

PLAYED_PAUSE_S = 0.5


def before_pauses(time_s: Floats) -> Ints:
    """The indexes of the frames that a pause, or a gap as long as one, follows."""
    steps_s = np.diff(time_s)
    usual_s = float(np.quantile(steps_s, 0.5, method="lower")) if len(steps_s) else 0
    return np.flatnonzero(steps_s > max(PAUSE_S, PAUSE_STEPS * usual_s))


def without_pauses(time_s: Floats) -> Floats:
    """When each frame plays if pauses are cut short."""
    before = before_pauses(time_s)
    cut_s = np.zeros(len(time_s))
    cut_s[before + 1] = time_s[before + 1] - time_s[before] - PLAYED_PAUSE_S
    return np.asarray(time_s - np.cumsum(cut_s))
