"""How wildly the picture moves around someone, and around those close to them."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent
from bipoco.scoring.features.neighbours import Neighbours
from bipoco.scoring.features.scale import Features, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import highest, mean, quantile, total
from bipoco.tracks.body import strike


def struggle_features(grid: Grid, neighbours: Neighbours) -> Features:
    width, height = np.moveaxis(extent(grid.box), -1, 0)
    trunk, churn = grid.flow[:, :, 2:5, 3:5], _disorder(grid.flow[:, :, 1:6, 2:6])
    shaking = length(trunk - mean(trunk, -0.3, 0.3)).mean(axis=(2, 3))
    detected = np.nan_to_num(grid.detected)
    speed_change = length(mean(grid.velocity, 0, 0.2) - mean(grid.velocity, -0.4, -0.2))
    jolt = log_ramp(highest(speed_change, -0.6, 0.7) / grid.height_px, 0.15, 1.0)

    def of_either(values: Floats) -> Floats:
        return np.maximum(values, neighbours.nearby(values * grid.present))

    def lately(values: Floats) -> Floats:
        """Evidence builds over seconds: a brief track counts for less."""
        known = total(~np.isnan(values), -1.5, 0.8)
        return total(values * np.fmax(width, height), -1.5, 0.8) / (known + 3) / grid.height_px

    return {
        "shaking": log_ramp(lately(shaking), 0.03, 0.6),
        "lasting_disorder": log_ramp(quantile(churn, 0.35, -1.2, 0.8), 0.005, 0.2),
        # A handshake has the outstretched arm too, but jolts nobody.
        "blow": np.minimum(of_either(highest(strike(grid.pose, grid.height_px), -1, 0.8)), of_either(jolt)),
        "two_seen": ramp(highest(neighbours.distinct().nearby(detected) * detected, -4, 1.1), 0, 0.5),
    }


def _disorder(cells: Floats) -> Floats:
    """The speed that the cells don't share."""
    return np.asarray(length(cells).mean(axis=(2, 3)) - length(cells.mean(axis=(2, 3))))
