"""What is left of each instance after its style and pose are taken out, and how much of that is normal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d

from bipoco.arrays import Bools, Floats
from bipoco.prototypes.input.motion import STEPS_PER_RADIAN
from bipoco.prototypes.model.scattered import field_residual
from bipoco.prototypes.registration.prototype import Placement, Prototype
from bipoco.prototypes.registration.reconstruction import Instance
from bipoco.prototypes.registration.rigid import procrustes

_STYLE_PEERS = 17
_POOLED_STEPS = 2.5
_PRIOR_INSTANCES = 4
_LEAST_SPREAD = (0.04, 0.07, 0.04)
"""Of position, velocity and timing, so that flawless examples don't make every wobble an alarm."""

_LEAST_FIELD_SPREAD = 0.05


@dataclass(frozen=True)
class Residuals:
    """I instances against the prototype, in its own frame.

    values: (I, M, K, 2 * D + 1): position, velocity, and lateness in radians; 0 where unmatched
    matched, expected: (I, M, K)
    predicted: (I, M, K, D), where the prototype puts its points in the recording
    predicted_time: (I, K), and when
    stretch: (I, D, D), rate: (I,), the style that was taken out
    style: (I, 2), how far size and tempo were from the prototype's, as logs, before they were bounded
    """

    values: Floats
    matched: Bools
    expected: Bools
    predicted: Floats
    predicted_time: Floats
    stretch: Floats
    rate: Floats
    style: Floats


def measure_residuals(prototype: Prototype, instances: Sequence[Instance], style_bounds: Floats) -> Residuals:
    """Style is the size, proportions and tempo that neighbouring cycles share; within bounds it is free."""
    placements = [instance.placement for instance in instances]
    stretches = np.array([_stretch(prototype, placement) for placement in placements])
    rates = np.array([_rate(prototype, placement) for placement in placements])
    usable = np.array([placement.matched.sum() > 0.7 * prototype.present.sum() for placement in placements])
    points = prototype.position[prototype.present]
    _, lengths, directions = np.linalg.svd(points, full_matrices=False)
    extent = lengths[:, None] * directions / lengths[0]
    rows = []
    for number, placement in enumerate(placements):
        span = range(max(number - _STYLE_PEERS, 0), min(number + _STYLE_PEERS + 1, len(placements)))
        peers = [
            other for other in span if usable[other] and instances[other].is_at(placement.pose, prototype)
        ]
        peers = sorted(peers, key=lambda other: abs(other - number))[:_STYLE_PEERS] or [number]
        sizes, axes = np.linalg.eigh(np.median(stretches[peers], axis=0))
        log_sizes, log_rate = np.log(np.maximum(sizes, 1e-3)), np.log(np.median(rates[peers]))
        bounded_rate = np.clip(log_rate, -style_bounds[1], style_bounds[1])
        # Under gravity, height goes with the square of time: a slower juggler has to throw higher.
        of_tempo = np.clip(log_sizes, min(2 * bounded_rate, 0), max(2 * bounded_rate, 0))
        log_sizes = log_sizes - of_tempo
        stretch = axes * np.exp(of_tempo + np.clip(log_sizes, -style_bounds[0], style_bounds[0])) @ axes.T
        rate = float(np.exp(bounded_rate))
        values, predicted, time = _residual(prototype, placement, stretch, rate)
        # A stretch across a nearly flat motion moves little, and so counts for little.
        style = [np.linalg.norm(extent @ (axes * log_sizes), 2), abs(log_rate)]
        rows.append((values, placement.matched, placement.expected, predicted, time, stretch, rate, style))
    return Residuals(*map(np.array, zip(*rows, strict=True)))


def _rate(prototype: Prototype, placement: Placement) -> float:
    return field_residual(prototype, placement, None)[1] if prototype.scattered else placement.pose.rate


def _stretch(prototype: Prototype, placement: Placement) -> Floats:
    """(D, D), symmetric: how the instance is scaled along each direction of the prototype."""
    pose, identity = placement.pose, np.eye(prototype.dimensions)
    if prototype.scattered or not placement.matched.any():
        return identity
    source, target = prototype.position[placement.matched], placement.position[placement.matched]
    source, target = source - source.mean(axis=0), (target - target.mean(axis=0)) @ pose.rotation
    # A flat or straight motion says nothing about the other directions; they follow its overall size.
    prior = 0.02 * len(source) * identity
    linear = np.linalg.solve(source.T @ source + prior, source.T @ target + pose.scale * prior)
    return np.asarray((linear + linear.T) / 2)


