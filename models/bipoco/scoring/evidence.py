"""A stretch of observations, together with what the predictor says of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.scoring import windows
from bipoco.scoring.grid import Grid, tick_of
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.paths import SteadyPath, steady_path
from bipoco.scoring.prediction import TERM_NAMES, predict
from bipoco.scoring.windows import TICK_RATE_HZ
from bipoco.tracks.observations import Observations, Observed

HISTORY_S = 6.0
LOOKAHEAD_S = 1.1
"""No feature depends on anything further back or further ahead."""

MOST_TICKS_AT_ONCE = 200
"""Bounds the memory, however large a piece is."""

_MARGIN_S = 1.2
"""A tick may take its row from this far away."""

_STILL_S = 0.5


@dataclass(frozen=True)
class Evidence:
    """All that is needed to judge some frames.

    time_s: (F,), those frames' times
    terms: (P, T, terms), the predictor's; NaN for someone whose pixels don't move, as their pose is noise
    people: those in these frames, by their row: the observations, the path and (N, 17, 2) predicted joints
    """

    time_s: Floats
    grid: Grid
    terms: Floats
    people: dict[int, tuple[Observations, SteadyPath, Floats]]

    @cached_property
    def ticks(self) -> Ints:
        return np.unique(tick_of(self.time_s))


def gather_evidence(
    pieces: Iterable[Observed], size: tuple[int, int], predictor: Predictor
) -> Iterator[Evidence]:
    """For each frame once, as soon as LOOKAHEAD_S beyond it has been observed."""
    evidence = None
    for context, time_s in _settled_stretches(pieces):
        yield (evidence := _gather(context, time_s, size, predictor, evidence))


def _settled_stretches(pieces: Iterable[Observed]) -> Iterator[tuple[Observed, Floats]]:
    known, waiting_s = Observed.concatenate([]), np.empty(0)
    for piece in chain(pieces, [None]):
        if piece is not None:
            known, waiting_s = Observed.concatenate([known, piece]), np.append(waiting_s, piece.frame_times_s)
        waiting_ticks = tick_of(waiting_s)
        while len(waiting_s):
            ahead = 0 if piece is None else round(LOOKAHEAD_S * TICK_RATE_HZ)
            last_tick = min(waiting_ticks[-1] - ahead, waiting_ticks[0] + MOST_TICKS_AT_ONCE)
            count = np.searchsorted(waiting_ticks, last_tick, "right")
            if count == 0:
                break
            known = known.between(waiting_s[0] - HISTORY_S - _MARGIN_S, np.inf)
            yield known.between(-np.inf, waiting_s[count - 1] + LOOKAHEAD_S + _MARGIN_S), waiting_s[:count]
            waiting_s, waiting_ticks = waiting_s[count:], waiting_ticks[count:]


def _gather(
    context: Observed, time_s: Floats, size: tuple[int, int], predictor: Predictor, earlier: Evidence | None
) -> Evidence:
    first, last = tick_of(time_s[[0, -1]]).tolist()
    span = range(first - round(HISTORY_S * TICK_RATE_HZ), last + 1 + round(LOOKAHEAD_S * TICK_RATE_HZ))
    people = context.people.by_track()
    grid = Grid.of(people, context.frame_times_s, size, span)
    moving = windows.total(np.asarray(grid.flow.any(axis=(2, 3, 4))), -_STILL_S, _STILL_S) > 0

    recipe, now = predictor.spec.recipe, slice(first - span.start, last - span.start + 2)
    here, own_ticks = {}, {}
    for row in np.flatnonzero(grid.present[:, now].any(axis=1)).tolist():
        needed = int(np.searchsorted(people[row].time_s, time_s[0] - recipe.reach_s - _MARGIN_S))
        person = people[row][min(needed, len(people[row]) - 1) :]
        own_ticks[row] = (tick_of(person.time_s) - span.start).clip(0, len(span) - 1)
        path = steady_path(person, np.nan_to_num(grid.height_px[row, own_ticks[row]], nan=1))
        here[row] = person, path, path.track.joints * np.nan
    active = np.flatnonzero((moving & grid.present)[:, now].any(axis=1)).tolist()
    terms = np.full((*grid.present.shape, len(TERM_NAMES)), np.nan)
    anchors_s = time_s[0] - recipe.horizon_s - 1 / TICK_RATE_HZ, time_s[-1] + 3 / TICK_RATE_HZ
    tracks = [here[row][1].track for row in active]
    for row, each in zip(active, predict(predictor, tracks, anchors_s), strict=True):
        own, first_rows = np.unique(own_ticks[row], return_index=True)
        terms[row, own], here[row] = each.terms[first_rows], (*here[row][:2], each.predicted)
    terms[~moving] = np.nan

    # The predictor is the dearest part of scoring, so what it said of earlier ticks is kept.
    terms[:, : first - span.start] = np.nan
    if earlier is not None:
        _, rows, earlier_rows = np.intersect1d(grid.track_ids, earlier.grid.track_ids, return_indices=True)
        kept = earlier.terms[
            earlier_rows, span.start - earlier.grid.first_tick : first - earlier.grid.first_tick
        ]
        terms[rows, : kept.shape[1]] = kept
    return Evidence(time_s, grid, terms, here)
