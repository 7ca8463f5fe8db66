"""Repeated motions that are nothing like juggling."""

from collections.abc import Callable

import numpy as np

from benchmarks.prototypes.common import as_recording
from bipoco.arrays import Floats
from bipoco.prototypes.input.recording import MotionRecording

Mechanism = Callable[[Floats, Floats], Floats]
"""From phase in radians and strength, 1 when healthy, both (frames,), to points (frames, tracks, D)."""


def pendulum(phase: Floats, strength: Floats) -> Floats:
    """One point in 2D."""
    angle = 0.5 * strength * np.sin(phase)
    return np.stack([np.sin(angle), -np.cos(angle)], axis=1)[:, None]


def crank(phase: Floats, strength: Floats) -> Floats:
    """A fixed axle, the crank pin, the rod's middle and the piston, in 2D. A weak one has a short stroke."""
    pin = 0.3 * np.stack([np.cos(phase), np.sin(phase)], axis=1)
    piston = np.stack([strength * pin[:, 0] + np.sqrt(1 - pin[:, 1] ** 2), 0 * phase], axis=1)
    return np.stack([0 * pin, pin, (pin + piston) / 2, piston], axis=1)


def presses(phase: Floats, strength: Floats) -> Floats:
    """Six rams, far apart in 3D, that rest for half of each cycle and strike in turn. One may be weak."""
    lift = 0.1 * np.maximum(np.sin(phase[:, None] - np.arange(6)), 0) ** 2
    lift[:, 2] *= strength
    floor = np.array([[0, 0], [1, 0], [2, 0], [0, 1.5], [1, 1.5], [2.5, 1.5]])
    return np.concatenate([np.broadcast_to(floor, (len(phase), 6, 2)), lift[..., None]], axis=2)


def run(
    mechanism: Mechanism,
    seed: int,
    *,
    cycle_s: float = 1.0,
    cycles: float = 8,
    rate_hz: float = 50,
    unit: float = 1.0,
    noise: float = 0.001,
    fault: str = "",
) -> MotionRecording:
    """A fault, `weak`, `stopped` or `lost`, takes up the middle fifth of the run."""
    random = np.random.default_rng(seed)
    time_s = np.arange(round(cycles * cycle_s * rate_hz)) / rate_hz
    middle = np.abs(time_s / time_s[-1] - 0.5)
    faulty = np.clip((0.1 - middle) * cycles * 4 + 0.5, 0, 1)
    speed = random.normal(1, 0.01) + 0.01 * np.sin(time_s / cycle_s + random.uniform(0, 6))
    phase = random.uniform(0, 6) + 2 * np.pi * np.cumsum(speed * (1 - faulty * (fault == "stopped"))) / (
        cycle_s * rate_hz
    )
    points = mechanism(phase, 1 - 0.4 * faulty * (fault == "weak"))
    points = points + random.normal(0, noise, points.shape)
    if fault == "lost":
        points[middle < 0.1, -1] = np.nan
    return as_recording(time_s, unit * points)
