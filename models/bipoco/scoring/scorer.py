"""From observations to scores and events, as they settle."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import ModelError
from bipoco.results.events import DEFAULT_THRESHOLD, EventChange, EventFinder
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import KINDS, Kind
from bipoco.results.result import ModelInfo
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.rules import NO_RULES, Rules
from bipoco.scoring.evidence import HISTORY_S, LOOKAHEAD_S, Evidence
from bipoco.scoring.falls import FallKeeper
from bipoco.scoring.formula import Formula, one_name_each
from bipoco.scoring.grid import tick_of
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.recipe import RecipeName
from bipoco.scoring.rows import rows_of_people, rows_of_unseen
from bipoco.scoring.windows import TICK_RATE_HZ
from bipoco.settings import ModelSettings
from bipoco.tracks.observations import Observed

MOST_TICKS_AT_ONCE = 200
"""Bounds the memory, however large a piece is."""

_MARGIN_S = 1.2
"""A tick may take its row from this far away."""


class Adjustment(Protocol):
    """What a camera profile does to scores."""

    @property
    def version(self) -> str: ...

    def adjuster(self, model: ModelInfo, size: tuple[int, int]) -> Callable[[ScoredTracks], ScoredTracks]:
        """For one stream, whose rows it gets in order. Raises InputError if the profile doesn't fit."""


@dataclass(frozen=True)
class Settled:
    """Frames whose scores are final. `tracks.frame` counts from the stream's start, as events do."""

    first_frame: int
    frames: FrameScores
    tracks: ScoredTracks
    changes: list[EventChange]


class Scorer:
    """Holds the predictor and the formula, and nothing of any stream, so threads can share it."""

    def __init__(
        self, settings: ModelSettings, predictor: Predictor | None = None, formula: Formula | None = None
    ) -> None:
        self.predictor = predictor or Predictor(settings)
        if self.predictor.spec.recipe.name is RecipeName.PAPER:
            raise ModelError(
                "A model of the paper's recipe measures pixels on one data set and has no calibration. "
                "Use it with `bipoco evaluate` on a track set, and the default recipe for video."
            )
        self.formula = formula or Formula.shipped()
        self.model = ModelInfo(
            "bipoco", self.predictor.version, str(self.predictor.device), scorer=self.formula.version
        )

    def stream(
        self,
        pieces: Iterable[Observed],
        size: tuple[int, int],
        *,
        profile: Adjustment | None = None,
        rules: Rules = NO_RULES,
        threshold: float = DEFAULT_THRESHOLD,
    ) -> Iterator[Settled]:
        """Scores come out LOOKAHEAD_S behind the observations, and are the same for pieces of any size."""
        adjust = profile.adjuster(self.model, size) if profile else None
        finder, first_frame = EventFinder(threshold), 0
        for time_s, tracks in self._rows(pieces, size):
            tracks = rules.apply(adjust(tracks) if adjust else tracks, size)
            frames = FrameScores.from_people(
                time_s, tracks.frame - first_frame, tracks.track_id, tracks.by_kind, tracks.box
            )
            yield Settled(first_frame, frames, tracks, finder.push(frames))
            first_frame += len(frames)
        yield Settled(first_frame, FrameScores.empty(), ScoredTracks.empty(), finder.finish())

    def _rows(
        self, pieces: Iterable[Observed], size: tuple[int, int]
    ) -> Iterator[tuple[Floats, ScoredTracks]]:
        falls, first_frame = FallKeeper(), 0
        for context, time_s in settled_stretches(pieces):
            ticks = range(int(tick_of(time_s[0])), int(tick_of(time_s[-1])) + 1)
            evidence = Evidence.gather(context, size, self.predictor, ticks)
            log_odds = np.empty((*evidence.grid.present.shape, len(KINDS)))
            if evidence.people:
                log_odds = self.formula.log_odds(evidence) - self.predictor.spec.allowances_by_kind
            unseen = falls.hold(evidence.grid, log_odds[..., Kind.FALL.column], np.unique(tick_of(time_s)))
            parts = rows_of_people(evidence, one_name_each(log_odds), time_s, first_frame)
            tracks = ScoredTracks.concatenate(
                [*parts, rows_of_unseen(unseen, time_s, first_frame)] if unseen else parts
            )
            yield time_s, tracks[np.lexsort((tracks.track_id, tracks.frame))]
            first_frame += len(time_s)


def settled_stretches(pieces: Iterable[Observed]) -> Iterator[tuple[Observed, Floats]]:
    """The times of the frames that can be judged now, each time with the observations around them."""
    known, waiting_s = Observed.concatenate([]), np.empty(0)
    for piece in chain(pieces, [None]):
        if piece is not None:
            known, waiting_s = Observed.concatenate([known, piece]), np.append(waiting_s, piece.frame_times_s)
        while len(waiting_s):
            ticks = tick_of(waiting_s)
            ahead = 0 if piece is None else round(LOOKAHEAD_S * TICK_RATE_HZ)
            count = np.searchsorted(ticks, min(ticks[-1] - ahead, ticks[0] + MOST_TICKS_AT_ONCE), "right")
            if count == 0:
                break
            known = known.between(waiting_s[0] - HISTORY_S - _MARGIN_S, np.inf)
            yield known.between(-np.inf, waiting_s[count - 1] + LOOKAHEAD_S + _MARGIN_S), waiting_s[:count]
            waiting_s = waiting_s[count:]
