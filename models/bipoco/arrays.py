"""Array type names, and helpers that every stage uses."""

from collections.abc import Iterator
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


def rows_by_key(keys: Ints, order: Ints) -> Iterator[tuple[int, Ints]]:
    """Each key, and its rows. `order` sorts the keys."""
    for rows in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else ():
        yield int(keys[rows[0]]), rows


def interpolate_rows(at: Floats, known: Floats, rows: Floats) -> Floats:
    """`np.interp` for rows of any shape. Outside `known`, the nearest row holds."""
    place = np.interp(at, known, np.arange(len(known)))
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    share = (place - before).reshape(-1, *[1] * (rows.ndim - 1))
    return np.asarray(rows[before] + share * (rows[after] - rows[before]))
