"""Calibrate `unusual` on normal footage alone."""

from collections.abc import Callable, Iterable

import numpy as np

from bipoco.evaluation.event_measures import NORMAL_MARGIN_S
from bipoco.evaluation.labels import Label
from bipoco.profiles.tail import alarm_threshold, block_peaks
from bipoco.results.events import MERGE_GAP_S
from bipoco.results.result import Result
from bipoco.scoring.classifier import Classifier, Head, HeadWeights
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings

ALARMS_PER_HOUR = 1.0

HIGHEST_PEAKS = 50
"""Features are bounded, so lower peaks would make the tail look longer than it is."""

LIFT = 10.0

Scored = Iterable[tuple[Result, Iterable[Label]]]


def level_for(alarms_per_hour: float, clips: Scored) -> float:
    """The log odds that the time outside the labels passes so often."""
    peaks, normal_s = [], 0.0
    for result, labels in clips:
        normal = np.ones(len(result.frames), bool)
        for label in labels:
            time_s = result.frames.time_s
            normal &= (time_s < label.start_s - NORMAL_MARGIN_S) | (time_s > label.end_s + MERGE_GAP_S)
        rows = result.tracks[normal[result.tracks.frame] & np.isfinite(result.tracks.raw_error)]
        peaks.append(block_peaks(rows.time_s, rows.raw_error))
        normal_s += normal.mean() * result.video.duration_s
    return alarm_threshold(np.sort(np.concatenate(peaks))[-HIGHEST_PEAKS:], alarms_per_hour * normal_s / 3600)


def calibrated(
    head: HeadWeights,
    score_with: Callable[[Scorer], Scored],
    sort: str = "with_pictures",
    alarms_per_hour: float = ALARMS_PER_HOUR,
) -> HeadWeights:
    """The weights stay, and only the bias moves. `sort` is the field of `Classifier` that the head is for."""
    # Low log odds are faded, so the measured ones are lifted clear of that.
    alone = Classifier(**{"with_pictures": {}, "poses_only": {}, sort: {Head.UNUSUAL: _shifted(head, LIFT)}})
    level = level_for(alarms_per_hour, score_with(Scorer(ModelSettings(), classifier=alone)))
    return _shifted(head, LIFT - level)


def _shifted(head: HeadWeights, log_odds: float) -> HeadWeights:
    head = head.model_copy(deep=True)
    for condition in head.conditions.values():
        condition.bias = round(condition.bias + log_odds, 2)
    return head
