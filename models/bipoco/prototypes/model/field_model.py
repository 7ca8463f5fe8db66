"""The model of a motion that is compared as a field of velocities."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from bipoco.arrays import Floats
from bipoco.prototypes.model.field_evidence import FieldEvidence
from bipoco.prototypes.model.learned import PrototypeModel, with_arrays
from bipoco.prototypes.registration.pattern import Pattern


@dataclass(frozen=True)
class FieldLimits:
    """Where each kind of `FieldEvidence` reaches an error of 1. `size` bounds the log of the search."""

    size: float
    tempo: float
    reach: float
    haste: float
    effort: float
    shape: float

    def errors(self, evidence: FieldEvidence) -> Floats:
        ratios = [
            # A style anywhere within its bounds is as normal as any other.
            (evidence.tempo / self.tempo) ** 2,
            (evidence.reach / self.reach) ** 2,
            np.abs(evidence.haste) / self.haste,
            np.abs(evidence.effort) / self.effort,
            evidence.shape / self.shape,
        ]
        return np.asarray(np.max(ratios, axis=0))


@dataclass(frozen=True)
class FieldModel(PrototypeModel):
    """Evidence is gathered over `window_steps`, and a standstill of up to `dropout_steps` is excused."""

    FORMAT: ClassVar[int] = 2

    pattern: Pattern
    step_s: float
    cell_px: float
    window_steps: int
    dropout_steps: float
    limits: FieldLimits
    examples: int
    instances: int

    def __post_init__(self) -> None:
        sizes = [self.step_s, self.cell_px, self.window_steps, self.pattern.pitch, self.pattern.energy]
        if not all(value > 0 for value in [*sizes, *asdict(self.limits).values()]):
            raise ValueError("steps, sizes and limits must be positive")

    @property
    def cycle_s(self) -> float:
        return self.pattern.steps * self.step_s

    def summary(self) -> dict[str, Any]:
        return {
            "version": self.version,
            "dimensions": 2,
            "trajectories": int(self.pattern.parts.sum(axis=(1, 2)).max()),
            "duration_s": round(self.cycle_s, 6),
            "cycle_s": round(self.cycle_s, 6),
            "examples": self.examples,
            "instances": self.instances,
            "size_tolerance": round(float(np.expm1(self.limits.size)), 3),
            "tempo_tolerance": round(float(np.expm1(self.limits.tempo)), 3),
            "max_dropout_s": round(self.dropout_steps * self.step_s, 3),
        }

    @classmethod
    def from_document(cls, document: dict[str, Any]) -> Self:
        return cls(
            Pattern(**with_arrays(document["pattern"])),
            document["step_s"],
            document["cell_px"],
            document["window_steps"],
            document["dropout_steps"],
            FieldLimits(**document["limits"]),
            document["examples"],
            document["instances"],
        )
