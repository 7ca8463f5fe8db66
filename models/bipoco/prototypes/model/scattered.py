"""Compare scattered points, such as the cells of two embryos, as fields of velocity.

Each run has points of its own, so a partner's place is chance. What counts is whether it moves as the
prototype would at that place.
"""

from itertools import combinations

import numpy as np

from bipoco.arrays import Floats
from bipoco.prototypes.registration.prototype import Placement, Prototype

_POSE_PRIOR = 2e-3
"""Keeps the corrections to the pose about as small as its own error, so that they don't hide a change."""


def field_residual(prototype: Prototype, placement: Placement, rate: float | None) -> tuple[Floats, float]:
    """Velocity errors (M, K, D) at a tempo, or the best one if `rate` is None; and that tempo."""
    pose, matched = placement.pose, placement.matched
    if not matched.any():
        return np.zeros_like(prototype.velocity), pose.rate
    gradient = velocity_gradient(prototype)
    place = (placement.position - pose.translation) @ pose.rotation
    usual = prototype.velocity + _along(place - prototype.position, gradient)
    velocity = placement.velocity @ pose.rotation

    # The pose came from chance partners too. These are the changes that a slightly different one would make.
    axes = np.eye(prototype.dimensions)
    turns = [np.outer(first, second) - np.outer(second, first) for first, second in combinations(axes, 2)]
    changes = [0.3 * (usual @ turn - _along(place @ turn, gradient)) for turn in turns]
    changes += [0.1 * (usual - _along(place, gradient))]
    changes += [0.3 * prototype.radius * axis @ gradient for axis in axes]
    basis = np.stack(changes, axis=-1)[matched].reshape(-1, len(changes))
    solve = np.linalg.solve(basis.T @ basis + _POSE_PRIOR * len(basis) * np.eye(len(changes)), basis.T)
    seen, wanted = (field[matched].ravel() for field in (velocity, usual))
    if rate is None:
        free = wanted - basis @ (solve @ wanted)
        rate = float(np.clip(free @ wanted / max(float(free @ seen), 1e-9), 0.25, 4))
    error = rate * seen - wanted
    residual = np.zeros_like(velocity)
    residual[matched] = (error - basis @ (solve @ error)).reshape(-1, prototype.dimensions)
    return residual, rate


def velocity_gradient(prototype: Prototype) -> Floats:
    """(M, K, D, D): how velocity changes with place around each point, by local regression."""
    weight = (prototype.coupling[..., None] + 0.01) * prototype.present
    place, velocity = (field[None] - field[:, None] for field in (prototype.position, prototype.velocity))
    weighted = (weight[..., None] * place).transpose(0, 2, 3, 1)
    spread = weighted @ place.swapaxes(1, 2) + 0.1 * prototype.spacing**2 * np.eye(prototype.dimensions)
    return np.linalg.solve(spread, weighted @ velocity.swapaxes(1, 2))


def _along(offset: Floats, gradient: Floats) -> Floats:
    return (offset[:, :, None] @ gradient)[:, :, 0]