def _residual(
    prototype: Prototype, placement: Placement, stretch: Floats, rate: float
) -> tuple[Floats, Floats, Floats]:
    """Fit the pose once more, robustly, so that a part which strays doesn't drag the others along."""
    matched, styled = placement.matched, prototype.position @ stretch
    rotation, translation, step = placement.pose.rotation, placement.pose.translation, placement.pose.step
    if matched.any():
        source, target = styled[matched], placement.position[matched]
        step = float(np.median((placement.time - rate * prototype.offsets)[matched]))
        for _ in range(4):
            error = ((source @ rotation.T + translation - target) ** 2).sum(axis=1)
            weight = 1 / (1 + error / (2 * np.median(error) + 1e-4))
            source_centre, target_centre = weight @ source / weight.sum(), weight @ target / weight.sum()
            rotation, _ = procrustes(
                np.concatenate([source - source_centre, np.eye(len(rotation))]),
                np.concatenate([target - target_centre, rotation.T]),
                np.concatenate([weight, np.full(len(rotation), 0.01)]),
            )
            translation = target_centre - rotation @ source_centre
    back, time = rotation @ np.linalg.inv(stretch), step + rate * prototype.offsets
    position = (placement.position - translation) @ back - prototype.position
    velocity = rate * placement.velocity @ back - prototype.velocity
    lateness = (placement.time - time)[..., None] / (rate * STEPS_PER_RADIAN)
    if prototype.scattered:
        position, velocity, lateness = (
            0 * position,
            field_residual(prototype, placement, rate)[0],
            0 * lateness,
        )
    values = np.concatenate([position, velocity, lateness], axis=2) * matched[..., None]
    if prototype.spacing:
        # In a cloud each partner is a chance neighbour; only what nearby points share means something.
        support = np.maximum(prototype.coupling @ matched, 1)[..., None]
        values = np.tensordot(prototype.coupling, values, axes=1) / support * matched[..., None]
    return values, styled @ rotation.T + translation, time


@dataclass(frozen=True)
class ResidualModel:
    """A Gaussian for each prototype point, over F = 2 * D + 1 residual values.

    mean: (M, K, F); precision: (M, K, F, F)
    reliability: (M, K), the share of normal instances that show the point
    """

    mean: Floats
    precision: Floats
    reliability: Floats

    @classmethod
    def fit(cls, prototype: Prototype, values: Floats, matched: Bools, expected: Bools) -> Self:
        """Few instances can't fill a covariance, so each point borrows from its neighbours and from all."""

        def pool(field: Floats) -> Floats:
            smooth = gaussian_filter1d(field.astype(float), _POOLED_STEPS, axis=1, mode="nearest")
            return np.tensordot(prototype.coupling, smooth, axes=1)

        counts = matched.sum(axis=0)
        mean = values.sum(axis=0) / np.maximum(counts, 1)[..., None]
        centred = (values - mean) * matched[..., None]
        scatter, freedom = np.einsum("imkf,imkg->mkfg", centred, centred), np.maximum(counts - 1, 0)
        overall = scatter.sum(axis=(0, 1)) / max(freedom.sum(), 1)
        covariance = pool(scatter) + _PRIOR_INSTANCES * overall
        covariance /= (pool(freedom) + _PRIOR_INSTANCES)[..., None, None]
        covariance *= (1 + 1 / np.maximum(counts, 1))[..., None, None]

        least = np.repeat(_LEAST_SPREAD, [prototype.dimensions, prototype.dimensions, 1])
        least[: prototype.dimensions] += prototype.spacing / 8
        if prototype.scattered:
            least[:] = _LEAST_FIELD_SPREAD
        precision = np.linalg.inv(covariance + np.diag(least**2))
        if prototype.scattered:  # Only the velocities carry anything, so they make up for the other values.
            precision *= len(least) / prototype.dimensions
        return cls(mean, precision, counts / np.maximum(expected.sum(axis=0), 1))

    def deviation(self, values: Floats) -> Floats:
        """(..., M, K): the Mahalanobis distance, scaled to be about 1 for a normal point."""
        centred = values - self.mean
        squared = (centred * (self.precision @ centred[..., None])[..., 0]).mean(axis=-1)
        return np.asarray(np.sqrt(np.maximum(squared, 0)))
