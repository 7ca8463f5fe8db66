"""Turn raw errors into scores that mean the same in every clip."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError

TAIL_PERCENTILE = 99.5
TAIL_MARGIN = 4 / 3
"""Minutes of footage don't show the rarest normal moments, so the threshold lies beyond its tail."""

LEAST_SAMPLES = 500


@dataclass(frozen=True)
class Calibration:
    """The raw error of a usual person, which scores about 0.05, and the one that scores 0.5."""

    usual_error: float
    threshold_error: float

    def score(self, raw_error: Floats) -> Floats:
        """Approaches 0 and 1 slowly, so that even extreme errors keep their order in float32."""
        excess = 2 * (raw_error - self.threshold_error) / (self.threshold_error - self.usual_error)
        return np.asarray(0.5 + 0.5 * excess / np.sqrt(1 + excess**2), np.float32)

    @classmethod
    def fit(cls, raw_errors: Sequence[Floats]) -> Self:
        """From the raw errors of people in normal footage, over time. NaN is left out."""
        errors = np.concatenate([[], *raw_errors])
        errors = errors[~np.isnan(errors)]
        if len(errors) < LEAST_SAMPLES:
            raise InputError(
                "The footage shows too few people to calibrate on. Add some with people walking."
            )
        usual, tail = np.percentile(errors, [50, TAIL_PERCENTILE])
        return cls(float(usual), float(usual + TAIL_MARGIN * max(tail - usual, 0.1)))


SHIPPED_CALIBRATION = Calibration(usual_error=-0.42, threshold_error=2.88)
"""For the shipped predictor. `benchmarks/pixels.py` fits it on the `calibrate` clips."""
