"""Elastic registration: a smooth deformation and time warp on top of a rigid pose."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import minimize

from bipoco.arrays import Bools, Floats, Ints
from bipoco.prototypes.input.motion import STEPS_PER_RADIAN
from bipoco.prototypes.registration.assignment import UNMATCHED_COST, Window, match
from bipoco.prototypes.registration.prototype import Placement, Prototype, PrototypePose

_STEPS_PER_KNOT = 5
_SPATIAL_SMOOTHNESS = 1.0
_TEMPORAL_SMOOTHNESS = 6.0
_STIFFNESS = 0.5
"""Pull towards no deformation, without which a far part would be free to follow anything."""

_WARP_WEIGHT = 0.5
_SHARED_WARP_RELIEF = 0.9
"""A warp that all trajectories share is only a change of pace, and costs this much less."""

_MAX_ROUNDS = 3
_ITERATIONS = 12


@cache
def _knot_weights(steps: int) -> Floats:
    """(K, knots): fields are linear between knots, which keeps the problem small and well conditioned."""
    knots = np.linspace(0, steps - 1, max(round((steps - 1) / _STEPS_PER_KNOT), 1) + 1)
    return np.column_stack([np.interp(np.arange(steps), knots, unit) for unit in np.eye(len(knots))])


@dataclass(frozen=True)
class ElasticEnergy:
    """The energy of knots (M, knots, D + 1), deformation then time warp in radians, for one assignment."""

    window: Window
    prototype: Prototype
    pose: PrototypePose
    track: Ints
    matched: Bools

    @property
    def shape(self) -> tuple[int, int, int]:
        knots = _knot_weights(self.prototype.steps).shape[1]
        return len(self.track), knots, self.prototype.dimensions + 1

    def deform(self, knots: Floats) -> tuple[Floats, Floats]:
        """Where and when the prototype's points lie."""
        field = _knot_weights(self.prototype.steps) @ knots.reshape(self.shape)
        position = self.pose.place(self.prototype.position) + field[..., :-1]
        return position, self.pose.times(self.prototype) + STEPS_PER_RADIAN * field[..., -1]

    def __call__(self, flat: Floats) -> tuple[float, Floats]:
        """The energy and its gradient."""
        knots, dimensions = flat.reshape(self.shape), self.prototype.dimensions
        position, time = self.deform(flat)
        state, slope = self.window.sample(self.track, time)
        error = position - state[..., :dimensions]
        squared, limit = (error**2).sum(axis=2), UNMATCHED_COST * self.prototype.reach**2
        inlier = self.matched & (squared < limit)
        error *= inlier[..., None]
        along = -STEPS_PER_RADIAN * (error * slope[..., :dimensions]).sum(axis=2, keepdims=True)
        data = squared[inlier].sum() + limit * (self.matched.sum() - inlier.sum())
        data_gradient = 2 * _knot_weights(self.prototype.steps).T @ np.concatenate([error, along], axis=2)

        # Each smoothness term is a quadratic form; `pull` is their matrix times the knots.
        coupling = self.prototype.coupling
        across = coupling.sum(axis=1)[:, None, None] * knots - np.tensordot(coupling, knots, axes=1)
        pull = _STIFFNESS * knots + _SPATIAL_SMOOTHNESS * across
        change = _TEMPORAL_SMOOTHNESS * (knots[:, 1:] - knots[:, :-1])
        pull[:, 1:] += change
        pull[:, :-1] -= change
        pull[..., -1] = _WARP_WEIGHT * (pull[..., -1] - _SHARED_WARP_RELIEF * pull[..., -1].mean(axis=0))
        return float(data + (knots * pull).sum()), (data_gradient + 2 * pull).ravel()


def register_elastic(window: Window, prototype: Prototype, pose: PrototypePose) -> Placement:
    """Alternate L-BFGS on the deformation with assignment, until the assignment holds."""
    placed, times = pose.place(prototype.position), pose.times(prototype)
    placement, track = match(window, prototype, pose, placed, times[None])
    energy = ElasticEnergy(window, prototype, pose, track, placement.matched)
    knots = np.zeros(energy.shape).ravel()
    for _ in range(_MAX_ROUNDS):
        options = {"maxiter": _ITERATIONS, "ftol": 1e-3}
        knots = minimize(energy, knots, jac=True, method="L-BFGS-B", options=options).x
        placement, track = match(window, prototype, pose, *energy.deform(knots))
        changed = (placement.matched != energy.matched) | (track != energy.track)
        if changed.mean() < 0.03:
            break
        energy = replace(energy, track=track, matched=placement.matched)
    size = np.sqrt((knots.reshape(energy.shape) ** 2).sum(axis=2).mean()) / prototype.reach
    return replace(placement, deformation=float(size))
