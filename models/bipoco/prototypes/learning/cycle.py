"""Find how long one cycle of a repeated motion lasts."""

import numpy as np
from scipy.signal import find_peaks

from bipoco.arrays import Floats
from bipoco.prototypes.input.motion import PointMotion, StepIndex, resample
from bipoco.prototypes.input.trajectories import Trajectories, track_extents

_MAX_STEPS = 20_000
_PROBES = 500
_LAG_RATIO = 1.025
_MIN_LAG_STEPS = 4
_LONGEST_SHARE = 0.65
_MIN_RISE = 0.12
_NEARLY_AS_GOOD = 0.75
_LARGEST_MULTIPLE = 4.3


def find_cycle_s(trajectories: Trajectories, frame_times_s: Floats) -> float | None:
    """The shortest time after which the points are where points were, whichever ones; None without one."""
    opening_s = frame_times_s[frame_times_s <= frame_times_s[0] + _MAX_STEPS * trajectories.interval_s]
    if len(opening_s) < len(frame_times_s):  # Thinning out a long recording would hide a short cycle.
        opening = trajectories[trajectories.time_s <= opening_s[-1]]
        if cycle_s := _cycle_s(opening, opening_s):
            return cycle_s
    return _cycle_s(trajectories, frame_times_s)


def _cycle_s(trajectories: Trajectories, frame_times_s: Floats) -> float | None:
    if trajectories.interval_s == 0:
        return None
    step_s = max(trajectories.interval_s, (frame_times_s[-1] - frame_times_s[0]) / _MAX_STEPS)
    motion = resample(trajectories, frame_times_s, step_s)
    if len(motion) == 0 or motion.steps < 3 * _MIN_LAG_STEPS:
        return None
    longest = _LONGEST_SHARE * motion.steps
    lags = np.unique(np.rint(_LAG_RATIO ** np.arange(np.log(longest) / np.log(_LAG_RATIO))))
    likeness = _likeness(motion, lags)
    peak = _first_strong_peak(lags, likeness)
    if peak is None:
        return None
    curve, slope, _ = np.polyfit(lags[peak - 1 : peak + 2], likeness[peak - 1 : peak + 2], 2)
    return float((-slope / (2 * curve) if curve < -1e-12 else lags[peak]) * step_s)


def _first_strong_peak(lags: Floats, likeness: Floats) -> int | None:
    """A peak gives way to a much stronger one at a small multiple: it was only a part that repeats sooner.

    Peaks are measured from the valley before them, since someone pacing about lifts all the long lags.
    """
    peaks, _ = find_peaks(likeness, prominence=_MIN_RISE / 2)
    valleys = [likeness[np.searchsorted(lags, lags[peak] / 3) : peak + 1].min() for peak in peaks]
    rise = likeness[peaks] - valleys
    strong = (lags[peaks] >= _MIN_LAG_STEPS) & (rise >= _MIN_RISE)
    for peak, own in zip(peaks[strong], rise[strong], strict=True):
        if own >= _NEARLY_AS_GOOD * rise[lags[peaks] <= _LARGEST_MULTIPLE * lags[peak]].max():
            return int(peak)
    return None


def _likeness(motion: PointMotion, lags: Floats) -> Floats:
    """For each lag, how much nearer the nearest point is than at shorter lags, from 0 to 1."""
    extent = track_extents(motion.track, motion.position)
    if extent.max() == 0:
        return np.zeros(len(lags))
    # The root lets small movers count beside a passer-by, and still leaves out the jitter of fixed points.
    chance = np.sqrt(extent) / np.sqrt(extent).sum()
    probes = np.random.default_rng(0).choice(len(motion), _PROBES, p=chance)
    position = motion.position / extent.max()
    direction = np.where(motion.step[probes] < motion.steps / 2, 1, -1)
    step = motion.step[probes, None] + direction[:, None] * lags.astype(int)
    wanted = np.broadcast_to(position[probes, None], (*step.shape, position.shape[1]))
    distance, _ = StepIndex(motion.step, position).nearest(step, wanted)

    seen = np.isfinite(distance)
    distance, width = np.where(seen, distance, 0), np.diff(lags, prepend=0) * seen
    usual = np.cumsum(distance * width, axis=1) / np.maximum(np.cumsum(width, axis=1), 1)
    nearer = np.clip(1 - distance / np.maximum(usual, 1e-12), 0, 1) * seen * (usual > 1e-9)
    return np.asarray(nearer.sum(axis=0) / np.maximum(seen.sum(axis=0), _PROBES / 5))
