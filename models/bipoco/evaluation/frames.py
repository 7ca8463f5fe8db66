"""From each person's values to each labelled frame's."""

from collections.abc import Iterable

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.evaluation.auc import ScoredClip
from bipoco.evaluation.datasets import LabelledClip
from bipoco.tracks.resample import RATE_HZ


def frame_of(time_s: Floats) -> Ints:
    return np.rint(time_s * RATE_HZ).astype(np.intp)


def worst_per_frame(clip: LabelledClip, people: Iterable[tuple[Floats, Floats]]) -> Floats:
    """The highest value in each frame, from each person's times and values; NaN where there is none."""
    scores = np.full(len(clip.anomalous), np.nan)
    for time_s, values in people:
        frames = frame_of(time_s)
        labelled = (frames >= 0) & (frames < len(scores))
        np.fmax.at(scores, frames[labelled], values[labelled])
    return scores


def counted_frames(clip: LabelledClip, scores: Floats) -> ScoredClip:
    return clip.anomalous[clip.counted], scores[clip.counted]
