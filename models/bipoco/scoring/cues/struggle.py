"""How wildly the picture moves around someone, and around those close to them."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent
from bipoco.scoring.cues.company import Company
from bipoco.scoring.cues.scale import Cues, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import at, mean, total


def struggle_cues(grid: Grid, company: Company) -> Cues:
    side_px = extent(grid.box).max(axis=-1)
    # Legs move against each other in any walk, so only the upper half counts.
    upper = grid.flow[:, :, 1:4]
    strength = length(upper)
    energy = strength.mean(axis=(2, 3))
    disorder = energy - length(upper.mean(axis=(2, 3)))
    heading = (upper * strength[..., None]).sum(axis=(2, 3)) / (strength.sum(axis=(2, 3))[..., None] + 0.3)
    jolt = length(heading - at(heading, -0.2))

    def lately(values: Floats) -> Floats:
        """Evidence builds over seconds: a brief track counts for less."""
        known = total(~np.isnan(values), -1.5, 0.8)
        return total(values * side_px, -1.5, 0.8) / (known + 3) / grid.height_px

    def of_others(values: Floats) -> Floats:
        return mean(np.where(grid.present, company.nearby(values), np.nan), -1.2, 0.8)

    return {
        "energy": log_ramp(lately(energy), 0.02, 0.5),
        "disorder": log_ramp(lately(disorder), 0.003, 0.2),
        "jolts": log_ramp(lately(jolt), 0.05, 1),
        "jolts_nearby": log_ramp(of_others(np.nan_to_num(jolt)), 0.05, 1),
        "contact": ramp(of_others(np.ones_like(jolt)), 0, 0.6),
    }
