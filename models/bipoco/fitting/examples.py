"""Turn labelled clips into bags of features, for multiple-instance learning.

A label says when something happens, but not to whom. So an example is a bag: everyone's features over a few
seconds. In a positive bag somebody should pass at some moment, and in a negative bag nobody ever.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from bipoco.arrays import Bools, Floats, Ints
from bipoco.evaluation.event_measures import NORMAL_MARGIN_S
from bipoco.results.kinds import SCORED_KINDS, Kind
from bipoco.scoring.classifier import Head
from bipoco.scoring.evidence import gather_evidence
from bipoco.scoring.features.extraction import extract_features, is_scored
from bipoco.scoring.features.neighbours import Neighbours
from bipoco.scoring.features.scale import Features
from bipoco.scoring.model_file import Predictor
from bipoco.tracks.observations import Observed

POSITIVE_S, NEGATIVE_S, LANDED_S = 3.0, 2.0, 1.0


class Span(NamedTuple):
    kind: str
    start_s: float
    end_s: float


@dataclass(frozen=True)
class HeadGroup:
    """Heads that are fitted together, since a positive needs only one of them to pass.

    passes: the heads that may pass for each kind
    rivals: the other kinds that none of them may pass for
    miss_cost: what a missed positive costs, in false bags. A long ride or fight has many chances
    needs: a feature without which the heads are not asked
    """

    passes: dict[str, tuple[Head, ...]]
    rivals: tuple[str, ...]
    miss_cost: float
    needs: str | None = None

    @property
    def heads(self) -> tuple[Head, ...]:
        return tuple(dict.fromkeys(head for heads in self.passes.values() for head in heads))


FALLS = HeadGroup(
    {Kind.FALL: (Head.FELL, Head.COLLAPSED, Head.VANISHED)},
    (Kind.RUN, Kind.RIDE, Kind.FIGHT, Kind.UNUSUAL),
    1.7,
)
LYING = HeadGroup({Kind.FALL: (Head.ON_FLOOR,)}, FALLS.rivals, 0.7, needs="still")
PACE = HeadGroup({Kind.RUN: (Head.FAST,), Kind.RIDE: (Head.FAST, Head.BICYCLE)}, (Kind.UNUSUAL,), 1.2)
WHEELS = HeadGroup({Kind.RIDE: (Head.WHEELS,)}, (Kind.RUN,), 2.0, needs="speed")
FIGHTS = HeadGroup({Kind.FIGHT: (Head.FIGHT,)}, (Kind.RUN, Kind.RIDE, Kind.FALL, Kind.UNUSUAL), 0.7)
UNUSUAL = HeadGroup({Kind.UNUSUAL: (Head.UNUSUAL,)}, (Kind.FALL,), 8.0)
TASKS = (FALLS, LYING, PACE, WHEELS, FIGHTS, UNUSUAL)


@dataclass(frozen=True)
class FeatureTable:
    """One row for each scored person at each tick of a clip. Folds never split a `group`."""

    group: str
    spans: Sequence[Span]
    has_pictures: bool
    time_s: Floats
    features: Features

    @classmethod
    def of(
        cls,
        group: str,
        spans: Sequence[Span],
        observed: Observed,
        size: tuple[int, int],
        predictor: Predictor,
    ) -> Self:
        times_s: list[Floats] = [np.empty(0)]
        parts = []
        for evidence in gather_evidence([observed], size, predictor):
            if evidence.people:
                grid = evidence.grid
                own_ticks = np.isin(grid.first_tick + np.arange(len(grid.time_s)), evidence.ticks)
                chosen = is_scored(grid) & own_ticks
                if not chosen.any():
                    continue
                times_s.append(grid.time_s[np.nonzero(chosen)[1]])
                features = extract_features(evidence, Neighbours.of(grid))
                parts.append({name: values[chosen] for name, values in features.items()})
        joined: Features = {
            name: np.concatenate([part[name] for part in parts], dtype=np.float32)
            for name in (parts or [{}])[0]
        }
        has_pictures = bool(np.isfinite(observed.people.likeness).any())
        return cls(group, spans, has_pictures, np.concatenate(times_s), joined)

    def during(self, start_s: float, end_s: float) -> Bools:
        return np.asarray((self.time_s >= start_s) & (self.time_s <= end_s))


@dataclass(frozen=True)
class Bag:
    """`heads` are those whose passing counts."""

    table: FeatureTable
    rows: Ints
    heads: tuple[Head, ...]
    positive: bool


def bags(table: FeatureTable, task: HeadGroup) -> Iterator[Bag]:
    if len(table.time_s) == 0:
        return
    usable = table.features[task.needs] > 0.5 if task.needs else np.ones(len(table.time_s), bool)
    # Naming a rider only has to tell them from runners.
    negative = np.full(len(table.time_s), task is not WHEELS)
    for kind, start_s, end_s in sorted(table.spans, key=lambda span: span.kind not in task.rivals):
        if kind in task.rivals:
            negative |= table.during(start_s, end_s)
        elif kind in SCORED_KINDS or task is not WHEELS:
            negative &= ~table.during(start_s - NORMAL_MARGIN_S, end_s + NORMAL_MARGIN_S)
        for stretch in _positive_stretches(task, start_s, end_s) if kind in task.passes else ():
            if len(rows := np.flatnonzero(usable & table.during(*stretch))):
                yield Bag(table, rows, task.passes[kind], True)
    negative &= usable
    stretches = table.time_s // NEGATIVE_S
    for number in np.unique(stretches[negative]):
        yield Bag(table, np.flatnonzero(negative & (stretches == number)), task.heads, False)


def _positive_stretches(task: HeadGroup, start_s: float, end_s: float) -> list[tuple[float, float]]:
    if task is FALLS:
        return [(start_s - 0.3, end_s + 0.5)]
    if task is LYING:
        return [(end_s - LANDED_S, end_s)]
    return list(pairwise(np.linspace(start_s, end_s, max(round((end_s - start_s) / POSITIVE_S), 1) + 1)))
