"""Turn a prototype cut from one example into the mean of all of them, without what they don't share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco.prototypes.motion import Motion
from bipoco.prototypes.prototype import Prototype
from bipoco.prototypes.reconstruction import Bounds, Instance, reconstruct
from bipoco.prototypes.residuals import Residuals, measure_residuals
from bipoco.prototypes.rigid import MAX_STRETCH

ANY_STYLE = np.full(2, np.log(MAX_STRETCH))

_CYCLES_USED = 8
_SUPPORT = 0.55
_CORRESPONDING = 0.75


def refine(
    prototype: Prototype, motions: Sequence[Motion], cyclic: bool, on_progress: ProgressCallback
) -> Prototype:
    motions = [_opening(motion, int(_CYCLES_USED * prototype.stride)) for motion in motions]
    found = _register(prototype, motions, on_progress)
    if prototype.spacing == 0 and not cyclic and _is_cloud(prototype, found):
        prototype = replace(prototype, spacing=_spacing(prototype))
        found = _register(prototype, motions, on_progress)
    if not found:
        raise InputError("No motion repeats in the examples.")

    # Each example has one vote, so that a passer-by in the example it was cut from doesn't stay in.
    shares = [
        part.matched.sum(axis=(0, 2)) / np.maximum(part.expected.sum(axis=(0, 2)), 1) for _, part in found
    ]
    shared = np.median(shares, axis=0) >= _SUPPORT
    if not shared.any():
        raise InputError("The examples don't show the same motion.")
    values = np.concatenate([part.values for _, part in found])
    mean = values.sum(axis=0) / np.maximum(sum(part.matched.sum(axis=0) for _, part in found), 1)[..., None]
    position, velocity, _ = np.split(mean, [prototype.dimensions, 2 * prototype.dimensions], axis=2)
    scale = float(
        np.mean([np.median([one.placement.pose.scale for one in instances]) for instances, _ in found])
    )
    return replace(
        prototype,
        position=scale * (prototype.position + position),
        velocity=scale * (prototype.velocity + velocity),
    ).select(shared)


def _opening(motion: Motion, steps: int) -> Motion:
    return replace(motion[motion.step < steps], recorded=motion.recorded[:steps])


def _register(
    prototype: Prototype, motions: Sequence[Motion], on_progress: ProgressCallback
) -> list[tuple[list[Instance], Residuals]]:
    found = []
    for motion in motions:
        if instances := reconstruct(prototype, motion, Bounds(), lambda _: on_progress(0)):
            found.append((instances, measure_residuals(prototype, instances, ANY_STYLE)))
    return found


def _is_cloud(prototype: Prototype, found: Sequence[tuple[list[Instance], Residuals]]) -> bool:
    """Whether runs have points of their own, like cells, and not the same markers in the same places."""
    if len(prototype.position) < 8:
        return False
    if len(found) < 2:
        return True
    spread = np.median([_median_offset(prototype, part) for _, part in found])
    matched = np.median([part.matched.sum() / max(part.expected.sum(), 1) for _, part in found])
    return bool(matched < _CORRESPONDING or spread > _spacing(prototype) / 3)


def _median_offset(prototype: Prototype, residuals: Residuals) -> Floats:
    return np.asarray(
        np.median(np.linalg.norm(residuals.values[residuals.matched][:, : prototype.dimensions], axis=1))
    )


def _spacing(prototype: Prototype) -> float:
    nearest = np.sort(prototype.distances, axis=1)[:, 1]
    return float(np.median(nearest[np.isfinite(nearest)])) if np.isfinite(nearest).any() else 1.0
