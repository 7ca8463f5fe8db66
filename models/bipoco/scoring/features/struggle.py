"""How wildly the picture moves around someone, and around those close to them."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent
from bipoco.scoring.features.neighbours import Neighbours
from bipoco.scoring.features.scale import Features, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import highest, mean, quantile, total
from bipoco.tracks.skeleton import ANKLES, SHOULDERS, WRISTS


def struggle_features(grid: Grid, neighbours: Neighbours) -> Features:
    width, height = np.moveaxis(extent(grid.box), -1, 0)
    trunk, churn = grid.flow[:, :, 2:5, 3:5], _disorder(grid.flow[:, :, 1:6, 2:6])
    shaking = length(trunk - mean(trunk, -0.3, 0.3)).mean(axis=(2, 3))
    detected = np.nan_to_num(grid.detected)
    speed_change = length(mean(grid.velocity, 0, 0.2) - mean(grid.velocity, -0.4, -0.2))

    def lately(values: Floats) -> Floats:
        """Evidence builds over seconds: a brief track counts for less."""
        known = total(~np.isnan(values), -1.5, 0.8)
        return total(values * np.fmax(width, height), -1.5, 0.8) / (known + 3) / grid.height_px

    return {
        "shaking": log_ramp(lately(shaking), 0.03, 0.6),
        "lasting_disorder": log_ramp(quantile(churn, 0.35, -1.2, 0.8), 0.005, 0.2),
        "jolt": log_ramp(highest(speed_change, -0.6, 0.7) / grid.height_px, 0.15, 1.0),
        "blow": _blow(grid),
        "two_seen": ramp(highest(neighbours.distinct().nearby(detected) * detected, -4, 1.1), 0, 0.5),
    }


def _blow(grid: Grid) -> Floats:
    """A foot that is raised far above the other, or an arm that reaches out at the height of the shoulder."""
    joints_px = np.where(grid.pose[..., 2:] > 0.4, grid.pose[..., :2], np.nan)
    kick_px = np.abs(np.diff(joints_px[..., ANKLES, 1]))[..., 0]
    across_px, down_px = np.moveaxis(joints_px[..., WRISTS, :] - joints_px[..., SHOULDERS, :], -1, 0)
    punch_px = np.fmax.reduce(np.abs(across_px) - 1.2 * down_px.clip(min=0), axis=-1)
    kick, punch = (highest(each, -1, 0.8) / grid.height_px for each in (kick_px, punch_px))
    return np.maximum(ramp(kick, 0.12, 0.35), ramp(punch, 0, 0.22))


def _disorder(cells: Floats) -> Floats:
    """The speed that the cells don't share."""
    return np.asarray(length(cells).mean(axis=(2, 3)) - length(cells.mean(axis=(2, 3))))
