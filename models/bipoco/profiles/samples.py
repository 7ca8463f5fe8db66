"""What a profile learns from in one clip of normal footage."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bipoco.arrays import Floats, Ints
from bipoco.errors import InputError
from bipoco.profiles.habits import CELL_SIZE, Whereabouts, speed_of
from bipoco.profiles.profile import HIGHEST_LEVEL
from bipoco.profiles.trails import TimeInView
from bipoco.results.kinds import Kind
from bipoco.results.result import ModelInfo, Result
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.classifier import score_of
from bipoco.tracks.skeleton import JOINT_COUNT

SAMPLE_S = 0.2

SAMPLE = np.dtype(
    [
        ("time_s", "<f8"),
        ("track_id", "<i4"),
        ("log_odds", "<f4"),
        ("prediction_error", "<f4"),
        ("in_view_s", "<f4"),
        ("features", "<f4", len(CELL_SIZE)),
    ]
)
"""One person at one moment: the columns of `Samples`. Live cameras store these."""

SampleRecords = NDArray[np.void]

_LOWEST_LOG_ODDS = -12.0
_MOVING_SPEED = 0.15
_STEP_SIZE = np.array([0.6, 0.08, 0.08])
"""Seconds, and x and y in picture heights: coarse enough for a clip that was encoded again."""


@dataclass(frozen=True)
class Samples:
    """One clip's scored people, five times a second. `features` is (N, 5), and the other arrays (N,).

    log_odds: the highest of each sample, without any profile; the lowest possible where that is a fall's
    prediction_error: NaN without a prediction, as in results of 0.2.0 and earlier
    """

    name: str
    model: ModelInfo
    size: tuple[int, int]
    duration_s: float
    view: list[float] | None
    time_s: Floats
    track_id: Ints
    log_odds: Floats
    prediction_error: Floats
    in_view_s: Floats
    features: Floats

    @classmethod
    def of(cls, name: str, result: Result, pieces: Iterable[ScoredTracks], view: list[float] | None) -> Self:
        size = result.video.width, result.video.height
        duration_s = result.video.duration_s - sum(gap.end_s - gap.start_s for gap in result.gaps)
        records = np.concatenate([np.empty(0, SAMPLE), *map(Sampler(size).take, pieces)])
        return cls.of_records(name, result.model, size, duration_s, view, records)

    @classmethod
    def of_records(
        cls,
        name: str,
        model: ModelInfo,
        size: tuple[int, int],
        duration_s: float,
        view: list[float] | None,
        records: SampleRecords,
    ) -> Self:
        columns: dict[str, Any] = {column: records[column] for column in SAMPLE.names or ()}
        return cls(name, model, size, duration_s, view, **columns)

    @property
    def people_s(self) -> float:
        return len(np.unique(_moment(self.time_s))) * SAMPLE_S

    def repeats(self, other: "Samples") -> bool:
        """Whether the same people take the same steps at the same times."""
        if abs(self.duration_s - other.duration_s) > SAMPLE_S or len(self.time_s) == 0:
            return False
        mine, theirs = self._steps, other._steps
        alike = len(mine) >= 5 and len(mine & theirs) > 0.6 * len(mine | theirs)
        return alike or np.array_equal(self.features, other.features)

    @cached_property
    def _steps(self) -> set[tuple[float, ...]]:
        steps = np.column_stack([self.time_s, (self.features * CELL_SIZE)[:, :2]]) // _STEP_SIZE
        return set(map(tuple, steps[speed_of(self.features) > _MOVING_SPEED].tolist()))


class Sampler:
    """Takes the samples of one stream, from its pieces in order."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._whereabouts, self._time_in_view = Whereabouts(size, size[0] / size[1]), TimeInView()

    def take(self, piece: ScoredTracks) -> SampleRecords:
        if piece.observed.shape[1] != JOINT_COUNT:
            raise InputError("A profile is made from clips of people, not from a prototype's results.")
        rows = np.empty(len(piece), SAMPLE)
        rows["time_s"], rows["track_id"] = piece.time_s, piece.track_id
        rows["log_odds"], rows["prediction_error"] = _log_odds_but_falls(piece), piece.prediction_error
        rows["in_view_s"] = self._time_in_view.measure(piece.time_s, piece.track_id)
        rows["features"] = self._whereabouts.describe(piece)
        # Someone in an ignored area has no score.
        rows = rows[~np.isnan(np.column_stack([piece.score, rows["log_odds"], rows["features"]])).any(axis=1)]
        return one_a_moment(rows)


def one_a_moment(rows: SampleRecords) -> SampleRecords:
    """Each person's first row in each SAMPLE_S, with the highest log odds of that time."""
    moments = np.column_stack([_moment(rows["time_s"]), rows["track_id"]])
    _, first, moment_of = np.unique(moments, axis=0, return_index=True, return_inverse=True)
    samples = rows[first]
    np.maximum.at(samples["log_odds"], moment_of.ravel(), rows["log_odds"])
    return samples


def _moment(time_s: Floats) -> Floats:
    """Many frames lie just on an edge, where rounding must not decide."""
    return (time_s + 1e-4) // SAMPLE_S


def _log_odds_but_falls(piece: ScoredTracks) -> Floats:
    """A bed's zone takes a fall out of the scores but not out of `raw_error`, which then stands alone."""
    fall = piece.by_kind[:, Kind.FALL.column]
    others = np.fmax.reduce(np.delete(piece.by_kind, Kind.FALL.column, axis=1), axis=1)
    least = score_of(piece.raw_error - HIGHEST_LEVEL - 0.01)
    falling = (fall >= score_of(piece.raw_error)) | (others < least)
    return np.where(falling, _LOWEST_LOG_ODDS, piece.raw_error.clip(min=_LOWEST_LOG_ODDS))
