"""Warp time: follow a performance through the pattern's phases, by dynamic programming."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from bipoco.arrays import Bools, Floats, Ints
from bipoco.progress import ProgressCallback
from bipoco.prototypes.input.field import Field
from bipoco.prototypes.registration.pattern import PHASES_PER_STEP, Path, Pattern, cut_out
from bipoco.prototypes.registration.placing import find_path

_PACE_STIFFNESS = 0.15
"""The cost of standing still for a step, or of going twice as fast or more, where missing a step costs 1."""

_FASTEST_PACE = 3
"""Enough to catch up where a camera dropped frames."""

_WIDEST_VIGOUR = 1.5
_FAINT = 0.03


@dataclass(frozen=True)
class Performance:
    """A field registered to a pattern, over T steps.

    seen: (T, H, W, 2), the field along `path`
    phase: (T,), rows of the pattern's `by_phase`
    pace: (T,), 1 at the learned tempo and 0 at a standstill
    known: (T,), False where the recording has a hole
    """

    path: Path
    seen: Floats
    phase: Ints
    pace: Floats
    known: Bools

    def expected(self, pattern: Pattern) -> Floats:
        return np.asarray(pattern.by_phase[self.phase] * self.pace[:, None, None, None], np.float32)


def register_field(
    pattern: Pattern, field: Field, size_bound: float, on_progress: ProgressCallback
) -> Performance:
    path = find_path(pattern, field, size_bound, on_progress)
    return follow(pattern, path, cut_out(field, path, pattern.weight.shape, pattern.pitch), field.known)


def follow(pattern: Pattern, path: Path, seen: Floats, known: Bools) -> Performance:
    """At half the pace everything also moves half as fast, so both the order and the speed tell the pace."""
    energy = pattern.product(seen, seen) / pattern.energy
    vigour = np.clip(uniform_filter1d(energy, pattern.steps), _WIDEST_VIGOUR**-2, _WIDEST_VIGOUR**2)
    weighted = (pattern.by_phase * pattern.weight[..., None]).reshape(len(pattern.by_phase), -1)
    shared = seen.reshape(len(seen), -1) @ weighted.T / (pattern.energy * np.sqrt(vigour)[:, None])
    own = pattern.product(pattern.by_phase, pattern.by_phase) / pattern.energy
    # Speeds count by their roots, or a weak cycle would be cheaper to skip than to follow.
    shared *= (energy / vigour + _FAINT)[:, None] ** -0.25

    advance = np.arange(_FASTEST_PACE * PHASES_PER_STEP + 1)[:, None]
    pace, phases = advance / PHASES_PER_STEP, np.arange(len(own))
    origin, stiffness = (phases - advance) % len(own), _PACE_STIFFNESS * np.minimum((pace - 1) ** 2, 1)
    scale = pace * (pace**2 * own + _FAINT) ** -0.25
    fixed = scale**2 * own
    total, chosen = np.zeros(len(own)), np.empty(shared.shape, np.int8)
    for step in range(len(seen)):
        cost = total[origin] + stiffness + (fixed - 2 * scale * shared[step]) * known[step]
        chosen[step], total = cost.argmin(axis=0), cost.min(axis=0)
        if not known[step]:  # After a hole the motion may be anywhere in its cycle.
            chosen[step], total[:] = PHASES_PER_STEP, total.min()

    phase = np.full(len(seen), total.argmin())
    for step in range(len(seen) - 1, 0, -1):
        phase[step - 1] = (phase[step] - chosen[step, phase[step]]) % len(own)
    return Performance(path, seen, phase, chosen[np.arange(len(seen)), phase] / PHASES_PER_STEP, known)
