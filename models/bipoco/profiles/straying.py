"""How far someone has been, over the last second, from where and how people usually go in a view."""

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.profiles.habits import speed_of
from bipoco.profiles.trails import Trails, recent_integral

MOST_STRAYING = 4.0

_SPAN_S = 1.0
_WALKING_SPEEDS = (0.05, 0.3)
_STANDING_WEIGHT = 0.3
"""Someone who only stands in a rare place counts for little."""


class Straying:
    """For one stream. A brief track, which is mostly a tracker's mistake, can't stray far."""

    def __init__(self, usual_surprise: float) -> None:
        self._usual_surprise = usual_surprise
        self._trails = Trails(2 * _SPAN_S)

    def excess(self, surprise: Floats) -> Floats:
        return np.asarray((surprise - self._usual_surprise).clip(0, MOST_STRAYING))

    def measure(self, time_s: Floats, track_id: Ints, features: Floats, surprise: Floats) -> Floats:
        """(N,), from 0 to MOST_STRAYING. A NaN in `features` counts as usual."""
        weight = np.interp(speed_of(features), _WALKING_SPEEDS, (_STANDING_WEIGHT, 1))
        excess = np.nan_to_num(weight * self.excess(surprise))
        straying = np.zeros(len(time_s))
        for rows, own_s, own in self._trails.extend(time_s, track_id, excess):
            straying[rows] = recent_integral(own_s, own, _SPAN_S)[-len(rows) :] / _SPAN_S
        return straying
