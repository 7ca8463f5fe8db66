"""Evaluate a model of the paper's recipe as the paper does: no smoothing, and both ways of pooling."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bipoco.evaluation.auc import ScoredClip, auc_protocols
from bipoco.evaluation.datasets import LabelledClip
from bipoco.evaluation.frames import counted_frames, frame_of, worst_per_frame
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.paper_errors import paper_errors
from bipoco.scoring.recipe import Pooling
from bipoco.tracks.windows import PoseTable


def evaluate_paper_model(
    predictor: Predictor,
    clips: Sequence[LabelledClip],
    frame_size: tuple[int, int],
    on_progress: ProgressCallback = ignore_progress,
) -> dict[str, Any]:
    """`with_left_out_frames` turns HR-Avenue into Avenue, and is the same as the rest for other sets."""
    scores: dict[Pooling, list[ScoredClip]] = {pooling: [] for pooling in Pooling}
    joint_errors, anomalous, counted = [], [], []
    for done, clip in enumerate(clips, 1):
        table = PoseTable.from_tracks(clip.tracks)
        errors = paper_errors(predictor, table, frame_size)
        for pooling, squared in errors.squared.items():
            scores[pooling].append((clip.anomalous, worst_per_frame(clip, [(table.time_s, squared)])))
        frames = frame_of(table.time_s).clip(0, len(clip.anomalous) - 1)
        joint_errors.append(errors.joint_error_px)
        anomalous.append(clip.anomalous[frames])
        counted.append(clip.counted[frames])
        on_progress(done / len(clips))

    def joint_error_px(among: Any) -> dict[str, float]:
        error, label = np.concatenate(joint_errors)[among], np.concatenate(anomalous)[among]
        return {"normal": float(np.nanmean(error[~label])), "anomalous": float(np.nanmean(error[label]))}

    pooled = {
        pooling.value: auc_protocols([counted_frames(c, s) for c, (_, s) in zip(clips, scored, strict=True)])
        for pooling, scored in scores.items()
    }
    return {
        "auc": pooled[predictor.spec.recipe.pooling],
        "pooling": pooled,
        "joint_error_px": joint_error_px(np.concatenate(counted)),
        "with_left_out_frames": {
            "pooling": {pooling.value: auc_protocols(scored) for pooling, scored in scores.items()},
            "joint_error_px": joint_error_px(slice(None)),
        },
    }
