"""Array type names, and the shape check that the dataclasses share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Image = NDArray[np.uint8]


def check_shapes(owner: object, **shapes: tuple[int, ...]) -> None:
    """Raise unless each named array attribute of `owner` has the given shape."""
    for name, expected in shapes.items():
        actual = getattr(owner, name).shape
        if actual != expected:
            raise ValueError(f"{type(owner).__name__}.{name} has shape {actual}, expected {expected}")
