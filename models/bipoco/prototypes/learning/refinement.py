"""Turn a prototype cut from one example into the mean of all of them, without what they don't share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco.prototypes.input.motion import PointMotion
from bipoco.prototypes.learning.selection import MIN_POINTS
from bipoco.prototypes.model.residuals import Residuals, measure_residuals
from bipoco.prototypes.registration.prototype import Prototype
from bipoco.prototypes.registration.reconstruction import Bounds, reconstruct
from bipoco.prototypes.registration.rigid import MAX_STRETCH

ANY_STYLE = np.full(2, np.log(MAX_STRETCH))

_CYCLES_USED = 8
_SUPPORT = 0.55
_OWN_SPEED = 0.6
_OUTLIER = 3.0
_ALWAYS_CLOSE = 0.5
_SMALLEST_CLOUD = 8
_CORRESPONDING = 0.75


def refine(
    prototype: Prototype, motions: Sequence[PointMotion], cyclic: bool, on_progress: ProgressCallback
) -> tuple[Prototype, float]:
    """The refined prototype, and how many times as long as it the examples take on average."""
    motions = [_opening(motion, int(_CYCLES_USED * prototype.stride)) for motion in motions]
    found = _register(prototype, motions, on_progress)
    if prototype.spacing == 0 and not cyclic and _is_cloud(prototype, found):
        prototype = replace(prototype, spacing=_spacing(prototype))
        found = _register(prototype, motions, on_progress)
    if not found:
        raise InputError("No motion repeats in the examples.")

    values = np.concatenate([part.values for part in found])
    matched = np.concatenate([part.matched for part in found])
    expected = np.concatenate([part.expected for part in found])
    size = np.linalg.norm(values, axis=3)
    close = matched & (size < max(_OUTLIER * np.median(size[matched]), _ALWAYS_CLOSE * prototype.reach))
    # Each example has one vote, so that a passer-by in the example it was cut from doesn't stay in.
    ends = np.cumsum([len(part.values) for part in found])[:-1]
    shares = [
        hits.sum(axis=0) / np.maximum(chances.sum(axis=0), 1)
        for hits, chances in zip(np.split(close, ends), np.split(expected, ends), strict=True)
    ]
    support = np.median(shares, axis=0)
    present = prototype.present & (support >= _SUPPORT if prototype.spacing else True)
    kept = support.sum(axis=1) >= _SUPPORT * prototype.present.sum(axis=1)
    kept &= present.sum(axis=1) >= MIN_POINTS
    if not prototype.scattered:  # Slow background is close to any other, but not for its own speed.
        error = np.linalg.norm(values[..., prototype.dimensions : -1], axis=3).sum(axis=(0, 2))
        kept &= error < _OWN_SPEED * (np.linalg.norm(prototype.velocity, axis=2) * matched).sum(axis=(0, 2))
    if not kept.any():
        raise InputError("The examples don't show the same repeated motion.")

    mean = (values * close[..., None]).sum(axis=0) / np.maximum(close.sum(axis=0), 1)[..., None]
    position, velocity, _ = np.split(mean, [prototype.dimensions, 2 * prototype.dimensions], axis=2)
    stretch = np.mean([np.median(part.stretch, axis=0) for part in found], axis=0)
    position, velocity = (prototype.position + position) @ stretch, (prototype.velocity + velocity) @ stretch
    position -= position[kept][present[kept]].mean(axis=0)
    refined = replace(prototype, position=position[kept], velocity=velocity[kept], present=present[kept])
    return refined, float(np.mean([np.median(part.rate) for part in found]))


def _opening(motion: PointMotion, steps: int) -> PointMotion:
    return replace(motion[motion.step < steps], recorded=motion.recorded[:steps])


def _register(
    prototype: Prototype, motions: Sequence[PointMotion], on_progress: ProgressCallback
) -> list[Residuals]:
    found = (reconstruct(prototype, motion, Bounds(), lambda _: on_progress(0)) for motion in motions)
    return [measure_residuals(prototype, instances, ANY_STYLE) for instances in found if instances]


def _is_cloud(prototype: Prototype, found: Sequence[Residuals]) -> bool:
    """Whether runs have points of their own, like cells, and not the same markers in the same places."""
    if len(prototype.position) < _SMALLEST_CLOUD:
        return False
    if len(found) < 2:
        return True
    offsets = [part.values[part.matched][:, : prototype.dimensions] for part in found]
    spread = np.median([np.median(np.linalg.norm(offset, axis=1)) for offset in offsets])
    matched = np.median([part.matched.sum() / part.expected.sum() for part in found])
    return bool(matched < _CORRESPONDING or spread > _spacing(prototype) / 3)


def _spacing(prototype: Prototype) -> float:
    nearest = np.sort(prototype.distances, axis=1)[:, 1]
    return float(np.median(nearest[np.isfinite(nearest)])) if np.isfinite(nearest).any() else 1.0
