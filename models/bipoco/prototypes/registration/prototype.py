"""The prototype, and where an instance of it lies in a recording."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bipoco.arrays import Bools, Floats, Ints, check_shapes

UNMATCHED = -1


@dataclass(frozen=True)
class Prototype:
    """M supertrajectories over K steps, around the origin, in units of the motion's size.

    position, velocity: (M, K, D)
    present: (M, K)
    stride: steps from one instance to the next
    spacing: how far apart corresponding trajectories lie by chance. It is 0 for markers, which
        correspond one to one, and positive for a cloud of points such as cells or pixels.
    """

    position: Floats
    velocity: Floats
    present: Bools
    stride: float
    spacing: float

    def __post_init__(self) -> None:
        check_shapes(self, velocity=self.position.shape, present=self.position.shape[:2])

    @property
    def steps(self) -> int:
        return int(self.position.shape[1])

    @property
    def dimensions(self) -> int:
        return int(self.position.shape[2])

    @property
    def reach(self) -> float:
        """The distance that counts as much, in matching, as a velocity difference of 1."""
        return max(1.0, self.spacing)

    @property
    def scattered(self) -> bool:
        """Whether partners lie too far apart for their places to mean much, leaving only their velocities."""
        return self.spacing > 1

    @cached_property
    def radius(self) -> float:
        return float(np.sqrt((self.position[self.present] ** 2).sum(axis=1).mean()))

    @cached_property
    def offsets(self) -> Floats:
        """(K,), steps from the middle."""
        return np.arange(self.steps) - (self.steps - 1) / 2

    @cached_property
    def distances(self) -> Floats:
        """(M, M), the largest distance over shared time; infinite without any."""
        shared = self.present[:, None] & self.present[None]
        apart = np.linalg.norm(self.position[:, None] - self.position[None], axis=3)
        return np.where(shared.any(axis=2), (apart * shared).max(axis=2), np.inf)

    @cached_property
    def coupling(self) -> Floats:
        """(M, M), near 1 for trajectories that stay together and should deform together."""
        return np.asarray(np.exp(-0.5 * (self.distances / max(0.5, 1.5 * self.spacing)) ** 2))

    @cached_property
    def rivals(self) -> Bools:
        """(M, M), pairs that one recorded point can't stand for at once."""
        return self.distances > 3 * self.spacing


@dataclass(frozen=True)
class PrototypePose:
    """A rigid placement. `step` is that of the prototype's middle; `rate` is above 1 for a slower instance.

    rotation: (D, D); translation: (D,)
    """

    rotation: Floats
    translation: Floats
    step: float
    scale: float = 1.0
    rate: float = 1.0

    def place(self, position: Floats) -> Floats:
        return self.scale * position @ self.rotation.T + self.translation

    def place_velocity(self, velocity: Floats) -> Floats:
        return self.scale / self.rate * velocity @ self.rotation.T

    def times(self, prototype: Prototype) -> Floats:
        return self.step + self.rate * prototype.offsets


@dataclass(frozen=True)
class Placement:
    """A registered instance: for each prototype point, what it matched in the recording.

    row: (M, K), the nearest row of the motion, or UNMATCHED
    time, expected: (M, K), the warped step, and whether the recording could show the point then
    position, velocity: (M, K, D), of the matched track at that time; meaningless where unmatched
    misfit: the mean truncated error, from 0 to 1 where nothing matches
    deformation: the root mean square of the deformation and the time warp
    """

    pose: PrototypePose
    row: Ints
    time: Floats
    expected: Bools
    position: Floats
    velocity: Floats
    misfit: float
    deformation: float = 0.0

    @property
    def matched(self) -> Bools:
        return np.asarray(self.row != UNMATCHED)
