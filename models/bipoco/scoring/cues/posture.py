"""Did someone go down, and do they lie there? Distances are in the size that they had before."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent
from bipoco.scoring.cues.scale import Cues, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import TICK_RATE_HZ, at, highest, lowest, mean, quantile, total
from bipoco.tracks.skeleton import ANKLES, HIPS

BEFORE = (-2.5, 0.0)
AFTER = (0.1, 1.1)


def posture_cues(grid: Grid) -> Cues:
    box = _lasting(grid.box, grid)
    top, bottom = box[..., 1], box[..., 3]
    width, height = np.moveaxis(extent(box), -1, 0)
    side = np.fmax(width, height)
    body_px = highest(side, *BEFORE)
    drop = (quantile(top, 0.15, *AFTER) - lowest(top, *BEFORE)) / body_px
    hip_px = grid.pose[..., ANKLES, 1].mean(axis=-1) - grid.pose[..., HIPS, 1].mean(axis=-1)

    inner = grid.flow[:, :, 1:-1, 1:-1]
    strength = length(inner)
    down_px_s = side * (inner[..., 1] * strength).sum(axis=(2, 3)) / (strength.sum(axis=(2, 3)) + 1)

    # Someone who walks out under the camera also sinks, and ends as a wide sliver.
    walking = (height > 1.3 * width) & (height > 0.985 * at(height, -0.1))
    approach = total(np.where(walking, bottom - at(bottom, -0.1), 0), -3.5, -0.3) / body_px
    remains = ramp(quantile(np.nan_to_num(np.sqrt(width * height)), 0.1, *AFTER) / body_px, 0.05, 0.35)
    at_bottom = highest(bottom, -0.3, 1.1) > 0.97 * grid.size[1]
    return {
        "drop": ramp(drop, 0.2, 0.8),
        "deep_drop": ramp(drop, 0.45, 0.8),
        "sudden_drop": ramp(highest(top - at(top, -0.6), -1.9, 0.5) / body_px, 0.18, 0.6),
        "descent": ramp(total(down_px_s, -2, 0.3) / TICK_RATE_HZ / body_px, 0.05, 0.5),
        "collapse": ramp(1 - quantile(height, 0.85, *AFTER) / highest(height, *BEFORE), 0.1, 0.75),
        "flat": log_ramp(quantile(width / height, 0.5, *AFTER), 0.6, 2.0),
        "long": ramp(quantile(width, 0.5, *AFTER) / body_px, 0.35, 0.9),
        "spread": log_ramp(highest(width, -0.5, 1.1) / quantile(width, 0.3, -2.5, -0.5), 1, 2.5),
        "hips_up": ramp(mean(hip_px, -0.2, 1.1) / body_px, 0.08, 0.3),
        "remains": remains,
        "walks_out": np.where(at_bottom, np.maximum(ramp(approach, 0.1, 0.6), ramp(remains, 0.8, 0.3)), 0),
        "sinks": ramp((highest(top, 0, 1.1) - lowest(top, *BEFORE)) / body_px, 0.15, 0.5),
    }


def _lasting(box: Floats, grid: Grid) -> Floats:
    """When a recording ends, everyone stays as they were last seen."""
    return box[:, np.minimum(np.arange(len(grid.recorded)), grid.recorded.sum() - 1)]
