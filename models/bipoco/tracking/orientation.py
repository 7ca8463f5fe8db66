"""Notice a picture that lies on its side."""

import numpy as np

from bipoco.boxes import extent
from bipoco.tracks.observations import Observations

SIDEWAYS_WARNING = (
    "People seem to walk lying down, so the picture is probably sideways and events will be missed. "
    "Turn it upright with `rotate`."
)

_LEAST_MOMENTS = 10
_MOVING = 0.005


class Orientation:
    """Counts the moments at which people move, by whether they were first seen lying or standing."""

    def __init__(self) -> None:
        self._lying = self._standing = 0
        self._came_lying: dict[int, bool] = {}

    def note(self, rows: Observations) -> None:
        width, height = extent(rows.box).T
        moving = np.hypot(*rows.shift.T) > _MOVING * np.maximum(width, height)
        for row in np.flatnonzero(moving):
            lying = bool(width[row] > 2 * height[row])
            came_lying = self._came_lying.setdefault(int(rows.track_id[row]), lying)
            self._lying += came_lying and lying
            self._standing += not came_lying

    @property
    def is_sideways(self) -> bool:
        return self._lying > max(_LEAST_MOMENTS, self._standing)
