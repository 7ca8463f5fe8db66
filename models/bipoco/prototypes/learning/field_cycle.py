"""Find how long the cycle of a field of velocities lasts."""

import numpy as np
from scipy.fft import irfft, next_fast_len, rfft
from scipy.ndimage import gaussian_filter
from scipy.signal import find_peaks

from bipoco.arrays import Floats
from bipoco.prototypes.input.field import Field

_MAX_STEPS = 1500
_LONGEST_SHARES = (0.36, 0.6)
"""What occurs three times goes before what occurs twice, as someone who walks there and back does."""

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
    products = _lagged_products(values.reshape(len(values), -1, 2))
    lags = (
        _first_strong_peak(_likeness(products[: int(share * len(values)) + 2])) for share in _LONGEST_SHARES
    )
    return next((lag * step_s for lag in lags if lag), None)


def _first_strong_peak(likeness: Floats) -> float | None:
    peaks, _ = find_peaks(likeness, height=_LEAST_LIKENESS, prominence=_LEAST_RISE / 3)
    rise = likeness[peaks] - np.minimum.accumulate(likeness)[peaks]
    peaks = peaks[(peaks >= _LEAST_LAG) & (rise >= _LEAST_RISE)]
    for peak in peaks:
        # A peak gives way to a much stronger one at a small multiple: only a part repeats sooner.
        if likeness[peak] >= _NEARLY_AS_GOOD * likeness[peaks[peaks <= _LARGEST_MULTIPLE * peak]].max():
            curve, slope, _ = np.polyfit([-1, 0, 1], likeness[peak - 1 : peak + 2], 2)
            return float(peak - slope / min(2 * curve, -1e-12))
    return None


def _lagged_products(values: Floats) -> Floats:
    """(lags, N): the mean product of each place (T, N, 2) that moves with itself, so many steps later."""
    # The root keeps a fast passer-by from outweighing the motion.
    values = values / np.sqrt(np.maximum(np.linalg.norm(values, axis=2, keepdims=True), 0.05))
    values = values[:, values.var(axis=0).sum(axis=1) > 1e-8]
    count, length = len(values), next_fast_len(2 * len(values))
    power = (np.abs(rfft(values - values.mean(axis=0), length, axis=0)) ** 2).sum(axis=2)
    return np.asarray(irfft(power, length, axis=0)[:count] / (count - np.arange(count))[:, None])


def _likeness(products: Floats) -> Floats:
    """For each lag, the places' correlation, led by those where it falls and comes back."""
    own = products / products[0]
    returns = np.clip(np.minimum(own, own - np.minimum.accumulate(own)).max(axis=0), 0, 1)
    weight = returns**4 * np.sqrt(products[0])
    return np.asarray(own @ weight / max(weight.sum(), 1e-12))
