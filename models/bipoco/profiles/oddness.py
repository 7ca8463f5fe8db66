"""How much someone stands out in a view. It ranks people under the threshold, and raises no event."""

from typing import Self

import numpy as np
import scipy
from pydantic import BaseModel, ConfigDict, PositiveFloat

from bipoco.arrays import Floats
from bipoco.profiles.habits import log_height_of
from bipoco.profiles.trails import TimeInView, Trails, recent_integral
from bipoco.results.scored_tracks import ScoredTracks

HIGHEST_SCORE = 0.49
_USUAL_SCORE = 0.02
_ODDNESS_UNIT = 4.5

_SPAN_S = 1.0
_DOUBT_S = 0.2
"""Each mean includes this much of a usual walker, since a brief track is mostly a tracker's mistake."""

_NEARNESS_WEIGHT = 2.5
"""The error is in body heights, so someone far away has more of it from noise alone."""

_PLACE_WEIGHT, _STANDING_PLACE_WEIGHT = 1.2, 0.25
_LINGERING_WEIGHT, _MOST_LINGERING = 0.75, 1.5
"""For each doubling of the usual stay, and in all."""

_SHORTEST_STAY_S = 5.0


class Norms(BaseModel):
    """What is usual in a view. The defaults are those of the footage that a predictor was trained on.

    usual_error, calm_error: the median and the lower quartile of the prediction error
    stay_s: nine tenths of the time, people have been in view for less; None if it isn't known
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    usual_error: float = 0.0
    calm_error: float = -0.6
    stay_s: PositiveFloat | None = None

    @classmethod
    def fit(cls, prediction_error: Floats, in_view_s: Floats) -> Self:
        stay_s = max(float(np.percentile(in_view_s, 90)), _SHORTEST_STAY_S)
        if np.isnan(prediction_error).all():
            return cls(stay_s=stay_s)
        usual, calm = np.nanpercentile(prediction_error, [50, 25])
        return cls(usual_error=usual, calm_error=calm, stay_s=stay_s)


class Oddness:
    """For one stream. `near_log_height` is the size over which people count as close to the camera."""

    def __init__(self, norms: Norms, near_log_height: float) -> None:
        self._norms, self._near_log_height = norms, near_log_height
        self._trails, self._time_in_view = Trails(2 * _SPAN_S), TimeInView()

    def score(self, tracks: ScoredTracks, features: Floats, rarity: Floats) -> Floats:
        """(N,), under HIGHEST_SCORE. `rarity` is the excess surprise at a place, size and direction."""
        oddness = np.maximum(self._of_motion(tracks, features, rarity), self._of_presence(tracks, rarity))
        return np.asarray(_USUAL_SCORE + (HIGHEST_SCORE - _USUAL_SCORE) * np.tanh(oddness / _ODDNESS_UNIT))

    def _of_motion(self, tracks: ScoredTracks, features: Floats, rarity: Floats) -> Floats:
        """The last second's prediction error, in standard deviations, with more for odd places."""
        error = tracks.prediction_error.astype(np.float64)
        nearness = (log_height_of(features) - self._near_log_height).clip(min=0)
        moving = scipy.special.expit(3 * (error - self._norms.calm_error))
        now = error - self._norms.usual_error + _NEARNESS_WEIGHT * nearness + _PLACE_WEIGHT * moving * rarity
        mean = np.zeros(len(tracks))
        for rows, time_s, own in self._trails.extend(tracks.time_s, tracks.track_id, now):
            measured_s = recent_integral(time_s, np.isfinite(own).astype(float), _SPAN_S)
            total = recent_integral(time_s, np.nan_to_num(own), _SPAN_S)
            mean[rows] = (total / (measured_s + _DOUBT_S))[-len(rows) :]
        return mean

    def _of_presence(self, tracks: ScoredTracks, rarity: Floats) -> Floats:
        """Someone who waits or paces is easy to predict, and stands out by how long and where they stay."""
        in_view_s = self._time_in_view.measure(tracks.time_s, tracks.track_id)
        doublings = np.log2(np.maximum(in_view_s / (self._norms.stay_s or np.inf), 1))
        lingering = np.minimum(_LINGERING_WEIGHT * doublings, _MOST_LINGERING)
        return np.asarray(lingering + _STANDING_PLACE_WEIGHT * rarity * np.minimum(in_view_s / _SPAN_S, 1))
