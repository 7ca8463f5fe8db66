"""What the ONNX predictor says of each moment of a track, before any smoothing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats, check_shapes
from bipoco.scoring.measurements import ALL_TIME, log_error, measure
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.recipe import Motion
from bipoco.tracks.resample import interpolate
from bipoco.tracks.skeleton import JOINT_COUNT, ROOT
from bipoco.tracks.track import Track
from bipoco.tracks.windows import PoseTable

PREDICTION = "prediction"
TERM_NAMES = (PREDICTION, *(kind.value for kind in Motion))

_USUAL_LOG_ODDS = -8.8
_LOG_ODDS_UNIT = 3.0
"""About the median and spread of `running` on normal tracks. All kinds share them, as odds compare."""


@dataclass(frozen=True)
class Predictions:
    """At the track's own sample times. NaN marks what could not be measured.

    terms: (T, terms), in the order of TERM_NAMES; about 0 for a usual walker, in standard deviations
    predicted: (T, 17, 2), pixels; NaN for a joint that was not seen just before
    """

    terms: Floats
    predicted: Floats

    def __post_init__(self) -> None:
        check_shapes(self, predicted=(len(self.terms), JOINT_COUNT, 2))


def predict(
    predictor: Predictor, tracks: Sequence[Track], anchors_s: tuple[float, float] = ALL_TIME
) -> list[Predictions]:
    """People don't affect each other; passing many at once only fills the batches."""
    table, spec = PoseTable.from_tracks(tracks), predictor.spec
    measurements = measure(predictor, table, anchors_s)
    error = spec.prediction_scale.apply(log_error(measurements, table, spec.joint_scales))
    terms = np.column_stack([error, (measurements.motion - _USUAL_LOG_ODDS) / _LOG_ODDS_UNIT])
    people = []
    for track, rows in zip(tracks, table.track_rows(), strict=True):
        time_s = table.time_s[rows]
        if len(time_s) == 0:
            unknown = np.full((len(track), JOINT_COUNT, 2), np.nan)
            people.append(Predictions(np.full((len(track), len(TERM_NAMES)), np.nan), unknown))
            continue
        latest = (np.searchsorted(time_s, track.time_s + 1e-4) - 1).clip(min=0)
        predicted = interpolate(track.time_s, time_s, measurements.predicted[rows, :ROOT])
        people.append(Predictions(terms[rows][latest], predicted))
    return people
