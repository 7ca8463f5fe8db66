"""Rigid registration: rotation, translation, size, time shift and tempo."""

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.prototypes.registration.assignment import UNMATCHED_COST, Window, match
from bipoco.prototypes.registration.prototype import Placement, Prototype, PrototypePose

MAX_STRETCH = 1.5
"""Registration follows size and tempo this far either way; the learned bounds judge them afterwards."""

_MAX_SCATTERED_STRETCH = 1.1
_MAX_ROUNDS = 8
_CONVERGED = 0.002
_FITS_PER_ROUND = 2
_INERTIA = 0.03
"""Pull towards the current pose, which settles what a short or straight stretch leaves open."""


def procrustes(source: Floats, target: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The rotation and scale that best take centred points (..., P, D) to centred points."""
    left, singular, right = np.linalg.svd((target * weight[..., None]).swapaxes(-1, -2) @ source)
    handedness = np.sign(np.linalg.det(left @ right))
    left[..., -1] *= handedness[..., None]
    singular[..., -1] *= handedness
    spread = (weight * (source**2).sum(axis=-1)).sum(axis=-1)
    return left @ right, singular.sum(axis=-1) / np.maximum(spread, 1e-12)


def register_rigid(window: Window, prototype: Prototype, pose: PrototypePose) -> Placement:
    """Alternate assignment with fitting the pose, from a rough one, until the misfit stops falling."""
    best: Placement | None = None
    for _ in range(_MAX_ROUNDS):
        placed, times = pose.place(prototype.position), pose.times(prototype)
        placement, track = match(window, prototype, pose, placed, times[None])
        if best is not None and placement.misfit > best.misfit - _CONVERGED:
            return min(best, placement, key=lambda candidate: candidate.misfit)
        best = placement
        part, step = np.nonzero(placement.matched)
        if len(part) < 3:
            break
        for _ in range(_FITS_PER_ROUND):
            state, slope = window.sample(track[part, step], pose.times(prototype)[step])
            pose = _fit_pose(prototype, pose, part, step, state, slope)
    assert best is not None
    return best


def _fit_pose(
    prototype: Prototype, pose: PrototypePose, part: Ints, step: Ints, state: Floats, slope: Floats
) -> PrototypePose:
    """One Gauss-Newton step in time, then Procrustes in space, on the points within the truncation."""
    source = prototype.position[part, step]
    target, slope = state[:, : prototype.dimensions], slope[:, : prototype.dimensions]
    error = pose.place(source) - target
    inlier = (error**2).sum(axis=1) < UNMATCHED_COST * prototype.reach**2
    if inlier.sum() < 3:
        return pose
    source, target, slope, error = source[inlier], target[inlier], slope[inlier], error[inlier]

    half = prototype.steps / 2
    changes = np.stack([slope, slope * prototype.offsets[step[inlier], None] / half], axis=2)
    changes = (changes - changes.mean(axis=0)).reshape(-1, 2)
    damping = _INERTIA * 0.1 * prototype.present.sum() * prototype.reach**2 * np.eye(2)
    shift, spread = np.linalg.solve(changes.T @ changes + damping, changes.T @ error.ravel())
    rate = float(np.clip(pose.rate + spread / half, 1 / MAX_STRETCH, MAX_STRETCH))
    target = target + slope * (shift + (rate - pose.rate) * prototype.offsets[step[inlier], None])

    # Velocities turn with the points, and weigh as they do in the assignment.
    anchors = np.sqrt(_INERTIA * prototype.present.sum()) * np.eye(prototype.dimensions)
    velocity = prototype.reach * prototype.velocity[part, step][inlier]
    seen = prototype.reach * rate * state[inlier, prototype.dimensions :]
    rotation, scale = procrustes(
        np.concatenate([source - source.mean(axis=0), velocity, anchors]),
        np.concatenate([target - target.mean(axis=0), seen, pose.scale * anchors @ pose.rotation.T]),
        np.ones(2 * len(source) + len(anchors)),
    )
    # Scattered points always lie nearer to some partner in a prototype that has shrunk.
    limit = _MAX_SCATTERED_STRETCH if prototype.scattered else MAX_STRETCH
    size = float(np.clip(scale, 1 / limit, limit))
    translation = target.mean(axis=0) - size * rotation @ source.mean(axis=0)
    return PrototypePose(rotation, translation, pose.step + float(shift), size, rate)
