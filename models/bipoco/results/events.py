"""Merge frames over the threshold into events."""

from dataclasses import dataclass

import numpy as np

from bipoco.results.frames import FrameScores

DEFAULT_THRESHOLD = 0.5

MERGE_GAP_S = 1.0
"""A dip shorter than this, as when a runner passes behind someone, doesn't split an event."""


@dataclass(frozen=True)
class Event:
    """Both ends are inclusive. `track_ids` are the people over the threshold, worst first."""

    start_frame: int
    end_frame: int
    start_s: float
    end_s: float
    peak_frame: int
    peak_score: float
    track_ids: list[int]


def find_events(frames: FrameScores, threshold: float = DEFAULT_THRESHOLD) -> list[Event]:
    over = np.flatnonzero(frames.score.astype(np.float64) > threshold)
    if len(over) == 0:
        return []
    splits = (np.diff(frames.time_s[over]) > MERGE_GAP_S) & (np.diff(over) > 1)
    runs = np.split(over, np.flatnonzero(splits) + 1)
    return [_describe(frames, int(run[0]), int(run[-1]), threshold) for run in runs]


def _describe(frames: FrameScores, first: int, last: int, threshold: float) -> Event:
    scores = frames.scores[first : last + 1].astype(np.float64)
    over = scores > threshold
    worst_first = frames.track_ids[first : last + 1][over][np.argsort(-scores[over], kind="stable")]
    peak = first + int(np.nanargmax(scores[:, 0]))
    return Event(
        start_frame=first,
        end_frame=last,
        start_s=round(float(frames.time_s[first]), 6),
        end_s=round(float(frames.time_s[last]), 6),
        peak_frame=peak,
        peak_score=float(frames.score[peak]),
        track_ids=list(dict.fromkeys(worst_first.tolist())),
    )
