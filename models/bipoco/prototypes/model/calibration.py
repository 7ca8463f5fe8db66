"""Weigh evidence against what held-out normal examples showed, so that an error of 1 is the threshold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bipoco.arrays import Floats
from bipoco.prototypes.input.motion import PointMotion
from bipoco.prototypes.model.evidence import TrajectoryEvidence

_MARGIN = 1.3
_QUANTILE = 0.98
_LEAST_DEVIATION = 2.2
_LEAST_STRAY = 1.2
_LEAST_RECORDING = 0.45
_GONE = 2.0
"""The error of a part that has been missing for just too long; it rises slowly with the time."""


@dataclass(frozen=True)
class PointErrors:
    """Errors of the recorded rows, NaN for background, of the rows of `missing`, and of all together."""

    recorded: Floats
    missing: PointMotion
    of_missing: Floats
    overall: float


@dataclass(frozen=True)
class ResidualThresholds:
    """Where each kind of evidence reaches an error of 1."""

    deviation: float
    stray: float
    dropout_steps: float
    pause_steps: float
    recording: float = 1.0

    @classmethod
    def fit(cls, normal: Sequence[TrajectoryEvidence], dropout_steps: float, pause_steps: float) -> Self:
        """`dropout_steps` and `pause_steps` are the least to tolerate, whatever the examples show."""

        def usual_worst(values: Sequence[Floats]) -> float:
            worst = [_step_maxima(one, value) for one, value in zip(normal, values, strict=True)]
            return float(np.quantile(np.concatenate(worst), _QUANTILE))

        thresholds = cls(
            max(_LEAST_DEVIATION, _MARGIN * usual_worst([one.deviation for one in normal])),
            max(_LEAST_STRAY, _MARGIN * usual_worst([one.stray for one in normal])),
            max(dropout_steps, _MARGIN * max(int(one.missing_for.max(initial=0)) for one in normal)),
            max(pause_steps, _MARGIN * max(int(one.unexplained_for.max()) for one in normal)),
        )
        overall = max(
            thresholds.errors(one, np.zeros(one.motion.position.shape[1])).overall for one in normal
        )
        return replace(thresholds, recording=max(_LEAST_RECORDING, _MARGIN * overall))

    def errors(self, evidence: TrajectoryEvidence, centre: Floats) -> PointErrors:
        """Where the whole motion is missing, one point at `centre`, (D,) or (steps, D), stands for it."""
        motion, missing = evidence.motion, evidence.missing
        recorded = np.maximum(evidence.deviation / self.deviation, (evidence.stray / self.stray) ** 2)
        unexplained = evidence.unexplained_for[motion.step] > self.pause_steps
        recorded = np.where(evidence.belongs, np.maximum(recorded, _GONE * unexplained), np.nan)

        lost = evidence.missing_for > self.dropout_steps
        patience = max(self.dropout_steps, self.pause_steps)
        absent = np.flatnonzero(evidence.absent_for > patience)
        centres = np.broadcast_to(centre, (motion.steps, motion.position.shape[1]))
        gone = PointMotion(
            np.concatenate([np.zeros(len(absent), int), missing.track[lost] + 1]),
            np.concatenate([absent, missing.step[lost]]),
            np.concatenate([centres[absent], missing.position[lost]]),
            motion.recorded,
        )
        overdue = np.concatenate(
            [evidence.absent_for[absent] / patience, evidence.missing_for[lost] / self.dropout_steps]
        )
        of_missing = _GONE + 1 - 1 / overdue

        # Unmatched points under the threshold are a cloud's ordinary surplus, and would blur the whole.
        matched = evidence.belongs & ~np.isnan(evidence.predicted[:, 0])
        telling = np.where(recorded > 1, recorded, evidence.deviation / self.deviation)[
            matched | (recorded > 1)
        ]
        together = np.concatenate([telling, of_missing])
        overall = float(np.sqrt(np.mean(together**2))) if len(together) else _GONE
        return PointErrors(recorded, gone, of_missing, overall)


def _step_maxima(evidence: TrajectoryEvidence, values: Floats) -> Floats:
    worst = np.zeros(evidence.motion.steps)
    np.maximum.at(worst, evidence.motion.step, values * evidence.belongs)
    return worst


def to_score(error: Floats) -> Floats:
    """From 0 to 1, rising strictly, and 0.5 at an error of 1."""
    return error**2 / (1 + error**2)
