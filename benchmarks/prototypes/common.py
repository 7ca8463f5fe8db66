"""Helpers that the simulators and the measurements share."""

from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from bipoco.arrays import Bools, Floats
from bipoco.prototypes.input.recording import MotionRecording
from bipoco.prototypes.input.trajectories import Trajectories


def as_recording(time_s: Floats, points: Floats, name: str = "simulated") -> MotionRecording:
    """From positions (frames, tracks, D) with NaN where a point is unseen."""
    frame, track = np.nonzero(np.isfinite(points).all(axis=2))
    return MotionRecording(name, Trajectories.from_rows(track, time_s[frame], points[frame, track]), time_s)


def write_csv(recording: MotionRecording, path: Path) -> Path:
    points = recording.trajectories
    table = np.column_stack([points.track, points.time_s, points.position])
    header = ",".join(["track", "time_s", *"xyz"[: points.dimensions]])
    np.savetxt(path, table, ["%d"] + ["%.6f"] * (table.shape[1] - 1), ",", header=header, comments="")
    return path


def auc(scores: Floats, anomalous: Bools) -> float:
    """Frames without a score count as 0."""
    ranks, positives = rankdata(np.nan_to_num(scores)), anomalous.sum()
    return float(
        (ranks[anomalous].sum() - positives * (positives + 1) / 2) / (positives * (~anomalous).sum())
    )
