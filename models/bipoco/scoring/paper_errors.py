"""Errors as the paper defines them: in pixels, from poses scaled by the frame."""

from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.pooling import WindowAverage
from bipoco.scoring.recipe import Pooling, Recipe
from bipoco.tracks.skeleton import JOINT_COUNT, ROOT
from bipoco.tracks.windows import PoseTable, Windows

_BATCH_SIZE = 512


@dataclass(frozen=True)
class PaperErrors:
    """For each row of the table; NaN where nothing was predicted.

    squared: the confidence-weighted squared error of section 2.3, pooled both ways
    joint_error_px: equation 12, at each window's first predicted frame
    """

    squared: dict[Pooling, Floats]
    joint_error_px: Floats


def whole_window_anchors(table: PoseTable, recipe: Recipe) -> Ints:
    return table.anchors(before=recipe.timescales[0] - 1, after=recipe.timescales[0])


def frame_windows(table: PoseTable, anchors: Ints, recipe: Recipe, frame_size: tuple[int, int]) -> Windows:
    windows = table.windows(anchors, recipe.window_offsets)
    windows.points[...] /= np.array(frame_size, np.float32)
    return windows


def paper_errors(predictor: Predictor, table: PoseTable, frame_size: tuple[int, int]) -> PaperErrors:
    recipe = predictor.spec.recipe
    (timescale,) = recipe.timescales
    offsets = recipe.future_offsets(timescale)
    pooled = {pooling: WindowAverage(len(table)) for pooling in Pooling}
    joint_error_px = np.full(len(table), np.nan, np.float32)
    all_anchors = whole_window_anchors(table, recipe)
    for start in range(0, len(all_anchors), _BATCH_SIZE):
        anchors = all_anchors[start : start + _BATCH_SIZE]
        windows = frame_windows(table, anchors, recipe, frame_size)
        (predicted,) = predictor.run(windows)
        miss = (predicted - windows.points[:, timescale:])[:, :, :ROOT]
        squared_px = miss**2 @ np.square(frame_size, dtype=np.float32)
        # Predictions are offsets from the last observed pose, so a joint missing there has none.
        confidence = windows.confidence[:, :, :ROOT]
        weights = confidence[:, timescale:] * (confidence[:, timescale - 1 : timescale] > 0)
        errors = (squared_px * weights).sum(axis=-1)
        for pooling, average in pooled.items():
            average.add_errors(anchors, offsets, errors, np.ones_like(errors), pooling)
        joint_error_px[anchors + 1] = np.sqrt((squared_px * (weights > 0)).sum(-1)).mean(1) / JOINT_COUNT
    return PaperErrors({pooling: average.mean() for pooling, average in pooled.items()}, joint_error_px)
