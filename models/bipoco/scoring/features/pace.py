"""How fast someone goes, in body heights a second, and whether on legs or on wheels."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent
from bipoco.scoring.features.neighbours import Neighbours
from bipoco.scoring.features.scale import Features, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import highest, mean, quantile, total
from bipoco.tracks.skeleton import ANKLES, KNEES

BODY_AREA = 0.2
"""In square body heights. From above a body looks shorter than it is, but covers about as much."""

DOWNWARD_GAIN = 1.4
"""The floor is foreshortened, so a step up or down the picture is longer than it looks."""


def pace_features(grid: Grid, neighbours: Neighbours) -> Features:
    width, height = np.moveaxis(extent(grid.box), -1, 0)
    # A box that lies within a nearer person's takes on that person's motion.
    own = np.where(highest(neighbours.covered, -0.1, 0)[..., None] > 0.4, np.nan, grid.velocity)
    known = ~np.isnan(own[..., 0])
    steady = total(own, -0.9, 0.9) / (total(known, -0.9, 0.9) + 1)[..., None]
    area_px = quantile(np.nan_to_num(grid.foreground, nan=0.5).clip(min=0.3) * width * height, 0.6, -2, 1.1)
    body_px = np.fmax(grid.height_px, np.sqrt(area_px / BODY_AREA))

    bob = grid.velocity[..., 1] - mean(grid.velocity[..., 1], -0.2, 0.2)
    bounce = mean(np.abs(bob), -0.9, 0.9) / grid.height_px
    bicycle = total(grid.riding, -3, 1.1) / (total(~np.isnan(grid.riding), -3, 1.1) + 0.7)
    straight = ramp(
        length(total(grid.velocity, -0.7, 0.7)) / total(length(grid.velocity), -0.7, 0.7), 0.6, 0.95
    )
    followed = ramp(total(known, -1.1, 1.1), 2, 12)
    walking = ramp(length(mean(grid.velocity, -0.9, 0.9)) / grid.height_px, 0.25, 0.55) * straight * followed
    speed = length(steady * [1, DOWNWARD_GAIN]) / body_px
    hurrying = ramp(speed, 0.9, 1.4) * grid.present
    # A small or slow box jitters as much as a runner bounds.
    bounds = log_ramp(grid.height_px / grid.size[1], 0.12, 0.4) * ramp(speed, 0.7, 1.1)
    return {
        "speed": log_ramp(speed, 0.4, 2.5),
        # People stop for a fight, or keep away from it.
        "traffic": ramp(np.broadcast_to(walking.sum(axis=0), walking.shape), 0.5, 4),
        "others_flee": ramp((hurrying.sum(axis=0) - hurrying) / (grid.present.sum(axis=0) + 2), 0, 0.5),
        "travels": ramp(length(mean(own, -1.5, 1.1)) / grid.height_px, 0.1, 1),
        "followed": followed,
        "legs_seen": ramp(mean(grid.pose[..., ANKLES + KNEES, 2].mean(axis=-1), -1.1, 1.1), 0.2, 0.7),
        "bounce": ramp(bounce, 0.02, 0.25),
        "bounding": ramp(bounce, 0.1, 0.25) * bounds,
        "bicycle": ramp(bicycle, 0, 0.7),
        "approaches": ramp(np.minimum(_growth(width), _growth(height)), 1.05, 1.35),
    }


def _growth(side_px: Floats) -> Floats:
    return quantile(side_px, 0.5, 0.2, 1.1) / quantile(side_px, 0.5, -1.1, -0.2)
