"""Did someone go down, and do they lie there? Distances are in the size that they had before."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, extent
from bipoco.scoring.cues.scale import Cues, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import at, highest, lowest, mean, quantile, total

BEFORE = (-2.5, 0.0)
AFTER = (0.1, 1.1)
STIRRING_CELLS = 8


def posture_cues(grid: Grid) -> Cues:
    box = _lasting(grid.box, grid)
    top, middle = box[..., 1], centre(box)[..., 1]
    width, height = np.moveaxis(extent(box), -1, 0)
    body_px = highest(np.fmax(width, height), *BEFORE)
    shape = width / height
    bulk_px = np.nan_to_num(_lasting(grid.foreground, grid), nan=0.4) * width * height
    onward_px = length(mean(centre(box), 0.8, 1.1) - mean(centre(box), 0.3, 0.6))
    posed = ~np.isnan(grid.pose[..., 0, 0])

    def sunk(y: Floats) -> Floats:
        return np.asarray((quantile(y, 0.15, *AFTER) - lowest(y, *BEFORE)) / body_px)

    speeds = np.sort(length(_lasting(grid.flow, grid)).reshape(*top.shape, -1))
    stir_px_s = speeds[..., -STIRRING_CELLS:].mean(axis=-1) * np.fmax(width, height)
    burst_px_s = highest(mean(stir_px_s, -0.3, 0), *BEFORE)
    rests = ramp(mean(stir_px_s, 0.5, 1.1) / burst_px_s, 0.5, 0.1)
    bulk = ramp(quantile(bulk_px, 0.5, *AFTER) / body_px**2, 0.02, 0.12)
    collapse = ramp(1 - quantile(height, 0.85, *AFTER) / highest(height, *BEFORE), 0.1, 0.75)
    # Who falls toward the camera or away from it is never wider than tall, but does crash and then lie still.
    crash = log_ramp(burst_px_s / body_px, 0.15, 0.9) * rests * bulk
    return {
        "drop": ramp(sunk(top), 0.2, 0.8),
        "sudden_drop": ramp(highest(top - at(top, -0.6), -1.9, 0.5) / body_px, 0.18, 0.6),
        "sinks": ramp((highest(top, 0, 1.1) - lowest(top, *BEFORE)) / body_px, 0.15, 0.5),
        "collapse": collapse,
        "flat": log_ramp(quantile(shape, 0.5, *AFTER), 0.6, 2.0),
        "turned": log_ramp(quantile(shape, 0.3, *AFTER) / quantile(shape, 0.15, *BEFORE), 1.3, 4),
        "long": ramp(quantile(width, 0.5, *AFTER) / body_px, 0.35, 0.9),
        "thrown": crash * ramp(sunk(middle), 0.3, 0.75),
        "crumpled": crash * collapse,
        "rests": rests,
        "seen_down": np.maximum(
            ramp(highest(grid.detected, -0.3, 1.1), 0, 0.4), ramp(total(posed, 0, 1.1), 0, 2)
        ),
        "bulk": bulk,
        "goes_on": ramp(onward_px / body_px, 0.05, 0.35, unknown=0.7),
        **_leaving_cues(grid, box, body_px),
    }


def _leaving_cues(grid: Grid, box: Floats, body_px: Floats) -> Cues:
    """Someone who walks out under the camera also sinks, and at the side they leave their shadow behind."""
    width, height = np.moveaxis(extent(box), -1, 0)
    bottom, upright = box[..., 3], height > 1.3 * width
    walking = upright & (height > 0.985 * at(height, -0.1))
    # Toppling toward the camera also takes the box's bottom down, but faster than any step.
    steps = np.minimum((bottom - at(bottom, -0.1)) / body_px, 0.06)
    approach = total(np.where(walking, steps, 0), -3.5, -0.3)
    remains = quantile(np.nan_to_num(np.sqrt(width * height)), 0.1, *AFTER) / body_px
    at_bottom = highest(bottom, -0.3, 1.1) > 0.97 * grid.size[1]
    side = (box[..., 2] > 0.98 * grid.size[0]) * 1.0 - (box[..., 0] < 0.02 * grid.size[0])
    outward_px_s = np.where(upright, side * mean(grid.velocity[..., 0], -0.6, 0), np.nan)
    only_head = ramp(quantile(width, 0.5, *AFTER) / body_px, 0.42, 0.3)
    signs = ramp(approach, 0.1, 0.6), ramp(remains, 0.29, 0.14), only_head
    return {
        "leaves_below": np.where(at_bottom, np.max(signs, axis=0), 0),
        "leaves_aside": ramp(highest(outward_px_s, *BEFORE) / body_px, 0.1, 0.4),
    }


def _lasting(values: Floats, grid: Grid) -> Floats:
    """When a recording ends, everyone stays as they were last seen."""
    return values[:, np.minimum(np.arange(len(grid.recorded)), grid.recorded.sum() - 1)]
