"""Simulated growth: cells spread over an egg and gather on one side, each run with cells of its own."""

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.prototypes.common import as_recording
from bipoco.prototypes.input.recording import MotionRecording

ALTERATIONS = ("weak gathering", "one side stalls", "drift", "slow")
SLOWDOWN = 1.5

_CELLS, _FRAMES, _FRAME_S = 150, 60, 300.0
_RADIUS_UM = 350.0


def grow(seed: int, alteration: str = "") -> MotionRecording:
    """Five hours in micrometres, in any orientation. Normal runs differ by up to 5% in size and tempo."""
    random = np.random.default_rng(seed)
    size, tempo = random.uniform(0.95, 1.05, 2)
    slowdown = SLOWDOWN if alteration == "slow" else 1
    time_s = np.arange(round(_FRAMES * slowdown)) * _FRAME_S
    progress = (time_s / (_FRAMES * _FRAME_S * tempo * slowdown))[:, None]
    polar = np.arccos(random.uniform(np.cos(1.3), np.cos(0.5), _CELLS))
    around = random.uniform(-np.pi, np.pi, _CELLS)

    spreading, gathering = random.normal(1, 0.05, (2, _CELLS)) * [[0.9], [0.8]]
    if alteration == "weak gathering":
        gathering *= 0.4
    if alteration == "one side stalls":
        spreading *= 1 - 0.6 * np.clip(np.sin(around), 0, 1)
    polar = polar + spreading * progress
    around = around - gathering * np.sin(around) * progress**2 + (alteration == "drift") * 0.8 * progress**2
    points = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], axis=2)
    points = size * _RADIUS_UM * points + np.cumsum(random.normal(0, 1.0, points.shape), axis=0)
    rotation = Rotation.random(rng=random).as_matrix()
    return as_recording(time_s, points @ rotation.T + random.uniform(0, 500, 3))
