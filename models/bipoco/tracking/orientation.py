"""Notice a picture that lies on its side."""

import numpy as np

from bipoco.boxes import extent
from bipoco.tracks.observations import Observations

SIDEWAYS_WARNING = (
    "People seem to walk lying down, so the picture is probably sideways and events will be missed. "
    "Turn it upright with `rotate`."
)

_LEAST_TRAVEL = 0.1
_LYING_ASPECT = 2.5


class Orientation:
    """Adds up how far people travel, in body sizes, by whether they were first seen lying or standing."""

    def __init__(self) -> None:
        self._came_lying: dict[int, bool] = {}
        self._lying: dict[int, float] = {}
        self._standing = 0.0

    def note(self, rows: Observations) -> None:
        width, height = extent(rows.box).T
        across, down = np.nan_to_num(rows.shift).T / np.maximum(width, height)
        for row, track_id in enumerate(rows.track_id.tolist()):
            lying = bool(width[row] > _LYING_ASPECT * height[row])
            if not self._came_lying.setdefault(track_id, lying):
                self._standing += abs(across[row])
            elif lying:
                self._lying[track_id] = self._lying.get(track_id, 0.0) + down[row]

    @property
    def is_sideways(self) -> bool:
        # In a sideways picture the first person seems to lie, and whoever then falls seems to stand.
        first_lay = next(iter(self._came_lying.values()), False)
        standing = self._standing / 2 if first_lay else self._standing
        return bool(sum(map(abs, self._lying.values())) > max(_LEAST_TRAVEL, standing))
