"""How fast someone goes, in body heights a second, and whether on legs or on wheels."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent
from bipoco.scoring.cues.company import Company
from bipoco.scoring.cues.scale import Cues, length, log_ramp, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import highest, mean, quantile, total
from bipoco.tracks.skeleton import ANKLES, ELBOWS, KNEES, WRISTS

RUNNING_STEPS_HZ = 2.8

BODY_AREA = 0.2
"""In square body heights. From above a body looks shorter than it is, but covers about as much."""

DOWNWARD_GAIN = 1.4
"""The floor is foreshortened, so a step up or down the picture is longer than it looks."""


def pace_cues(grid: Grid, company: Company) -> Cues:
    width, height = np.moveaxis(extent(grid.box), -1, 0)
    # A box that lies within a nearer person's takes on that person's motion.
    own = np.where(highest(company.covered, -0.1, 0)[..., None] > 0.4, np.nan, grid.velocity)
    known = ~np.isnan(own[..., 0])
    brief, steady = (total(own, -s, s) / (total(known, -s, s) + 1)[..., None] for s in (0.5, 0.9))
    area_px = quantile(np.nan_to_num(grid.foreground, nan=0.5).clip(min=0.3) * width * height, 0.6, -2, 1.1)
    body_px = np.fmax(grid.height_px, np.sqrt(area_px / BODY_AREA))

    bob = grid.velocity[..., 1] - mean(grid.velocity[..., 1], -0.2, 0.2)
    bounce = mean(np.abs(bob), -0.9, 0.9) / grid.height_px
    phase = 2 * np.pi * RUNNING_STEPS_HZ * grid.time_s
    beat = np.hypot(total(bob * np.cos(phase), -0.6, 0.8), total(bob * np.sin(phase), -0.6, 0.8))
    bicycle = total(grid.riding, -3, 1.1) / (total(~np.isnan(grid.riding), -3, 1.1) + 0.7)
    passing = np.nan_to_num(length(mean(grid.velocity, -0.3, 0.3)) / np.fmax(width, height))
    speed = length(steady * [1, DOWNWARD_GAIN]) / body_px
    # A small or slow box jitters as much as a runner bounds.
    bounds = log_ramp(grid.height_px / grid.size[1], 0.12, 0.4) * ramp(speed, 0.7, 1.1)
    return {
        "speed": log_ramp(speed, 0.4, 2.5),
        "looming": ramp(_speed_in_depth(grid, company, steady[..., 1]), 0.2, 1.8),
        "moving": ramp(length(brief) / grid.height_px, 0.2, 0.6),
        "travels": ramp(length(mean(own, -1.5, 1.1)) / grid.height_px, 0.1, 1),
        "passed_by": ramp(company.lately_nearby(passing), 0.1, 0.8),
        "followed": ramp(total(known, -1.1, 1.1), 2, 12),
        "bounce": ramp(bounce, 0.02, 0.25),
        "bounding": ramp(bounce, 0.1, 0.25) * bounds,
        "cadence": ramp(beat / (total(~np.isnan(bob), -0.6, 0.8) + 3) / grid.height_px, 0.01, 0.13),
        "running_form": _running_form(grid),
        "bicycle": ramp(bicycle, 0, 0.7),
    }


def _speed_in_depth(grid: Grid, company: Company, down_px_s: Floats) -> Floats:
    """From how fast the detected box grows, for a lens whose focal length is about the picture's width."""
    width, height = np.moveaxis(extent(grid.box), -1, 0)
    whole = (grid.detected > 0) & ~grid.cut_short & (company.covered < 0.3) & (height > 1.3 * width)
    time_s = np.where(whole, np.arange(len(grid.time_s)) * (grid.time_s[1] - grid.time_s[0]), np.nan)
    size, reach = np.where(whole, np.log(height), np.nan), (-1.1, 1.1)
    spread = total(time_s * time_s, *reach) - total(time_s, *reach) * mean(time_s, *reach)
    growth = (total(size * time_s, *reach) - total(time_s, *reach) * mean(size, *reach)) / (spread + 0.1)
    speed = np.abs(growth) * np.minimum(max(grid.size) / grid.height_px, 6)
    # Who comes nearer also moves down the picture. Otherwise the growth is the detector's jitter.
    return np.where(growth * down_px_s > 0, np.minimum(speed, 4 * np.abs(down_px_s) / grid.height_px), 0)


def _running_form(grid: Grid) -> Floats:
    """A runner lifts the heels and carries the forearms level, however slowly they go."""
    y = grid.pose[..., 1] / extent(grid.box).max(axis=-1)[..., None]
    shin = quantile((y[..., ANKLES] - y[..., KNEES]).min(axis=-1), 0.3, -1, 1.1)
    forearm = mean((y[..., WRISTS] - y[..., ELBOWS]).mean(axis=-1), -1, 1.1)
    legs = (grid.pose[..., ANKLES, 2].max(axis=-1) > 0.5) & (grid.pose[..., KNEES, 2].max(axis=-1) > 0.5)
    seen = ramp(total(legs, -1.5, 1.1), 0, 3) * log_ramp(grid.height_px, 50, 130)
    return np.asarray(np.sqrt(ramp(shin, 0.18, 0.05) * ramp(forearm, 0.12, 0.02)) * seen)
