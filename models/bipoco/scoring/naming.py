"""One incident is one event, so each person goes by one name at a time, and keeps it."""

import numpy as np

from bipoco.arrays import Bools, Floats, Ints
from bipoco.results.kinds import BY_PRIORITY, Kind
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import TICK_RATE_HZ

OVERRULED_LOG_ODDS = -4.0
MEMORY_TICKS = 2 * TICK_RATE_HZ


def one_name_each(log_odds: Floats) -> Floats:
    """Who falls is not also running. The last axis is that of the kinds."""
    named, taken = log_odds.copy(), np.zeros(log_odds.shape[:-1], bool)
    for kind in BY_PRIORITY:
        own = named[..., kind.column]
        own[taken] = np.minimum(own[taken], OVERRULED_LOG_ODDS)
        taken |= own > 0
    return named


class KindMemory:
    """For one stream. Give it each tick once, in order."""

    def __init__(self) -> None:
        self._on_wheels: dict[int, tuple[int, bool]] = {}
        self._named_at: dict[int, int] = {}
        self._first_s: dict[int, float] = {}

    def in_view_s(self, grid: Grid) -> Floats:
        """(P, T), the time since each person was first seen."""
        own = np.where(grid.present, grid.time_s, np.inf).min(axis=1)
        ids = grid.track_ids.tolist()
        self._first_s = {
            key: min(self._first_s.get(key, np.inf), at_s) for key, at_s in zip(ids, own, strict=True)
        }
        return np.asarray(grid.time_s - np.array([self._first_s[key] for key in ids])[:, None])

    def keep_gait(self, grid: Grid, ticks: Ints, fast: Bools, on_wheels: Bools) -> Bools:
        """Whoever sets off as a runner or as a rider stays one until they slow down."""
        kept = on_wheels.copy()
        for row, tick in _where(grid, ticks, fast):
            track_id, at = int(grid.track_ids[row]), tick - grid.first_tick
            if (last := self._on_wheels.get(track_id)) and tick - last[0] <= MEMORY_TICKS:
                kept[row, at] = last[1]
            self._on_wheels[track_id] = tick, bool(kept[row, at])
        self._on_wheels = {
            key: last for key, last in self._on_wheels.items() if ticks[-1] - last[0] <= MEMORY_TICKS
        }
        return kept

    def name(self, grid: Grid, ticks: Ints, log_odds: Floats) -> Floats:
        """`one_name_each`, and what follows on something with a name is not `unusual` either."""
        named = one_name_each(log_odds)
        unusual = named[..., Kind.UNUSUAL.column]
        has_name = np.asarray((np.delete(named, Kind.UNUSUAL.column, axis=-1) > 0).any(axis=-1))
        unusual[self._named_lately(grid, ticks, has_name, unusual > OVERRULED_LOG_ODDS)] = OVERRULED_LOG_ODDS
        return named

    def _named_lately(self, grid: Grid, ticks: Ints, named: Bools, asked: Bools) -> Bools:
        lately = np.zeros_like(named)
        for row, tick in _where(grid, ticks, named | asked):
            track_id, at = int(grid.track_ids[row]), tick - grid.first_tick
            if named[row, at]:
                self._named_at[track_id] = tick
            lately[row, at] = tick - self._named_at.get(track_id, -np.inf) <= MEMORY_TICKS
        self._named_at = {
            key: tick for key, tick in self._named_at.items() if ticks[-1] - tick <= MEMORY_TICKS
        }
        return lately & asked


def _where(grid: Grid, ticks: Ints, chosen: Bools) -> list[tuple[int, int]]:
    rows, places = np.nonzero(chosen[:, ticks - grid.first_tick])
    return list(zip(rows.tolist(), ticks[places].tolist(), strict=True))
