"""What either kind of model offers, and its file."""

import hashlib
import json
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from bipoco.errors import InputError

_KIND = "bipoco-prototype"
_MAX_BYTES = 50_000_000


@dataclass(frozen=True)
class PrototypeModel(ABC):
    """Everything that is learned. Each kind of model has a file format of its own."""

    FORMAT: ClassVar[int]

    @abstractmethod
    def summary(self) -> dict[str, Any]: ...

    @classmethod
    @abstractmethod
    def from_document(cls, document: dict[str, Any]) -> Self: ...

    @property
    def version(self) -> str:
        """Tells models apart in results."""
        return hashlib.sha256(self._to_json().encode()).hexdigest()[:12]

    def _to_json(self) -> str:
        document = {"kind": _KIND, "format": self.FORMAT, **asdict(self)}
        return json.dumps(document, default=lambda value: value.tolist(), allow_nan=False)

    def save(self, path: Path) -> None:
        Path(path).write_text(self._to_json(), encoding="utf-8")

    @staticmethod
    def load(path: Path) -> "PrototypeModel":
        kinds = {kind.FORMAT: kind for kind in PrototypeModel.__subclasses__()}
        try:
            with Path(path).open("rb") as file:
                document = json.loads(file.read(_MAX_BYTES))
            if document["kind"] != _KIND:
                raise ValueError(document["kind"])
            if document["format"] > max(kinds):
                raise InputError(f"This prototype has format {document['format']}; upgrade BiPOCO to use it.")
            return kinds[document["format"]].from_document(document)
        except OSError as error:
            raise InputError(f"The prototype {Path(path).name} can't be read: {error.strerror}.") from None
        except (ValueError, TypeError, LookupError, AttributeError):
            raise InputError(
                f"{Path(path).name} is damaged, or was not made by `bipoco prototype learn`."
            ) from None


def with_arrays(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: np.array(value) if isinstance(value, list) else value for name, value in fields.items()}
