"""How fast someone goes, in body heights a second, and whether on legs or on wheels."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent
from bipoco.scoring.cues.company import Company
from bipoco.scoring.cues.scale import Cues, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import highest, mean, quantile, total

RUNNING_STEPS_HZ = 2.8

HEIGHT_OVER_WIDTH = 2.3
"""From above, or behind a desk, a body looks shorter than it is, but no narrower."""


def pace_cues(grid: Grid, company: Company) -> Cues:
    # A box that lies within a nearer person's takes on that person's motion.
    velocity = np.where(highest(company.covered, -0.1, 0)[..., None] > 0.4, np.nan, grid.velocity)
    known = ~np.isnan(velocity[..., 0])
    body_px = np.fmax(grid.height_px, HEIGHT_OVER_WIDTH * quantile(extent(grid.box)[..., 0], 0.5, -2, 1.1))

    def speed_px_s(reach_s: float) -> Floats:
        return length(total(velocity, -reach_s, reach_s)) / (total(known, -reach_s, reach_s) + 1)

    speed = speed_px_s(0.5) / grid.height_px
    bob = velocity[..., 1] - mean(velocity[..., 1], -0.2, 0.2)
    phase = 2 * np.pi * RUNNING_STEPS_HZ * grid.time_s
    beat = np.hypot(total(bob * np.cos(phase), -0.6, 0.8), total(bob * np.sin(phase), -0.6, 0.8))
    bicycle = total(grid.riding, -3, 1.1) / (total(~np.isnan(grid.riding), -3, 1.1) + 0.7)
    return {
        "speed": log_ramp(speed, 0.4, 2.5),
        "steady_speed": log_ramp(speed_px_s(1.1) / body_px, 0.4, 2.5),
        "followed": ramp(total(known, -1.1, 1.1), 2, 12),
        "cadence": ramp(beat / (total(known, -0.6, 0.8) + 3) / grid.height_px, 0.01, 0.13),
        "bicycle": ramp(bicycle, 0, 0.7),
        "moving": ramp(speed, 0.2, 0.6),
        "travels": ramp(length(mean(velocity, -1.5, 1.1)) / grid.height_px, 0.1, 1),
    }
