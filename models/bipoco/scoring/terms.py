"""The terms of a person's error, how they are smoothed, and how they combine."""

from collections.abc import Mapping

import numpy as np
from scipy.ndimage import gaussian_filter1d

from bipoco.arrays import Floats
from bipoco.scoring.measurements import Measurements, log_error
from bipoco.scoring.model_file import PredictorSpec
from bipoco.scoring.recipe import Motion
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.windows import PoseTable

PREDICTION = "prediction"

SMOOTHING_SIGMA_S = 0.4
SMOOTHING_REACH_S = 0.8

_MIN_EVIDENCE = 0.1
"""The share of the smoothing window that must be measured: a track of about a fifth of a second."""

_DOUBT = 0.5
"""Pulls thinly measured stretches toward normal. Brief tracks are mostly tracking errors."""

_USUAL_LOG_ODDS = -8.8
_LOG_ODDS_UNIT = 3.0
"""About the median and spread of `running` on normal tracks. All kinds share them, as odds compare."""

PREDICTION_WEIGHT = 0.3
MOTION_HANDICAPS = {
    Motion.RUNNING: 0.0,
    Motion.RIDING: 0.5,
    Motion.FALLING: 1.5,
    Motion.BENDING: 2.5,
    Motion.FLAILING: 1.0,
    Motion.JUMPING: 1.8,
}
"""A kind needs more evidence the more often everyday motion, or a wrong pose, resembles it."""

_SHARPNESS = 3.0

TERM_NAMES = (PREDICTION, *(kind.value for kind in Motion))


def standardised_terms(measurements: Measurements, table: PoseTable, spec: PredictorSpec) -> Floats:
    """(terms, N), in the order of TERM_NAMES and not yet smoothed."""
    prediction = spec.prediction_scale.apply(log_error(measurements, table, spec.joint_scales))
    return np.vstack([prediction, (measurements.motion.T - _USUAL_LOG_ODDS) / _LOG_ODDS_UNIT])


def smooth(values: Floats) -> Floats:
    """Along the last axis, for one person at 25 Hz. Normal must be 0; NaN marks the unmeasured."""
    stacked = np.stack([np.nan_to_num(values), ~np.isnan(values)])
    radius = round(SMOOTHING_REACH_S * RATE_HZ)
    total, evidence = gaussian_filter1d(stacked, SMOOTHING_SIGMA_S * RATE_HZ, mode="constant", radius=radius)
    return np.where(evidence >= _MIN_EVIDENCE, total * (1 + _DOUBT) / (evidence + _DOUBT), np.nan)


def combine(terms: Mapping[str, Floats], without: str | None = None) -> Floats:
    """The prediction error, plus a soft maximum over the kinds of motion: any one of them is enough.

    `without` leaves a term out, to measure what it gives.
    """
    kinds = [terms[kind] - handicap for kind, handicap in MOTION_HANDICAPS.items() if kind != without]
    motion = np.logaddexp.reduce(_SHARPNESS * np.nan_to_num(kinds), axis=0) / _SHARPNESS
    weight = 0.0 if without == PREDICTION else PREDICTION_WEIGHT
    combined: Floats = weight * terms[PREDICTION] + (1 - weight) * motion
    return combined
