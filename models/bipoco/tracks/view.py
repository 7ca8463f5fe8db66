"""Tell one camera's view from another's, by which way the scene's edges run in a coarse grid.

That changes little with the light, and no picture can be made from it.
"""

from collections.abc import Sequence
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from bipoco.arrays import Image

SAME_VIEW = 0.3
"""Of the likeness of two views. Different cameras stay under this, and a camera that was turned a little."""

OTHER_VIEW = 0.2
"""One camera stays over this, even by a single lamp."""

_COLUMNS, _ROWS, _CELL_PX = 24, 16, 4
VIEW_SIZE = (_COLUMNS * _CELL_PX, _ROWS * _CELL_PX)
VIEW_LENGTH = 2 * (_COLUMNS - 2) * (_ROWS - 2)

_MOST_PICTURES = 24
_FIRST_STEP_S = 0.25
_NOISE_LEVELS = 0.3
_LEAST_EDGE_LEVELS = 0.25
_SHIFTS = list(product(range(-1, 2), range(-2, 3)))

_Edges = NDArray[np.complex128]


class ViewSampler:
    """Keeps a few small pictures, spread over however long a recording. Their median has no people in it."""

    def __init__(self) -> None:
        self._pictures: list[Image] = []
        self._step_s, self._next_s = _FIRST_STEP_S, -np.inf

    def wants(self, time_s: float) -> bool:
        return time_s >= self._next_s

    def add(self, time_s: float, gray: Image) -> None:
        """`gray` has any size. Most calls do nothing."""
        if not self.wants(time_s):
            return
        self._pictures.append(np.asarray(cv2.resize(gray, VIEW_SIZE, interpolation=cv2.INTER_AREA), np.uint8))
        if len(self._pictures) > _MOST_PICTURES:
            self._pictures, self._step_s = self._pictures[::2], 2 * self._step_s
        self._next_s = time_s + self._step_s

    def view(self) -> list[float] | None:
        """None for a scene too dark or too bare to be known again."""
        if not self._pictures:
            return None
        scene = cv2.GaussianBlur(np.median(self._pictures, axis=0).astype(np.float32), (0, 0), 0.8)
        slope = (cv2.Sobel(scene, -1, 1, 0) + 1j * cv2.Sobel(scene, -1, 0, 1)) / 8
        strength = np.abs(slope)
        if strength.mean() < _LEAST_EDGE_LEVELS:
            return None
        # Doubling the angle makes an edge the same whichever side is brighter, as under infrared light.
        edges = _cells(slope**2 / np.maximum(strength, 1e-6))
        edges /= _cells(strength) + np.median(strength) + _NOISE_LEVELS
        # Frames, captions and the level lines that every room has would make all views alike.
        edges = edges[1:-1, 1:-1]
        edges = edges - (edges.mean(axis=0) + edges.mean(axis=1, keepdims=True)) / 2
        return [round(float(value), 2) for value in np.stack([edges.real, edges.imag]).ravel()]


def view_likeness(view: Sequence[float], other: Sequence[float]) -> float:
    """A correlation, up to 1, that allows for a camera nudged by a twelfth of its picture."""
    first, second = _edges(view), _edges(other)
    return max(_correlation(_cropped(first, y, x), _cropped(second, -y, -x)) for y, x in _SHIFTS)


def _cells(values: _Edges) -> _Edges:
    cells: _Edges = values.reshape(_ROWS, _CELL_PX, _COLUMNS, _CELL_PX).mean(axis=(1, 3))
    return cells


def _edges(view: Sequence[float]) -> _Edges:
    real, imaginary = np.reshape(view, (2, _ROWS - 2, _COLUMNS - 2))
    return np.asarray(real + 1j * imaginary)


def _cropped(edges: _Edges, y: int, x: int) -> _Edges:
    return edges[max(y, 0) : min(y, 0) or None, max(x, 0) : min(x, 0) or None]


def _correlation(first: _Edges, second: _Edges) -> float:
    first, second = first - first.mean(), second - second.mean()
    return float(np.vdot(first, second).real / max(np.linalg.norm(first) * np.linalg.norm(second), 1e-9))
