"""Score the clips of a `labels.csv`, and report the event measures."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from bipoco.evaluation.clip_scorer import ClipScorer
from bipoco.evaluation.contact_sheet import ContactSheet
from bipoco.evaluation.event_measures import (
    JudgedClip,
    judge_clip,
    measure_cameras,
    measure_events,
    measure_whole_clips,
)
from bipoco.evaluation.labels import ClipLabels
from bipoco.progress import ProgressCallback, ignore_progress, share
from bipoco.results.result import Result
from bipoco.video.pauses import before_pauses


def evaluate_labels(
    clips: Sequence[ClipLabels],
    scorer: ClipScorer,
    sheet: ContactSheet | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> dict[str, Any]:
    judged, described, model = [], [], {}
    with TemporaryDirectory(prefix="bipoco-") as folder:
        tracks_path = Path(folder) / "tracks"
        for done, clip in enumerate(clips):
            report = share(on_progress, done / len(clips), 1 / len(clips))
            result = scorer.score(
                clip.path, tracks_path if sheet else None, report, clip.labelled_s, clip.camera
            )
            judged.append(judge_result(clip, result))
            described.append(_describe(judged[-1], result))
            model = asdict(result.model)
            if sheet:
                sheet.add(judged[-1], result, tracks_path)
    return {
        "model": model,
        "threshold": scorer.threshold,
        "overall": measure_events(judged),
        "cameras": measure_cameras(judged),
        "whole_clips": measure_whole_clips(judged),
        "clips": described,
    }


def judge_result(clip: ClipLabels, result: Result) -> JudgedClip:
    peak_score = float(np.fmax.reduce(result.frames.score, initial=np.nan))
    return judge_clip(clip, result.events, result.video.duration_s, peak_score, _unseen(result))


def _unseen(result: Result) -> list[tuple[float, float]]:
    """Damage, and the pauses of a recorder that saves only what moves."""
    time_s = result.frames.time_s
    pauses = [(float(time_s[at]), float(time_s[at + 1])) for at in before_pauses(time_s)]
    return [(gap.start_s, gap.end_s) for gap in result.gaps] + pauses


def _describe(judged: JudgedClip, result: Result) -> dict[str, Any]:
    return {
        "file": judged.clip.name,
        "camera": judged.clip.camera,
        "duration_s": result.video.duration_s,
        "peak_score": None if np.isnan(judged.peak_score) else judged.peak_score,
        "warnings": result.warnings,
        "happenings": [
            {
                "row": each.label.row.number,
                "kind": each.label.kind,
                "start_s": each.label.start_s,
                "end_s": each.label.end_s,
                "caught": each.caught,
                "named": each.named,
                "delay_s": each.delay_s,
            }
            for each in judged.happenings
        ],
        "events": [{**asdict(event), "false": event in judged.false_events} for event in judged.events],
    }
