"""Evaluate a predictor on a labelled track set, with the same score that the product gives."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from bipoco.arrays import Floats
from bipoco.evaluation.auc import ScoredClip, auc_protocols
from bipoco.evaluation.datasets import LabelledClip
from bipoco.evaluation.frames import counted_frames, worst_per_frame
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.scoring.terms import TERM_NAMES, combine, smooth
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.tracks.resample import RATE_HZ
from bipoco.tracks.skeleton import ROOT
from bipoco.tracks.track import Track
from bipoco.tracks.windows import PoseTable

VALIDATION_EVERY = 4
"""Settings are chosen on every fourth test clip in name order, starting with the first."""

_SPEED_REACH = 3


def evaluate_track_set(
    scorer: TrackScorer, clips: Sequence[LabelledClip], on_progress: ProgressCallback = ignore_progress
) -> dict[str, Any]:
    """The AUCs of the score; of each term alone; of the score without each; and of two baselines."""
    scored: defaultdict[tuple[str, str], list[ScoredClip]] = defaultdict(list)
    for done, clip in enumerate(clips, 1):
        people = scorer.score(clip.tracks)
        times = [track.time_s for track in clip.tracks]
        variants = {("score", ""): [person.raw_error for person in people]}
        for name in TERM_NAMES:
            variants["terms", name] = [person.terms[name] for person in people]
            variants["without", name] = [combine(person.terms, without=name) for person in people]
        variants["baselines", "speed"] = _speeds(clip.tracks)
        variants["baselines", "size"] = [track.height_px for track in clip.tracks]
        for key, values in variants.items():
            scored[key].append(counted_frames(clip, worst_per_frame(clip, zip(times, values, strict=True))))
        on_progress(done / len(clips))

    report = split_aucs(scored.pop(("score", "")))
    for (group, name), variant in scored.items():
        report.setdefault(group, {})[name] = auc_protocols(variant)
    return report


def split_aucs(clips: list[ScoredClip]) -> dict[str, Any]:
    return {
        "clips": len(clips),
        "frames": sum(len(scores) for _, scores in clips),
        "auc": auc_protocols(clips),
        "validation": auc_protocols(clips[::VALIDATION_EVERY]),
        "held_out": auc_protocols([clip for i, clip in enumerate(clips) if i % VALIDATION_EVERY]),
    }


def _speeds(tracks: Sequence[Track]) -> list[Floats]:
    """In body heights a second, smoothed like the terms."""
    table = PoseTable.from_tracks(tracks)
    rows = table.anchors(_SPEED_REACH, _SPEED_REACH)
    travel_px = table.points[rows + _SPEED_REACH, ROOT] - table.points[rows - _SPEED_REACH, ROOT]
    speed = np.full(len(table), np.nan)
    speed[rows] = np.linalg.norm(travel_px, axis=-1) / table.height_px[rows] * RATE_HZ / (2 * _SPEED_REACH)
    return [
        np.interp(track.time_s, table.time_s[own], smooth(speed[own]))
        for track, own in zip(tracks, table.track_rows(), strict=True)
    ]
