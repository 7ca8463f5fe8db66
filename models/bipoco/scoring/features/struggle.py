"""How wildly the picture moves around someone, and around those close to them."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent
from bipoco.scoring.features.neighbours import Neighbours
from bipoco.scoring.features.scale import Features, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import highest, mean, quantile, total


def struggle_features(grid: Grid, neighbours: Neighbours) -> Features:
    width, height = np.moveaxis(extent(grid.box), -1, 0)
    trunk, churn = grid.flow[:, :, 2:5, 3:5], _disorder(grid.flow[:, :, 1:6, 2:6])
    shaking = length(trunk - mean(trunk, -0.3, 0.3)).mean(axis=(2, 3))
    detected = np.nan_to_num(grid.detected)
    side_px = np.fmax(width, height)
    body = trunk.mean(axis=(2, 3))
    limbs = np.sort(length(grid.flow[:, :, 1:7] - body[:, :, None, None]).reshape(*side_px.shape, -1))[
        ..., -4:
    ]
    strike = log_ramp(highest(limbs.mean(axis=-1) * side_px, -0.6, 0.6) / grid.height_px, 0.3, 1.8)

    def lately(values: Floats) -> Floats:
        """Evidence builds over seconds: a brief track counts for less."""
        known = total(~np.isnan(values), -1.5, 0.8)
        return total(values * np.fmax(width, height), -1.5, 0.8) / (known + 3) / grid.height_px

    return {
        "shaking": log_ramp(lately(shaking), 0.03, 0.6),
        "lasting_disorder": log_ramp(quantile(churn, 0.35, -1.2, 0.8), 0.005, 0.2),
        "strike": strike,
        "contact": ramp(neighbours.lately_nearby(np.ones_like(detected)), 0, 0.6),
        "two_seen": ramp(highest(neighbours.distinct().nearby(detected) * detected, -4, 1.1), 0, 0.5),
    }


def _disorder(cells: Floats) -> Floats:
    """The speed that the cells don't share."""
    return np.asarray(length(cells).mean(axis=(2, 3)) - length(cells.mean(axis=(2, 3))))
