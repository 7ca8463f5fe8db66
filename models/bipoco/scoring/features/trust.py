"""Is this a whole person, and is what the box does their own doing?"""

import numpy as np

from bipoco.boxes import extent
from bipoco.scoring.features.neighbours import Neighbours
from bipoco.scoring.features.scale import Features, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import highest, mean, quantile, total
from bipoco.tracks.skeleton import ANKLES, HIPS, KNEES, SHOULDERS


def trust_features(grid: Grid, neighbours: Neighbours) -> Features:
    width, height = np.moveaxis(extent(grid.box), -1, 0)
    shoulders_y, hips_y = (grid.pose[..., pair, 1].mean(axis=-1) for pair in (SHOULDERS, HIPS))
    # Behind a counter, the head fills more of the box, and the network finds no legs or no pose at all.
    whole = (shoulders_y - grid.box[..., 1] < 0.22 * height) & (
        grid.pose[..., KNEES + ANKLES, 2].mean(axis=-1) > 0.6
    )
    whole_share = total(whole, -1.1, 1.1) / total(~np.isnan(grid.pose[..., 0, 2]), -1.1, 1.1)
    return {
        "sure": ramp(mean(grid.detected, -3, 1.1), 0.4, 1),
        "upright_before": ramp(total(hips_y - shoulders_y > 0.15 * height, -3, -0.5), 0, 2),
        "large": log_ramp(grid.height_px / grid.size[1], 0.08, 0.2),
        "near": log_ramp(grid.height_px / grid.size[1], 0.12, 0.4),
        "sharp": log_ramp(grid.height_px, 50, 130),
        "slim": ramp(quantile(height / width, 0.6, -2, 1.1), 1.0, 1.9),
        "at_edge": ramp(mean(np.where(grid.present, grid.cut_short, np.nan), -0.6, 0.6), 0, 1),
        "crowd": ramp(np.where(grid.present, grid.present.sum(axis=0), np.nan), 2, 12),
        "covered": ramp(highest(neighbours.covered, -1, 0.3), 0.1, 0.5),
        "contact": ramp(neighbours.lately_nearby(np.ones_like(width)), 0, 0.6),
        "only_shoulders": ramp(mean(grid.pose[..., HIPS, 2].max(axis=-1), -0.6, 0.3), 0.35, 0.1),
        "half_seen": log_ramp(grid.height_px, 45, 70) * ramp(whole_share, 0.6, 0.1, unknown=0.4),
    }
