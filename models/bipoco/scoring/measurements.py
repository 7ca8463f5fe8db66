"""Run the default model over every window of a pose table."""

from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.pooling import WindowAverage
from bipoco.scoring.recipe import MIN_CONFIDENCE, MOTION_OFFSETS, Motion
from bipoco.tracks.skeleton import ROOT
from bipoco.tracks.windows import POINT_COUNT, PoseTable

ALL_TIME = (-np.inf, np.inf)

_BATCH_SIZE = 1024
_ERROR_FLOOR = 0.1
"""Added before the logarithm, so that someone perfectly still doesn't run off to minus infinity."""


@dataclass(frozen=True)
class Measurements:
    """For each row of the table; NaN where the model had nothing to go on.

    errors: (timescales, N, 18), distance from the predictions in body heights, pooled over windows
    predicted: (N, 18, 2), pixels, from the middle timescale
    motion: (N, kinds), log odds against real motion
    """

    errors: Floats
    predicted: Floats
    motion: Floats


def measure(
    predictor: Predictor, table: PoseTable, anchors_s: tuple[float, float] = ALL_TIME
) -> Measurements:
    """Only the windows anchored between those times are run."""
    recipe = predictor.spec.recipe
    errors = [WindowAverage(len(table), (POINT_COUNT,)) for _ in recipe.timescales]
    predicted_px = WindowAverage(len(table), (POINT_COUNT, 2))
    motion = np.full((len(table), len(Motion)), np.nan, np.float32)
    window_offsets = recipe.window_offsets
    motion_columns = recipe.columns(MOTION_OFFSETS)
    all_anchors = table.anchors(before=0, after=0)
    all_anchors = all_anchors[
        (table.time_s[all_anchors] >= anchors_s[0]) & (table.time_s[all_anchors] <= anchors_s[1])
    ]

    for start in range(0, len(all_anchors), _BATCH_SIZE):
        anchors = all_anchors[start : start + _BATCH_SIZE]
        windows = table.body_windows(anchors, window_offsets)
        predicted, log_odds = predictor.run(windows)
        seen = windows.confidence >= MIN_CONFIDENCE
        present = seen[:, motion_columns, ROOT]
        moved = (present[:, 1:] & present[:, :-1]).any(axis=1)
        motion[anchors[moved]] = log_odds[moved]

        for index, frames in enumerate(recipe.timescales):
            offsets = recipe.future_offsets(frames)
            future = recipe.columns(offsets)
            *_, previous, last = recipe.columns(recipe.observed_offsets(frames))
            # A prediction needs the joint's last position, and one earlier frame to show the speed.
            made = seen[:, last, None] & seen[:, previous, None, ROOT:]
            miss = predicted[:, index] - windows.points[:, future]
            known = (made & seen[:, future]).astype(np.float32)
            errors[index].add_errors(anchors, offsets, np.hypot(*miss.T).T, known, recipe.pooling)
            if index == len(recipe.timescales) // 2:
                pose_px = predicted[:, index] * table.height_px[anchors, None, None, None]
                pose_px += table.points[anchors, None, None, ROOT]
                shown = (made & seen[:, future, ROOT:]).astype(np.float32)
                predicted_px.add(anchors, offsets, pose_px, shown[..., None])
    return Measurements(np.stack([average.mean() for average in errors]), predicted_px.mean(), motion)


def log_error(measurements: Measurements, table: PoseTable, joint_scales: list[list[float]]) -> Floats:
    """(N,): the log of the confidence-weighted joint error, averaged over the timescales that have one.

    Each joint counts in units of its own typical error, so the result doesn't depend on which are visible.
    """
    scaled = np.nan_to_num(measurements.errors) / np.array(joint_scales, np.float32)[:, None]
    weights = np.where(np.isnan(measurements.errors), 0, table.confidence)
    measured = weights.any(axis=-1)
    errors = (scaled * weights).sum(axis=-1) / np.where(measured, weights.sum(axis=-1), 1)
    total: Floats = (np.log(errors + _ERROR_FLOOR) * measured).sum(axis=0)
    return total / np.where(measured.any(axis=0), measured.sum(axis=0), np.nan)
