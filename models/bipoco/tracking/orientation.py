"""Notice a picture that lies on its side."""

import numpy as np

from bipoco.boxes import extent
from bipoco.tracks.observations import Observations

SIDEWAYS_WARNING = (
    "People seem to walk lying down, so the picture is probably sideways and events will be missed. "
    "Turn it upright with `rotate`."
)

_LEAST_TRAVEL = 0.3


class Orientation:
    """Adds up how far people travel across their own length, in body sizes, lying and standing."""

    def __init__(self) -> None:
        self._lying = self._standing = 0.0

    def note(self, rows: Observations) -> None:
        width, height = extent(rows.box).T
        across, down = np.abs(np.nan_to_num(rows.shift)).T / np.maximum(width, height)
        self._lying += float(down[width > 1.8 * height].sum())
        self._standing += float(across[height > 1.3 * width].sum())

    @property
    def is_sideways(self) -> bool:
        return self._lying > max(_LEAST_TRAVEL, self._standing)
