"""The prototype of a field of velocities, and how a field is cut out to be compared with it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import gaussian_filter1d, label, maximum_filter
from scipy.signal import resample

from bipoco.arrays import Bools, Floats, check_shapes
from bipoco.prototypes.input.field import Field

PHASES_PER_STEP = 6

_STEPS_AT_ONCE = 256
_PART_SPEED = 0.3
_LOOSE_PARTS = 1.8
_AS_ONE_BODY = 0.8


@dataclass(frozen=True)
class Pattern:
    """One cycle of K steps, on a lattice of H by W points that are `pitch` cells apart.

    shift: (K, H, W, 2), in cells a step
    weight: (H, W), from 1 where the motion repeats to 0 where it is background
    """

    shift: Floats
    weight: Floats
    pitch: float

    def __post_init__(self) -> None:
        check_shapes(self, shift=(self.steps, *self.weight.shape, 2))

    @property
    def steps(self) -> int:
        return len(self.shift)

    @cached_property
    def by_phase(self) -> Floats:
        """`shift`, with PHASES_PER_STEP entries for each step."""
        return np.asarray(resample(self.shift, PHASES_PER_STEP * self.steps), np.float32)

    @cached_property
    def energy(self) -> float:
        """Of an average step."""
        return float(self.product(self.shift, self.shift).mean())

    @property
    def lattice(self) -> Floats:
        """(H, W, 2), x and y in cells from the middle."""
        down, across = (_offsets(count) * self.pitch for count in self.weight.shape)
        return np.stack(np.meshgrid(across, down), axis=-1)

    @cached_property
    def speed(self) -> Floats:
        """(phases, H, W), evened out over about a step, so that a part at its turning point still shows."""
        power = (self.by_phase**2).sum(axis=3) * self.weight
        return np.asarray(np.sqrt(gaussian_filter1d(power, 0.7 * PHASES_PER_STEP, axis=0, mode="wrap")))

    @cached_property
    def parts(self) -> Bools:
        """(phases, H, W), the points that move faster than those around them."""
        fastest = self.speed.max(axis=(1, 2), keepdims=True)
        return np.asarray(
            (self.speed == maximum_filter(self.speed, (1, 3, 3))) & (self.speed > _PART_SPEED * fastest)
        )

    @property
    def has_loose_parts(self) -> bool:
        """Whether several things move apart from each other at a time, as a juggler's balls do."""
        speed = np.linalg.norm(self.shift, axis=3)
        parts = [label(step > _PART_SPEED * step.max())[1] for step in speed]
        together = np.linalg.norm(self.shift.sum(axis=(1, 2)), axis=1).sum() / speed.sum()
        return bool(np.mean(parts) > _LOOSE_PARTS and together < _AS_ONE_BODY)

    def product(self, first: Floats, second: Floats) -> Floats:
        """(T,), the weighted inner products of two rows of cut-outs."""
        return np.asarray(np.einsum("thwc,thwc,hw->t", first, second, self.weight))


@dataclass(frozen=True)
class Path:
    """Where the performer is at each step. centre: (T, 2), x and y in cells; size: (T,), 1 as learned."""

    centre: Floats
    size: Floats


def cut_out(field: Field, path: Path, shape: tuple[int, ...], pitch: float) -> Floats:
    """(T, H, W, 2): the field on a lattice that follows the path, as if the performer's size were 1."""
    parts = []
    for first in range(0, len(field), _STEPS_AT_ONCE):
        steps = slice(first, first + _STEPS_AT_ONCE)
        size = path.size[steps]
        down, across = (
            sampler(path.centre[steps, 1 - axis], size * pitch, shape[axis], field.shape[axis])
            for axis in (0, 1)
        )
        parts.append(sample(field.dense(first, steps.stop), down, across) / size[:, None, None, None])
    return np.concatenate(parts, dtype=np.float32)


def sampler(centre: Floats, pitch: Floats, points: int, cells: int) -> Floats:
    """(T, points, cells), Gaussian weights along one axis. The blur lets a limb be a bit out of place."""
    pitch = pitch[:, None, None]
    apart = (np.arange(cells) - centre[:, None, None]) / pitch - _offsets(points)[:, None]
    return np.asarray(np.exp(-0.5 * np.minimum(apart**2, 50)) / (np.sqrt(2 * np.pi) * pitch), np.float32)


def sample(values: Floats, down: Floats, across: Floats) -> Floats:
    """(T, rows, columns, C) to (T, H, W, C)."""
    return np.moveaxis(down[:, None] @ np.moveaxis(values, 3, 1) @ across.swapaxes(1, 2)[:, None], 1, 3)


def _offsets(count: int) -> Floats:
    return np.arange(count) - (count - 1) / 2
