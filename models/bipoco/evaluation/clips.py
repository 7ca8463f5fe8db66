"""Accuracy from pixels: score the videos of a `clips.csv`, and compare with their labels."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bipoco.errors import InputError
from bipoco.evaluation.auc import auc_protocols, roc_auc
from bipoco.evaluation.clip_list import Clip, Role, read_clip_list
from bipoco.evaluation.clip_scorer import ClipScorer
from bipoco.progress import ProgressCallback, ignore_progress, share
from bipoco.results.events import DEFAULT_THRESHOLD, find_events
from bipoco.results.frames import FrameScores


def evaluate_clips(
    clip_list: Path, scorer: ClipScorer, on_progress: ProgressCallback = ignore_progress
) -> dict[str, Any]:
    clips = [clip for clip in read_clip_list(clip_list) if clip.role is not Role.CALIBRATE]
    if missing := [clip.path.name for clip in clips if not clip.path.exists()]:
        raise InputError(f"{clip_list} names videos that are not beside it: {', '.join(missing)}.")
    scores, model = {}, {}
    for done, clip in enumerate(clips):
        report = share(on_progress, done / len(clips), 1 / len(clips))
        result = scorer.score(clip.path, on_progress=report)
        scores[clip], model = result.frames, vars(result.model)
    return {"model": model, **measure_clips(scores, scorer.threshold)}


def measure_clips(scores: Mapping[Clip, FrameScores], threshold: float = DEFAULT_THRESHOLD) -> dict[str, Any]:
    """AUC over the `auc` clips, how many `event` clips were caught, and the events in the `quiet` ones."""
    clips = [_describe(clip, frames, threshold) for clip, frames in scores.items()]
    labelled = [
        (clip.labels(len(frames)), frames.score) for clip, frames in scores.items() if clip.role is Role.AUC
    ]
    event_clips = [clip for clip in clips if clip["role"] == Role.EVENT]
    quiet_clips = [clip for clip in clips if clip["role"] == Role.QUIET]
    return {
        "auc": auc_protocols(labelled),
        "event_clips": {"total": len(event_clips), "caught": sum(clip["caught"] > 0 for clip in event_clips)},
        "quiet_clips": {
            "total": len(quiet_clips),
            "events": sum(len(clip["events"]) for clip in quiet_clips),
        },
        "clips": clips,
    }


def _describe(clip: Clip, frames: FrameScores, threshold: float) -> dict[str, Any]:
    events = [(event.start_frame, event.end_frame) for event in find_events(frames, threshold)]
    return {
        "file": clip.path.name,
        "role": str(clip.role),
        "auc": roc_auc(clip.labels(len(frames)), frames.score) if clip.role is Role.AUC else None,
        "anomalies": len(clip.anomalies),
        "caught": sum(
            any(start <= last and end >= first for start, end in events) for first, last in clip.anomalies
        ),
        "events": events,
    }
