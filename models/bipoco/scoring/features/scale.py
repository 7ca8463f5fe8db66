"""Bring a measurement onto a feature's scale. Beyond its ends, more of the same proves no more."""

import numpy as np

from bipoco.arrays import Floats

Features = dict[str, Floats]


def ramp(values: Floats, none: float, full: float, unknown: float = 0.0) -> Floats:
    share = (values - none) / (full - none)
    return np.where(np.isnan(share), unknown, share.clip(0, 1))


def log_ramp(values: Floats, none: float, full: float, unknown: float = 0.0) -> Floats:
    return ramp(np.log(values.clip(min=1e-9)), np.log(none), np.log(full), unknown)


def length(vectors: Floats) -> Floats:
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))
