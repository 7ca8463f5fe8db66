"""Did someone go down, and do they lie there? Distances are in the size that they had before."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, extent
from bipoco.scoring.features.scale import Features, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import at, highest, latest, lowest, mean, quantile, total
from bipoco.tracks.skeleton import HIPS, SHOULDERS

BEFORE = (-2.5, 0.0)
AFTER = (0.1, 1.1)
STIRRING_CELLS = 8
STIR_AFTER_THE_END = 0.3
"""Of the last that was seen. If a clip ends as someone lands, nobody knows whether they came to rest."""


def posture_features(grid: Grid) -> Features:
    box = _lasting(grid.box, grid)
    top = box[..., 1]
    width, height = np.moveaxis(extent(box), -1, 0)
    body_px = highest(np.fmax(width, height), *BEFORE)
    shape = width / height
    bulk_px = np.nan_to_num(_lasting(grid.foreground, grid), nan=0.4) * width * height
    onward_px = length(mean(centre(box), 0.8, 1.1) - mean(centre(box), 0.3, 0.6))

    flow = _lasting(grid.flow, grid)
    flow[:, ~grid.recorded] *= STIR_AFTER_THE_END
    stir, dive = (_strongest(each) * np.fmax(width, height) for each in (length(flow), flow[..., 1]))
    burst_px_s = highest(mean(stir, -0.3, 0), *BEFORE)
    rests = ramp(mean(stir, 0.5, 1.1) / burst_px_s, 0.5, 0.1)
    bulk = ramp(quantile(bulk_px, 0.5, *AFTER) / body_px**2, 0.02, 0.12)
    collapse = ramp(1 - quantile(height, 0.85, *AFTER) / highest(height, *BEFORE), 0.1, 0.75)
    stays_low = ramp(1 - highest(height, -1, 1.1) / highest(height, *BEFORE), 0.15, 0.55)
    # Who falls toward the camera or away from it is never wider than tall, but does crash and then lie still.
    crash = log_ramp(burst_px_s / body_px, 0.15, 0.9) * rests * bulk
    tallest_px = highest(np.fmax(width, height), -6, 0)
    return {
        "drop": ramp((quantile(top, 0.15, *AFTER) - lowest(top, *BEFORE)) / body_px, 0.2, 0.8),
        "sudden_drop": ramp(highest(top - at(top, -0.6), -1.9, 0.5) / body_px, 0.18, 0.6),
        "sinks": ramp((highest(top, 0, 1.1) - lowest(top, *BEFORE)) / body_px, 0.15, 0.5),
        "collapse": collapse,
        "flat": log_ramp(quantile(shape, 0.5, *AFTER), 0.6, 2.0),
        "turned": log_ramp(quantile(shape, 0.3, *AFTER) / quantile(shape, 0.15, *BEFORE), 1.3, 4),
        "long": ramp(quantile(width, 0.5, *AFTER) / body_px, 0.35, 0.9),
        "crumpled": crash * collapse,
        "plunge": log_ramp(highest(mean(dive / body_px, -0.3, 0), -2.5, 0.5), 0.15, 0.9),
        "tipped": _tipped(grid),
        "long_drop": ramp((quantile(top, 0.15, *AFTER) - lowest(top, -6, 0)) / tallest_px, 0.1, 0.6),
        "ends_raised": 1 - _on_floor(box, body_px),
        "rolled_off": ramp(
            (quantile(box[..., 3], 0.3, *AFTER) - lowest(np.where(shape > 0.9, box[..., 3], np.nan), -4, 0))
            / body_px,
            0.1,
            0.45,
        ),
        "still": log_ramp(mean(stir / np.fmax(width, height), -1.1, 1.1), 0.5, 0.1),
        "burst": log_ramp(burst_px_s / body_px, 0.15, 1.2),
        "vanishes": np.isnan(at(top, 1.1)) * 1.0,
        "posed": ramp(highest(grid.pose[..., 2].mean(axis=-1), -1.5, 1.1), 0.2, 0.8),
        "detected": ramp(mean(grid.detected, -1.5, 1.1), 0, 1, unknown=0.7),
        "stood_tall": ramp(highest(height / width, *BEFORE), 1.2, 2.2),
        "rests": rests,
        "stays_down": stays_low * log_ramp(mean(stir / body_px, -0.3, 1.1), 0.3, 0.04),
        "goes_on": ramp(onward_px / body_px, 0.05, 0.35, unknown=0.7),
        "leaves_below": _leaves_below(grid, box, body_px),
        # Someone who walks out at the side leaves a foot and a shadow behind.
        "ends_at_side": highest(_lasting(grid.at_side * 1.0, grid), 0, 1.1),
    }


def _strongest(cells: Floats) -> Floats:
    return np.asarray(np.sort(cells.reshape(*cells.shape[:2], -1))[..., -STIRRING_CELLS:].mean(axis=-1))


def _tipped(grid: Grid) -> Floats:
    """The trunk was upright and no longer is. From above, that shows though the head doesn't sink."""
    trunk = grid.pose[..., HIPS, :2].mean(axis=-2) - grid.pose[..., SHOULDERS, :2].mean(axis=-2)
    upright = np.where(grid.pose[..., SHOULDERS[0], 2] > 0.5, trunk[..., 1] / length(trunk), np.nan)
    return ramp(quantile(upright, 0.5, -0.2, 1.1), 0.7, 0.1) * ramp(highest(upright, -2.5, -0.2), 0.6, 0.9)


def _on_floor(box: Floats, body_px: Floats) -> Floats:
    """Who lies down on a bed or a sofa ends up above the place where their feet were."""
    bottom, upright = box[..., 3], extent(box)[..., 1] > 1.1 * extent(box)[..., 0]
    feet = latest(np.where(upright, quantile(np.where(upright, bottom, np.nan), 0.5, -1, 0), np.nan), -4.5, 0)
    return ramp((feet - quantile(bottom, 0.5, *AFTER)) / body_px, 0.22, 0.08, unknown=1)


def _leaves_below(grid: Grid, box: Floats, body_px: Floats) -> Floats:
    """Someone who walks out under the camera also sinks."""
    width, height = np.moveaxis(extent(box), -1, 0)
    bottom = box[..., 3]
    walking = (height > 1.3 * width) & (height > 0.985 * at(height, -0.1))
    # Toppling toward the camera also takes the box's bottom down, but faster than any step.
    steps = np.minimum((bottom - at(bottom, -0.1)) / body_px, 0.06)
    approach = total(np.where(walking, steps, 0), -3.5, -0.3)
    remains = quantile(np.nan_to_num(np.sqrt(width * height)), 0.1, *AFTER) / body_px
    only_head = ramp(quantile(width, 0.5, *AFTER) / body_px, 0.42, 0.3)
    signs = ramp(approach, 0.1, 0.6), ramp(remains, 0.29, 0.14), only_head
    return np.where(highest(bottom, -0.3, 1.1) > 0.97 * grid.size[1], np.max(signs, axis=0), 0)


def _lasting(values: Floats, grid: Grid) -> Floats:
    """When a recording ends, everyone stays as they were last seen."""
    return values[:, np.minimum(np.arange(len(grid.recorded)), grid.recorded.sum() - 1)]
