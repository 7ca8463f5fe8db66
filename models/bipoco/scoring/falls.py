"""A fall lasts until the person is up, also while nobody can see them."""

from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.boxes import centre, extent, overlap
from bipoco.scoring import windows
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import TICK_RATE_HZ

LEAST_LOG_ODDS = -2.0
"""Weaker falls are held too, so that a lower threshold also gives whole events."""

STANDING_S = 2.5
UP_FOR_S = 0.5

UNSEEN_S = 30.0
"""How long a fall lasts when nothing at all is left to see, as behind a bed, and nobody gets up there."""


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


class FallKeeper:
    def __init__(self) -> None:
        self._falls: dict[int, _Fall] = {}

    def hold(self, grid: Grid, log_odds: Floats, ticks: Ints) -> list[Unseen]:
        """Raise the (P, T) `log_odds` of a fall, in place, for as long as each lasts. Give each tick once."""
        if not self._falls and not np.any(log_odds[:, ticks - grid.first_tick] > LEAST_LOG_ODDS):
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

    def _successor(self, grid: Grid, fall: _Fall, at: int) -> int:
        """The row of someone who has just appeared where the fallen person was lost, or -1."""
        reach = 0.3 * fall.standing_height
        shared = np.nan_to_num(overlap(fall.box + np.array([-reach, -reach, reach, reach]), grid.box[:, at]))
        shared[grid.present[:, max(at - TICK_RATE_HZ, 0)]] = 0
        shared[np.isin(grid.track_ids, [each.followed_id for each in self._falls.values()])] = 0
        return int(shared.argmax()) if shared.max(initial=0) > 0.1 else -1
