"""Is this a whole person, and is what the box does their own doing?"""

import numpy as np

from bipoco.boxes import extent
from bipoco.scoring.cues.company import Company
from bipoco.scoring.cues.scale import Cues, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import highest, mean, quantile, total


def trust_cues(grid: Grid, company: Company) -> Cues:
    width, height = np.moveaxis(extent(grid.box), -1, 0)
    return {
        "detected": ramp(highest(grid.detected, -3, 1.1), 0.5, 1),
        "detected_before": ramp(highest(grid.detected, -4, -0.3), 0.5, 1),
        "posed": ramp(total(~np.isnan(grid.pose[..., 0, 0]), -2, 1.1), 0, 3),
        "lasting": ramp(total(grid.present, -2, 1.1), 3, 15),
        "large": log_ramp(grid.height_px / grid.size[1], 0.08, 0.2),
        "sharp": log_ramp(grid.height_px, 25, 70),
        "slim": ramp(quantile(height / width, 0.6, -2, 1.1), 1.0, 1.9),
        "hidden": ramp(mean(company.covered, -0.6, 0.6), 0.2, 0.8),
        "at_edge": ramp(mean(np.where(grid.present, grid.cut_short, np.nan), -0.6, 0.6), 0, 1),
    }
