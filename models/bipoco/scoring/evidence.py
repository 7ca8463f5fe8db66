"""A stretch of observations, together with what the predictor says of them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bipoco.arrays import Floats
from bipoco.scoring import windows
from bipoco.scoring.grid import Grid, tick_of
from bipoco.scoring.model_file import Predictor
from bipoco.scoring.paths import SteadyPath, steady_path
from bipoco.scoring.prediction import TERM_NAMES, predict
from bipoco.scoring.windows import TICK_RATE_HZ
from bipoco.tracks.observations import Observations, Observed

HISTORY_S = 6.0
LOOKAHEAD_S = 1.1
"""No cue depends on anything further back or further ahead. The tests hold every cue to this."""

TERM_HISTORY_S = 2.0
"""How far back a cue may use the predictor's terms."""

_STILL_S = 0.5


@dataclass(frozen=True)
class Evidence:
    """terms: (P, T, terms), the predictor's; NaN for someone whose pixels don't move, as their pose is noise
    people: for each row of the grid, the observations, their path, and the (N, 17, 2) predicted joints
    """

    grid: Grid
    terms: Floats
    people: list[tuple[Observations, SteadyPath, Floats]]

    @classmethod
    def gather(cls, observed: Observed, size: tuple[int, int], predictor: Predictor, ticks: range) -> Self:
        """All that is needed to judge those ticks."""
        back, ahead = round(HISTORY_S * TICK_RATE_HZ), round(LOOKAHEAD_S * TICK_RATE_HZ)
        span = range(ticks.start - back, ticks.stop + ahead)
        people = observed.people.by_track()
        grid = Grid.of(people, observed.frame_times_s, size, span)
        moving = windows.total(np.asarray(grid.flow.any(axis=(2, 3, 4))), -_STILL_S, _STILL_S) > 0
        since_s = ticks.start / TICK_RATE_HZ - TERM_HISTORY_S - predictor.spec.recipe.reach_s - 1.0

        paths, own_ticks = [], []
        for index, whole in enumerate(people):
            people[index] = person = whole[min(int(np.searchsorted(whole.time_s, since_s)), len(whole) - 1) :]
            own_ticks.append((tick_of(person.time_s) - span.start).clip(0, len(span) - 1))
            paths.append(steady_path(person, np.nan_to_num(grid.height_px[index, own_ticks[-1]], nan=1)))
        active = [index for index, own in enumerate(own_ticks) if moving[index, own].any()]
        terms = np.full((*grid.present.shape, len(TERM_NAMES)), np.nan)
        predicted = [path.track.joints * np.nan for path in paths]
        for index, each in zip(
            active, predict(predictor, [paths[index].track for index in active]), strict=True
        ):
            own, first_rows = np.unique(own_ticks[index], return_index=True)
            terms[index, own], predicted[index] = each.terms[first_rows], each.predicted
        terms[~moving] = np.nan
        return cls(grid, terms, list(zip(people, paths, predicted, strict=True)))
