"""A user's ONNX file: how it takes pictures, and what it gives for one."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bipoco.arrays import Image
from bipoco.errors import ModelError
from bipoco.networks.sessions import open_session
from bipoco.settings import ModelSettings

_NUMBER_TYPES = {"tensor(float)": "float32", "tensor(float16)": "float16"}


@dataclass(frozen=True)
class PixelFormat:
    """Feeds a network that takes normalised numbers, channels first. `mean` and `spread` are in bytes."""

    name: str
    number_type: str
    mean: ArrayLike = 0
    spread: ArrayLike = 255

    def __call__(self, images: Image) -> dict[str, NDArray[Any]]:
        planes = images.transpose(0, 3, 1, 2).astype(np.float32, order="C")
        planes -= np.reshape(self.mean, (-1, 1, 1)).astype(np.float32)
        planes /= np.reshape(self.spread, (-1, 1, 1)).astype(np.float32)
        return {self.name: planes.astype(self.number_type, copy=False)}


class UserFile:
    """`batch` and `size`, a width and a height, are None where the file leaves them open."""

    def __init__(self, setting: str, path: Path, settings: ModelSettings) -> None:
        self._setting, self._path = setting, path
        if not path.is_file():
            raise self.refusal("is not a file.")
        if path.suffix.lower() in (".pt", ".pth"):
            raise self.refusal("holds PyTorch weights. Export it to ONNX first.")
        try:
            self.session = open_session(path, settings)
        except ModelError as error:
            raise self.refusal(f"can't be loaded: {error.__cause__}") from error
        with path.open("rb") as file:
            self.digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
        match self.session.inputs:
            case [(name, number_type, [batch, 3 | None, height, width])] if number_type in _NUMBER_TYPES:
                self.pixels = PixelFormat(name, _NUMBER_TYPES[number_type])
                self.batch = batch
                self.size = (width, height) if width and height else None
            case inputs:
                found = " and ".join(f"{each.number_type} of shape {each.shape}" for each in inputs)
                raise self.refusal(
                    f"takes {found}, not one batch of float pictures (batch, 3, height, width)."
                )

    def try_out(self, size: tuple[int, int]) -> list[NDArray[Any]]:
        """Its outputs for a grey picture. The shapes that a file declares are often left open, or wrong."""
        try:
            return self.session.run(
                self.pixels(np.full((self.batch or 1, size[1], size[0], 3), 114, np.uint8))
            )
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise self.refusal(f"fails on a picture of {size[0]}x{size[1]}: {error}") from error

    def refusal(self, reason: str) -> ModelError:
        return ModelError(f"{self._setting} names {self._path}, which {reason}")
