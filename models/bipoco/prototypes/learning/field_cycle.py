"""Find how long the cycle of a field of velocities lasts."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import gaussian_filter
from scipy.signal import find_peaks

from bipoco.arrays import Floats
from bipoco.prototypes.input.field import Field

_MAX_STEPS = 1500
_LONGEST_SHARE = 0.6
_LEAST_LAG = 4
_LEAST_RISE = 0.3
_LEAST_LIKENESS = 0.2
_NEARLY_AS_GOOD = 0.7
_LARGEST_MULTIPLE = 4.3


def find_field_cycle_s(field: Field) -> float | None:
    """The shortest time after which each place moves again as it did; None without one."""
    step_s = field.interval_s
    coarse_s = float(np.ptp(field.time_s)) / _MAX_STEPS
    # Thinning out a long recording would hide a short cycle, so its opening is tried first.
    return _cycle_s(field, step_s) or (_cycle_s(field, coarse_s) if coarse_s > step_s else None)


def _cycle_s(field: Field, step_s: float) -> float | None:
    values = gaussian_filter(field.on_steps(step_s).dense(0, _MAX_STEPS), 1.5, axes=(1, 2))[:, ::2, ::2]
    likeness = _likeness(values.reshape(len(values), -1, 2))
    peaks, _ = find_peaks(likeness, height=_LEAST_LIKENESS, prominence=_LEAST_RISE / 3)
    rise = likeness[peaks] - np.minimum.accumulate(likeness)[peaks]
    peaks = peaks[(peaks >= _LEAST_LAG) & (rise >= _LEAST_RISE)]
    for peak in peaks:
        # A peak gives way to a much stronger one at a small multiple: only a part repeats sooner.
        if likeness[peak] >= _NEARLY_AS_GOOD * likeness[peaks[peaks <= _LARGEST_MULTIPLE * peak]].max():
            curve, slope, _ = np.polyfit([-1, 0, 1], likeness[peak - 1 : peak + 2], 2)
            return float((peak - slope / min(2 * curve, -1e-12)) * step_s)
    return None


def _likeness(values: Floats) -> Floats:
    """For each lag, the correlation of the places (T, N, 2) with themselves, led by those that repeat."""
    count, lags = len(values), np.arange(int(_LONGEST_SHARE * len(values)) + 1)
    # The root keeps a fast passer-by from outweighing the motion.
    values = values / np.sqrt(np.maximum(np.linalg.norm(values, axis=2, keepdims=True), 0.05))
    values = values[:, (values**2).sum(axis=(0, 2)) > 1e-6]
    if values.shape[1] == 0 or len(lags) <= _LEAST_LAG:
        return np.zeros(len(lags))
    length = next_fast_len(2 * count)
    power = (np.abs(rfft(values - values.mean(axis=0), length, axis=0)) ** 2).sum(axis=2)
    products = irfft(power, length, axis=0)[lags]
    own = products / np.maximum(products[0], 1e-12)
    returns = np.maximum(np.minimum(own, own - np.minimum.accumulate(own)).max(axis=0), 0)
    pooled = products @ returns**2 / (count - lags)
    return np.asarray(pooled / max(pooled[0], 1e-12))
