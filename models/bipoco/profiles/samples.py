"""What a profile learns from in one clip of normal footage."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.errors import InputError
from bipoco.profiles.habits import CELL_SIZE, Whereabouts, speed_of
from bipoco.results.kinds import Kind
from bipoco.results.result import ModelInfo, Result
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.scoring.classifier import score_of
from bipoco.tracks.skeleton import JOINT_COUNT

SAMPLE_S = 0.2

_LOWEST_LOG_ODDS = -12.0
_MOVING_SPEED = 0.15
_STEP_SIZE = np.array([0.6, 0.08, 0.08])
"""Seconds, and x and y in picture heights: coarse enough for a clip that was encoded again."""


@dataclass(frozen=True)
class Samples:
    """One clip's scored people, five times a second. `features` is (N, 5), and the other arrays (N,).

    log_odds: the highest of each sample, without any profile; the lowest possible where that is a fall's
    """

    name: str
    model: ModelInfo
    size: tuple[int, int]
    duration_s: float
    view: list[float] | None
    time_s: Floats
    track_id: Ints
    log_odds: Floats
    features: Floats

    @classmethod
    def of(cls, name: str, result: Result, pieces: Iterable[ScoredTracks], view: list[float] | None) -> Self:
        size = result.video.width, result.video.height
        duration_s = result.video.duration_s - sum(gap.end_s - gap.start_s for gap in result.gaps)
        table = np.concatenate([np.empty((0, 3 + len(CELL_SIZE))), *_tables(pieces, size)])
        time_s, track_id, log_odds = table[:, :3].T
        return cls(
            name, result.model, size, duration_s, view, time_s, track_id.astype(int), log_odds, table[:, 3:]
        )

    @property
    def people_s(self) -> float:
        return len(np.unique(self.time_s // SAMPLE_S)) * SAMPLE_S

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


def _tables(pieces: Iterable[ScoredTracks], size: tuple[int, int]) -> Iterator[Floats]:
    whereabouts = Whereabouts(size, size[0] / size[1])
    for piece in pieces:
        if piece.observed.shape[1] != JOINT_COUNT:
            raise InputError("A profile is made from clips of people, not from a prototype's results.")
        falling = piece.by_kind[:, Kind.FALL.column] >= score_of(piece.raw_error)
        log_odds = np.where(falling, _LOWEST_LOG_ODDS, piece.raw_error.clip(min=_LOWEST_LOG_ODDS))
        rows = np.column_stack([piece.time_s, piece.track_id, log_odds, whereabouts.describe(piece)])
        rows = rows[~np.isnan(rows).any(axis=1)]
        moments = np.column_stack([rows[:, 0] // SAMPLE_S, rows[:, 1]])
        _, first, moment_of = np.unique(moments, axis=0, return_index=True, return_inverse=True)
        samples = rows[first]
        np.maximum.at(samples[:, 2], moment_of.ravel(), rows[:, 2])
        yield samples
