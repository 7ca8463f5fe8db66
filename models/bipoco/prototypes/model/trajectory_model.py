"""The model of a motion that is compared trajectory by trajectory."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from bipoco.arrays import Floats, check_shapes
from bipoco.prototypes.input.grid import StepGrid
from bipoco.prototypes.model.calibration import ResidualThresholds
from bipoco.prototypes.model.learned import PrototypeModel, with_arrays
from bipoco.prototypes.model.residuals import ResidualModel
from bipoco.prototypes.registration.prototype import Prototype
from bipoco.prototypes.registration.reconstruction import Bounds


@dataclass(frozen=True)
class Origin:
    """What the model was learned from. `picture_size` is set where positions were pixels of a video."""

    examples: int
    instances: int
    cyclic: bool
    from_video: bool
    picture_size: float | None


@dataclass(frozen=True)
class TrajectoryModel(PrototypeModel):
    """`style_bounds`: (2,), how far the logs of a performer's size and tempo may be from the prototype's."""

    FORMAT: ClassVar[int] = 1

    prototype: Prototype
    grid: StepGrid
    bounds: Bounds
    style_bounds: Floats
    residuals: ResidualModel
    thresholds: ResidualThresholds
    origin: Origin

    def __post_init__(self) -> None:
        points, values = self.prototype.present.shape, 2 * self.prototype.dimensions + 1
        check_shapes(self, style_bounds=(2,))
        check_shapes(
            self.residuals, mean=(*points, values), precision=(*points, values, values), reliability=points
        )
        positive = [*asdict(self.grid).values(), *asdict(self.thresholds).values(), self.prototype.stride]
        if not (all(value > 0 for value in positive) and self.prototype.present.any()):
            raise ValueError("steps, units and thresholds must be positive")

    def summary(self) -> dict[str, Any]:
        size, tempo = np.expm1(self.style_bounds)
        return {
            "version": self.version,
            "dimensions": self.prototype.dimensions,
            "trajectories": len(self.prototype.position),
            "duration_s": round((self.prototype.steps - 1) * self.grid.step_s, 6),
            "cycle_s": round(self.prototype.stride * self.grid.step_s, 6) if self.origin.cyclic else None,
            "examples": self.origin.examples,
            "instances": self.origin.instances,
            "size_tolerance": round(float(size), 3),
            "tempo_tolerance": round(float(tempo), 3),
            "max_dropout_s": round(self.thresholds.dropout_steps * self.grid.step_s, 3),
        }

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        return cls(
            Prototype(**with_arrays(document["prototype"])),
            StepGrid(**document["grid"]),
            Bounds(**document["bounds"]),
            np.array(document["style_bounds"], float),
            ResidualModel(**with_arrays(document["residuals"])),
            ResidualThresholds(**document["thresholds"]),
            Origin(**document["origin"]),
        )
