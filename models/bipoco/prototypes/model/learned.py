"""Everything that is learned, and its file."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from bipoco.arrays import Floats, check_shapes
from bipoco.errors import InputError
from bipoco.prototypes.input.grid import Grid
from bipoco.prototypes.model.calibration import Thresholds
from bipoco.prototypes.model.residuals import ResidualModel
from bipoco.prototypes.registration.prototype import Prototype
from bipoco.prototypes.registration.reconstruction import Bounds

MODEL_FORMAT = 1
_KIND = "bipoco-prototype"
_MAX_BYTES = 50_000_000


@dataclass(frozen=True)
class Origin:
    """What the model was learned from. `picture_size` is set where positions were pixels of a video."""

    examples: int
    instances: int
    cyclic: bool
    from_video: bool
    picture_size: float | None


@dataclass(frozen=True)
class PrototypeModel:
    """`style_bounds`: (2,), how far the logs of a performer's size and tempo may be from the prototype's."""

    prototype: Prototype
    grid: Grid
    bounds: Bounds
    style_bounds: Floats
    residuals: ResidualModel
    thresholds: Thresholds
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

    @property
    def version(self) -> str:
        """Tells models apart in results."""
        return hashlib.sha256(self._to_json().encode()).hexdigest()[:12]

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

    def _to_json(self) -> str:
        document = {"kind": _KIND, "format": MODEL_FORMAT, **asdict(self)}
        return json.dumps(document, default=lambda value: value.tolist(), allow_nan=False)

    def save(self, path: Path) -> None:
        Path(path).write_text(self._to_json(), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with Path(path).open("rb") as file:
                document = json.loads(file.read(_MAX_BYTES))
            if document["kind"] != _KIND:
                raise ValueError(document["kind"])
            if document["format"] > MODEL_FORMAT:
                raise InputError(f"This prototype has format {document['format']}; upgrade BiPOCO to use it.")
            return cls(
                Prototype(**_with_arrays(document["prototype"])),
                Grid(**document["grid"]),
                Bounds(**document["bounds"]),
                np.array(document["style_bounds"], float),
                ResidualModel(**_with_arrays(document["residuals"])),
                Thresholds(**document["thresholds"]),
                Origin(**document["origin"]),
            )
        except OSError as error:
            raise InputError(f"The prototype {Path(path).name} can't be read: {error.strerror}.") from None
        except (ValueError, TypeError, LookupError, AttributeError):
            raise InputError(
                f"{Path(path).name} is damaged, or was not made by `bipoco prototype learn`."
            ) from None


def _with_arrays(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: np.array(value) if isinstance(value, list) else value for name, value in fields.items()}
