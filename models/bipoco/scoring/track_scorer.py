"""From tracks to each person's raw error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats, check_shapes
from bipoco.calibration import SHIPPED_CALIBRATION, Calibration
from bipoco.errors import ModelError
from bipoco.results.result import ModelInfo
from bipoco.scoring.measurements import measure
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.recipe import RecipeName
from bipoco.scoring.terms import SMOOTHING_REACH_S, TERM_NAMES, combine, smooth, standardised_terms
from bipoco.settings import ModelSettings
from bipoco.tracks.resample import MAX_GAP_S, RATE_HZ, interpolate
from bipoco.tracks.skeleton import JOINT_COUNT, ROOT
from bipoco.tracks.track import Track
from bipoco.tracks.windows import PoseTable


@dataclass(frozen=True)
class PersonErrors:
    """At the track's own sample times. NaN marks what could not be measured.

    terms: each (T,), smoothed; about 0 for a usual walker, in units of about a standard deviation
    raw_error: (T,), their combination
    predicted: (T, 17, 2), pixels; NaN for a joint that was not seen just before
    joint_error: (T, 17), distance from the prediction in body heights
    """

    terms: dict[str, Floats]
    raw_error: Floats
    predicted: Floats
    joint_error: Floats

    def __post_init__(self) -> None:
        count = len(self.raw_error)
        check_shapes(self, predicted=(count, JOINT_COUNT, 2), joint_error=(count, JOINT_COUNT))


class TrackScorer:
    name = "bipoco"

    def __init__(self, settings: ModelSettings, predictor: Predictor | None = None) -> None:
        self._predictor = predictor or Predictor(settings)
        self.spec = self._predictor.spec
        if self.spec.recipe.name is RecipeName.PAPER:
            raise ModelError(
                "A model of the paper's recipe measures pixels on one data set and has no calibration. "
                "Use it with `bipoco evaluate` on a track set, and the default recipe for video."
            )
        self.version = self._predictor.version
        self.device = self._predictor.device
        self.model = ModelInfo(self.name, self.version, str(self.device))
        own = self.spec.calibration
        self.calibration = Calibration(**own) if own else SHIPPED_CALIBRATION
        # How much track, on either side, can change a sample's result.
        self.context_s = MAX_GAP_S + (self.spec.recipe.reach + 1) / RATE_HZ + SMOOTHING_REACH_S

    def score(self, tracks: Sequence[Track]) -> list[PersonErrors]:
        """People don't affect each other; passing many at once only fills the batches."""
        table = PoseTable.from_tracks(tracks)
        measurements = measure(self._predictor, table)
        standardised = standardised_terms(measurements, table, self.spec)

        people = []
        for track, rows in zip(tracks, table.track_rows(), strict=True):
            time_s = table.time_s[rows]
            if len(time_s) == 0:
                own_terms = np.full((len(TERM_NAMES), len(track)), np.nan)
                predicted = np.full((len(track), JOINT_COUNT, 2), np.nan, np.float32)
            else:
                smoothed = smooth(standardised[:, rows])
                own_terms = np.stack([np.interp(track.time_s, time_s, term) for term in smoothed])
                predicted = interpolate(track.time_s, time_s, measurements.predicted[rows, :ROOT])
            named = dict(zip(TERM_NAMES, own_terms.astype(np.float32), strict=True))
            miss = np.linalg.norm(predicted - track.joints, axis=-1) / np.maximum(track.height_px, 1)[:, None]
            joint_error = np.where(track.confidence > 0, miss, np.nan).astype(np.float32)
            people.append(PersonErrors(named, combine(named).astype(np.float32), predicted, joint_error))
        return people
