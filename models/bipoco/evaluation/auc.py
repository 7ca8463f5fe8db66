"""Frame-level ROC AUC under three protocols. A clip's scores are NaN in frames where nobody was scored."""

from collections.abc import Sequence

import numpy as np

from bipoco.arrays import Bools, Floats

ScoredClip = tuple[Bools, Floats]
"""Whether each frame is anomalous, and its score."""


def roc_auc(anomalous: Bools, scores: Floats) -> float | None:
    """The chance that an anomalous frame outscores a normal one; None unless there are both kinds.

    Ties count half, and NaN ranks below every score: an empty frame raises no alarm.
    """
    scores = np.where(np.isnan(scores), -np.inf, scores)
    positive, negative = scores[anomalous], np.sort(scores[~anomalous])
    if len(positive) == 0 or len(negative) == 0:
        return None
    beaten = np.searchsorted(negative, positive, "left") + np.searchsorted(negative, positive, "right")
    return float(beaten.sum() / (2 * len(positive) * len(negative)))


def pooled_auc(clips: Sequence[ScoredClip]) -> float | None:
    """One ranking of all frames of all clips, with the scores as they are."""
    if not clips:
        return None
    anomalous, scores = zip(*clips, strict=True)
    return roc_auc(np.concatenate(anomalous), np.concatenate(scores))


def per_clip_auc(clips: Sequence[ScoredClip]) -> float | None:
    """The mean over the clips that have both kinds of frame."""
    aucs = [auc for clip in clips if (auc := roc_auc(*clip)) is not None]
    return float(np.mean(aucs)) if aucs else None


def paper_protocol_auc(clips: Sequence[ScoredClip]) -> float | None:
    """Only frames with a scored person, scaled to 0..1 within each clip, then pooled."""
    scaled = []
    for anomalous, scores in clips:
        scored = ~np.isnan(scores)
        if scored.any():
            kept = scores[scored].astype(np.float64)
            scaled.append((anomalous[scored], (kept - kept.min()) / (np.ptp(kept) or 1)))
    return pooled_auc(scaled)


def auc_protocols(clips: Sequence[ScoredClip]) -> dict[str, float | None]:
    return {
        "all_frames": pooled_auc(clips),
        "per_clip": per_clip_auc(clips),
        "paper_protocol": paper_protocol_auc(clips),
    }
