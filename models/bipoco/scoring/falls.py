"""A fall lasts until the person is up, also while nobody can see them, and across seams."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.boxes import centre, extent, overlap
from bipoco.results.carryover import OpenFall
from bipoco.results.frames import NOBODY
from bipoco.results.reasons import Reason
from bipoco.scoring import windows
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import TICK_RATE_HZ

LEAST_LOG_ODDS = -2.0
"""Weaker falls are held too, so that a lower threshold also gives whole events."""

STANDING_S = 2.5
UP_FOR_S = 0.5

UNSEEN_S = 30.0
"""How long a fall lasts when nothing at all is left to see, as behind a bed, and nobody gets up there."""

RETURN_S = 8.0
"""After a seam, a fall goes on if someone who isn't upright is found at its place within this long."""

_AT_ITS_PLACE = 0.1


@dataclass
class _Fall:
    log_odds: float
    box: Floats
    standing_top: float
    standing_height: float
    lowest_top: float
    landed: Floats
    seen_tick: int
    followed_id: int
    reason: Reason = Reason.UNKNOWN

    @classmethod
    def resumed(cls, fall: OpenFall, size: tuple[int, int], tick: int) -> Self:
        box = np.array(fall.box) * (size * 2)
        top, tall, lowest = np.array([fall.standing_top, fall.standing_height, fall.lowest_top]) * size[1]
        return cls(fall.log_odds, box, top, tall, lowest, centre(box), tick, NOBODY, fall.reason)

    def carried(self, track_id: int, size: tuple[int, int]) -> OpenFall:
        return OpenFall(
            track_id=track_id,
            log_odds=self.log_odds,
            reason=self.reason,
            box=(self.box / (size * 2)).tolist(),
            standing_top=self.standing_top / size[1],
            standing_height=self.standing_height / size[1],
            lowest_top=self.lowest_top / size[1],
        )

    def nearness(self, boxes: Floats) -> Floats:
        """Over _AT_ITS_PLACE for the boxes of people who are where this one was last seen."""
        reach = 0.3 * self.standing_height
        around = self.box + np.array([-reach, -reach, reach, reach])
        return np.nan_to_num(np.fmax(overlap(around, boxes), overlap(self.box, boxes)))

    def is_over(self, upright_box: Floats) -> bool:
        """`upright_box` is NaN unless the person stays taller than wide for a while."""
        risen = self.lowest_top - upright_box[1] > 0.5 * (self.lowest_top - self.standing_top)
        tall = extent(upright_box)[1] > 0.65 * self.standing_height
        gone = np.hypot(*(centre(upright_box) - self.landed)) > self.standing_height
        return bool((risen and tall) or gone)


@dataclass(frozen=True)
class Unseen:
    """A fallen person whose track has ended, at one tick."""

    tick: int
    track_id: int
    box: Floats
    height_px: float
    log_odds: float


class FallHolder:
    """`continued` gives the event id of each `carried` fall that goes on, by the track that took it up."""

    def __init__(self, size: tuple[int, int], carried: Iterable[OpenFall] = ()) -> None:
        self._size = size
        self._falls: dict[int, _Fall] = {}
        self._waiting = list(carried)
        self.continued: dict[int, str | None] = {}

    @property
    def open_falls(self) -> list[OpenFall]:
        return [fall.carried(track_id, self._size) for track_id, fall in self._falls.items()]

    def hold(self, grid: Grid, log_odds: Floats, ticks: Ints) -> list[Unseen]:
        """Raise the (P, T) `log_odds` of a fall, in place, for as long as each lasts. Give each tick once."""
        if not (
            self._falls or self._waiting or np.any(log_odds[:, ticks - grid.first_tick] > LEAST_LOG_ODDS)
        ):
            return []
        width, height = np.moveaxis(extent(grid.box), -1, 0)
        stays_upright = windows.lowest(height / width, 0, UP_FOR_S) > 1.1
        upright_box = np.where(stays_upright[..., None], grid.box, np.nan)
        upright_box[..., 1] += windows.highest(grid.box[..., 1], 0, UP_FOR_S) - grid.box[..., 1]
        standing_top = windows.lowest(grid.box[..., 1], -STANDING_S, 0)
        standing_height = windows.highest(height, -STANDING_S, 0)
        row_of = {track_id: row for row, track_id in enumerate(grid.track_ids.tolist())}
        unseen = []
        for tick in ticks.tolist():
            at = tick - grid.first_tick
            self._resume(grid, upright_box[:, at], tick)
            for row in np.flatnonzero(log_odds[:, at] > LEAST_LOG_ODDS).tolist():
                track_id, box = int(grid.track_ids[row]), grid.box[row, at]
                fall = next((each for each in self._falls.values() if each.followed_id == track_id), None)
                if fall is None:
                    top, tall = standing_top[row, at], standing_height[row, at]
                    fall = _Fall(-np.inf, box, top, tall, box[1], centre(box), tick, track_id)
                    self._falls[track_id] = fall
                fall.log_odds, fall.landed = max(fall.log_odds, log_odds[row, at]), centre(box)
            for track_id, fall in list(self._falls.items()):
                row = row_of.get(fall.followed_id, -1)
                if row < 0 or not grid.present[row, at]:
                    row = self._successor(grid, fall, at)
                if row >= 0:
                    fall.box, fall.seen_tick, fall.followed_id = (
                        grid.box[row, at],
                        tick,
                        int(grid.track_ids[row]),
                    )
                    fall.lowest_top = max(fall.lowest_top, fall.box[1])
                falling = row >= 0 and log_odds[row, at] > LEAST_LOG_ODDS
                up = row >= 0 and not falling and fall.is_over(upright_box[row, at])
                if up or tick - fall.seen_tick > UNSEEN_S * TICK_RATE_HZ:
                    del self._falls[track_id]
                elif row >= 0 and fall.followed_id == track_id:
                    log_odds[row, at] = fall.log_odds
                else:
                    unseen.append(
                        Unseen(
                            tick,
                            track_id,
                            fall.box.clip(0, grid.size * 2),
                            fall.standing_height,
                            fall.log_odds,
                        )
                    )
                    if row >= 0:
                        log_odds[row, at] = np.nan
        return unseen

    def _resume(self, grid: Grid, upright_box: Floats, tick: int) -> None:
        """The picture returns at tick 0. Nothing is scored for a carried fall until its person is found."""
        if tick > RETURN_S * TICK_RATE_HZ:
            self._waiting = []
        candidates = []
        for carried in self._waiting:
            fall = _Fall.resumed(carried, self._size, tick)
            for row, nearness in enumerate(fall.nearness(grid.box[:, tick - grid.first_tick])):
                if nearness > _AT_ITS_PLACE and not fall.is_over(upright_box[row]):
                    candidates.append((nearness, int(grid.track_ids[row]), carried, fall))
        for _, track_id, carried, fall in sorted(candidates, key=lambda each: -each[0]):
            if carried in self._waiting and track_id not in self.continued:
                self._waiting.remove(carried)
                fall.followed_id, self._falls[track_id] = track_id, fall
                self.continued[track_id] = carried.event_id

    def _successor(self, grid: Grid, fall: _Fall, at: int) -> int:
        """The row of someone who has just appeared where the fallen person was lost, or -1."""
        shared = fall.nearness(grid.box[:, at])
        shared[grid.present[:, max(at - TICK_RATE_HZ, 0)]] = 0
        shared[np.isin(grid.track_ids, [each.followed_id for each in self._falls.values()])] = 0
        return int(shared.argmax()) if shared.max(initial=0) > _AT_ITS_PLACE else -1
