"""Did someone go down, and do they stay there? Distances are in the size that they had before."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, extent
from bipoco.scoring.features.scale import Features, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import at, highest, lowest, mean, quantile, total

BEFORE = (-2.5, 0.0)
AFTER = (0.1, 1.1)
STIRRING_CELLS = 8
STIR_AFTER_THE_END = 0.3
"""Of the last that was seen. If a clip ends as someone lands, nobody knows whether they came to rest."""


def posture_features(grid: Grid) -> Features:
    box = _lasting(grid.box, grid)
    top, bottom = box[..., 1], box[..., 3]
    width, height = np.moveaxis(extent(box), -1, 0)
    body_px = highest(np.fmax(width, height), *BEFORE)
    shape = width / height
    onward_px = length(mean(centre(box), 0.8, 1.1) - mean(centre(box), 0.3, 0.6))

    flow = _lasting(grid.flow, grid)
    flow[:, ~grid.recorded] *= STIR_AFTER_THE_END
    stir, dive = (_strongest(each) * np.fmax(width, height) for each in (length(flow), flow[..., 1]))
    burst_px_s = highest(mean(stir, -0.3, 0), *BEFORE)
    rests = ramp(mean(stir, 0.5, 1.1) / burst_px_s, 0.5, 0.1)
    collapse = ramp(1 - quantile(height, 0.85, *AFTER) / highest(height, *BEFORE), 0.1, 0.75)
    tallest_px = highest(np.fmax(width, height), -6, 0)
    walks_closer, at_bottom = _walks_closer(box, body_px), highest(bottom, -0.3, 1.1) > 0.97 * grid.size[1]
    top_after = quantile(top, 0.15, *AFTER)
    drop_px = top_after - lowest(top, *BEFORE)
    lower_px = np.minimum(drop_px, quantile(bottom, 0.15, *AFTER) - lowest(bottom, *BEFORE))
    lay_before = log_ramp(quantile(shape, 0.15, *BEFORE), 0.6, 1.3)
    return {
        "drop": ramp(drop_px / body_px, 0.2, 0.8),
        "sudden_drop": ramp(highest(top - at(top, -0.6), -1.9, 0.5) / body_px, 0.18, 0.6),
        "sinks": ramp((highest(top, 0, 1.1) - lowest(top, *BEFORE)) / body_px, 0.15, 0.5),
        "collapse": collapse,
        "flat": log_ramp(quantile(shape, 0.5, *AFTER), 0.6, 2.0),
        "turned": log_ramp(quantile(shape, 0.3, *AFTER) / quantile(shape, 0.15, *BEFORE), 1.3, 4),
        "long": ramp(quantile(width, 0.5, *AFTER) / body_px, 0.35, 0.9),
        "plunge": log_ramp(highest(mean(dive / body_px, -0.3, 0), -2.5, 0.5), 0.15, 0.9),
        "long_drop": ramp((top_after - lowest(top, -6, 0)) / tallest_px, 0.1, 0.6),
        # Who lay, and is now lower from top to bottom, has come off a bed or a sofa.
        "rolled_off": lay_before * ramp(lower_px / body_px, 0.05, 0.35),
        "still": log_ramp(mean(stir / np.fmax(width, height), -1.1, 1.1), 0.5, 0.1),
        "rests": rests,
        "goes_on": ramp(onward_px / body_px, 0.05, 0.35, unknown=0.7),
        # Seen from above, a walker sinks through the picture all along.
        "sank_before": ramp(mean(top - at(top, -0.3), -2.5, -1.2) / 0.3 / body_px, 0.02, 0.3, unknown=0.5),
        "walks_closer": walks_closer,
        "leaves_below": np.where(at_bottom, np.maximum(walks_closer, _little_left(box, body_px)), 0),
        "leaves_aside": np.asarray(
            highest(np.abs(box[..., ::2] / grid.size[0] - 0.5).max(axis=-1), -0.3, 1.1) > 0.48, float
        ),
    }


def _strongest(cells: Floats) -> Floats:
    return np.asarray(np.sort(cells.reshape(*cells.shape[:2], -1))[..., -STIRRING_CELLS:].mean(axis=-1))


def _walks_closer(box: Floats, body_px: Floats) -> Floats:
    """Someone who walks out under the camera also sinks."""
    width, height = np.moveaxis(extent(box), -1, 0)
    walking = (height > 1.3 * width) & (height > 0.985 * at(height, -0.1))
    # Toppling toward the camera also takes the box's bottom down, but faster than any step.
    steps = np.minimum((box[..., 3] - at(box[..., 3], -0.1)) / body_px, 0.06)
    return ramp(total(np.where(walking, steps, 0), -3.5, -0.3), 0.1, 0.6)


def _little_left(box: Floats, body_px: Floats) -> Floats:
    """A scrap of the body, or only a head."""
    width, height = np.moveaxis(extent(box), -1, 0)
    remains = quantile(np.nan_to_num(np.sqrt(width * height)), 0.1, *AFTER) / body_px
    return np.maximum(ramp(remains, 0.29, 0.14), ramp(quantile(width, 0.5, *AFTER) / body_px, 0.42, 0.3))


def _lasting(values: Floats, grid: Grid) -> Floats:
    """When a recording ends, everyone stays as they were last seen."""
    return values[:, np.minimum(np.arange(len(grid.recorded)), grid.recorded.sum() - 1)]
