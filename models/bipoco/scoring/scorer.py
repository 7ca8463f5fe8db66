"""From observations to scores and events, as they settle."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bipoco.errors import ModelError
from bipoco.results.carryover import NOTHING_CARRIED, Carryover
from bipoco.results.events import DEFAULT_THRESHOLD, EventChange, EventFinder
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import Kind
from bipoco.results.result import ModelInfo
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.rules import NO_RULES, RuleRun, Rules
from bipoco.scoring.classifier import Classifier
from bipoco.scoring.decision import decide
from bipoco.scoring.evidence import Evidence, gather_evidence
from bipoco.scoring.falls import FallHolder
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.naming import KindMemory, one_name_each
from bipoco.scoring.recipe import RecipeName
from bipoco.scoring.rows import rows_of_people, rows_of_unseen
from bipoco.settings import Device, ModelSettings
from bipoco.tracks.observations import Observed


class Adjustment(Protocol):
    """What a camera profile does to scores."""

    @property
    def version(self) -> str: ...

    def doubts(self, model: ModelInfo, view: list[float] | None = None) -> list[str]:
        """Warnings for a result that it was used on."""

    def adjuster(self, model: ModelInfo, size: tuple[int, int]) -> Callable[[ScoredTracks], ScoredTracks]:
        """For one stream, whose rows it gets in order. Raises InputError if the profile doesn't fit."""


@dataclass(frozen=True)
class Settled:
    """Frames whose scores are final. `tracks.frame` counts from the stream's start, as events do.

    `carryover` is what would cross a seam after these frames. `continued` gives the event id of each carried
    fall that has gone on so far, by its new track id.
    """

    first_frame: int
    frames: FrameScores
    tracks: ScoredTracks
    changes: list[EventChange]
    carryover: Carryover
    continued: dict[int, str | None]


class Scorer:
    """Holds the predictor and the classifier, and nothing of any stream, so threads can share it."""

    def __init__(
        self,
        settings: ModelSettings,
        predictor: Predictor | None = None,
        classifier: Classifier | None = None,
    ) -> None:
        self.predictor = predictor or Predictor(settings)
        if self.predictor.spec.recipe.name is RecipeName.PAPER:
            raise ModelError(
                "A model of the paper's recipe measures pixels on one data set and has no calibration. "
                "Use it with `bipoco evaluate` on a track set, and the default recipe for video."
            )
        self.classifier = classifier or (
            Classifier.load(settings.scorer) if settings.scorer else Classifier.shipped()
        )
        self.model = ModelInfo(
            "bipoco", self.predictor.version, Device.CPU.value, scorer=self.classifier.version
        )

    def stream(
        self,
        pieces: Iterable[Observed],
        size: tuple[int, int],
        *,
        profile: Adjustment | None = None,
        rules: Rules = NO_RULES,
        threshold: float = DEFAULT_THRESHOLD,
        carried: Carryover = NOTHING_CARRIED,
    ) -> Iterator[Settled]:
        """Scores come out LOOKAHEAD_S behind the observations, and are the same for pieces of any size.

        `carried` is the last `carryover` of the same camera's footage before this.
        """
        adjust = profile.adjuster(self.model, size) if profile else None
        finder, first_frame = EventFinder(threshold), 0
        falls, memory = FallHolder(size, carried.falls), KindMemory()
        rule_run = RuleRun(rules, size, carried.visitors)

        def settled(frames: FrameScores, tracks: ScoredTracks, changes: list[EventChange]) -> Settled:
            carryover = Carryover(falls=falls.open_falls, visitors=rule_run.visitors)
            return Settled(first_frame, frames, tracks, changes, carryover, dict(falls.continued))

        for evidence in gather_evidence(pieces, size, self.predictor):
            tracks = self._rows(evidence, falls, memory, first_frame, ranks=not profile)
            tracks = rule_run.apply(adjust(tracks) if adjust else tracks, evidence.time_s)
            frames = FrameScores.from_tracks(evidence.time_s, tracks, first_frame)
            yield settled(frames, tracks, finder.push(frames))
            first_frame += len(frames)
        yield settled(FrameScores.empty(), ScoredTracks.empty(), finder.finish())

    def _rows(
        self, evidence: Evidence, falls: FallHolder, memory: KindMemory, first_frame: int, *, ranks: bool
    ) -> ScoredTracks:
        """A profile ranks people by its own view, in place of the general ranking."""
        grid, ticks = evidence.grid, evidence.ticks
        decision = decide(self.classifier, evidence, memory, ranks=ranks)
        # What the training footage made normal must not come back as `unusual`.
        unusual = Kind.UNUSUAL.column
        decision.log_odds[..., unusual] = one_name_each(decision.log_odds)[..., unusual]
        decision.log_odds[:] -= self.predictor.spec.allowances_by_kind
        unseen = falls.hold(grid, decision, ticks)
        named = decision._replace(log_odds=memory.name(grid, ticks, decision.log_odds))
        tracks = rows_of_people(evidence, named, first_frame)
        if unseen:
            tracks = ScoredTracks.concatenate([tracks, rows_of_unseen(unseen, evidence.time_s, first_frame)])
        return tracks[np.lexsort((tracks.track_id, tracks.frame))]
