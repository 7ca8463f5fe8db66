"""Evaluate a predictor on a labelled track set, with the same score that the product gives."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from bipoco.arrays import Floats
from bipoco.evaluation.auc import ScoredClip, auc_protocols
from bipoco.evaluation.datasets import LabelledClip
from bipoco.evaluation.frames import counted_frames, worst_per_frame
from bipoco.profiles import Profile
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.scoring.scorer import Scorer
from bipoco.track_pipeline import score_recording
from bipoco.tracks.files.recording import Recording
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.skeleton import ROOT
from bipoco.tracks.track import Track
from bipoco.tracks.windows import PoseTable

VALIDATION_EVERY = 4
"""Settings are chosen on every fourth test clip in name order, starting with the first."""

_SPEED_REACH = 3
_SMOOTHING_S = 0.4


def evaluate_track_set(
    scorer: Scorer,
    clips: Sequence[LabelledClip],
    size: tuple[int, int] | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> dict[str, Any]:
    """The AUCs of the score, of the predictor's error alone, and of two baselines."""

    def baseline(values_of: Callable[[list[Track]], list[Floats]]) -> dict[str, float | None]:
        scored = []
        for clip in clips:
            people = zip((track.time_s for track in clip.tracks), values_of(clip.tracks), strict=True)
            scored.append(counted_frames(clip, worst_per_frame(clip, people)))
        return auc_protocols(scored)

    sizes = baseline(lambda tracks: [track.height_px for track in tracks])
    scores, errors = score_clips(scorer, clips, size, None, on_progress)
    baselines = {"speed": baseline(_speeds), "size": sizes}
    return split_aucs(scores) | {"prediction_error": split_aucs(errors), "baselines": baselines}


def score_clips(
    scorer: Scorer,
    clips: Sequence[LabelledClip],
    size: tuple[int, int] | None,
    profile: Profile | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> tuple[list[ScoredClip], list[ScoredClip]]:
    """By the frames' scores, and by their prediction errors."""
    scores, errors = [], []
    for done, clip in enumerate(clips, 1):
        recording = Recording(clip.tracks, RATE_HZ, size, len(clip.anomalous))
        frames = score_recording(recording, scorer, profile=profile).frames
        scores.append(counted_frames(clip, frames.score))
        errors.append(counted_frames(clip, frames.prediction_error))
        on_progress(done / len(clips))
    return scores, errors


def split_aucs(clips: list[ScoredClip]) -> dict[str, Any]:
    return {
        "clips": len(clips),
        "frames": sum(len(scores) for _, scores in clips),
        "auc": auc_protocols(clips),
        "validation": auc_protocols(clips[::VALIDATION_EVERY]),
        "held_out": auc_protocols([clip for i, clip in enumerate(clips) if i % VALIDATION_EVERY]),
    }


def _speeds(tracks: Sequence[Track]) -> list[Floats]:
    """In body heights a second, smoothed."""
    table = PoseTable.from_tracks(tracks)
    rows = table.anchors(_SPEED_REACH, _SPEED_REACH)
    travel_px = table.points[rows + _SPEED_REACH, ROOT] - table.points[rows - _SPEED_REACH, ROOT]
    speed = np.full(len(table), np.nan)
    speed[rows] = np.linalg.norm(travel_px, axis=-1) / table.height_px[rows] * RATE_HZ / (2 * _SPEED_REACH)
    return [
        np.interp(track.time_s, table.time_s[own], _smooth(speed[own]))
        if len(speed[own])
        else track.time_s * np.nan
        for track, own in zip(tracks, table.track_rows(), strict=True)
    ]


def _smooth(values: Floats) -> Floats:
    """A thinly measured stretch is pulled toward 0, since brief tracks are mostly tracking errors."""
    both = np.stack([np.nan_to_num(values), ~np.isnan(values)])
    total, measured = gaussian_filter1d(both, _SMOOTHING_S * RATE_HZ, mode="constant", truncate=2)
    return np.where(measured >= 0.1, 1.5 * total / (measured + 0.5), np.nan)
