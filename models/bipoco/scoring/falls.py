"""A fall lasts until the person is up, also while nobody can see them, and across seams."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from bipoco.arrays import Bools, Floats, Ints
from bipoco.boxes import centre, extent, longer_side, overlap, share_inside, widened
from bipoco.results.carryover import OpenFall
from bipoco.results.frames import NOBODY
from bipoco.results.kinds import Kind
from bipoco.results.reasons import Reason
from bipoco.scoring import windows
from bipoco.scoring.decision import Decision
from bipoco.scoring.grid import Grid
from bipoco.scoring.naming import OVERRULED_LOG_ODDS
from bipoco.scoring.windows import TICK_RATE_HZ

LEAST_LOG_ODDS = -2.0
"""Weaker falls are held too, so that a lower threshold also gives whole events."""

STANDING_S = 4.0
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
    part_ids: set[int] = field(default_factory=set)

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
        around = widened(self.box, 0.3 * self.standing_height)
        return np.nan_to_num(np.fmax(overlap(around, boxes), overlap(self.box, boxes)))

    def is_over(self, upright_box: Floats) -> bool:
        """`upright_box` is NaN unless the person stays taller than wide for a while."""
        risen = self.lowest_top - upright_box[1] > 0.5 * (self.lowest_top - self.standing_top)
        tall = extent(upright_box)[1] > 0.65 * self.standing_height
        gone = np.hypot(*(centre(upright_box) - self.landed)) > self.standing_height
        return bool((risen and tall) or gone)

    @property
    def has_risen_a_little(self) -> bool:
        return bool(self.lowest_top - self.box[1] > 0.2 * self.standing_height)

    def takes_in(self, track_id: int, box: Floats, *, fell_apart: bool) -> bool:
        """Whether the box holds a part of this person. Detectors often find trunk and legs apart."""
        if fell_apart and track_id not in self.part_ids:
            return bool(max(share_inside(box, self.box), share_inside(self.box, box)) > 0.6)
        return bool(self.nearness(box) > 0)


@dataclass(frozen=True)
class Unseen:
    """A fallen person whose track has ended, at one tick."""

    tick: int
    track_id: int
    box: Floats
    height_px: float
    log_odds: float
    reason: Reason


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

    def hold(self, grid: Grid, decision: Decision, ticks: Ints) -> list[Unseen]:
        """Raise a fall's log odds in `decision`, in place, for as long as it lasts. Give each tick once."""
        log_odds, reason = decision.log_odds[..., Kind.FALL.column], decision.reason[..., Kind.FALL.column]
        if not (
            self._falls or self._waiting or np.any(log_odds[:, ticks - grid.first_tick] > LEAST_LOG_ODDS)
        ):
            return []
        width, height = np.moveaxis(extent(grid.box), -1, 0)
        stays_upright = windows.lowest(height / width, 0, UP_FOR_S) > 1.1
        upright_box = np.where(stays_upright[..., None], grid.box, np.nan)
        upright_box[..., 1] += windows.highest(grid.box[..., 1], 0, UP_FOR_S) - grid.box[..., 1]
        row_of = {track_id: row for row, track_id in enumerate(grid.track_ids.tolist())}
        unseen = []
        for tick in ticks.tolist():
            at = tick - grid.first_tick
            self._resume(grid, upright_box[:, at], tick)
            down = log_odds[:, at] > LEAST_LOG_ODDS
            for row in sorted(np.flatnonzero(down).tolist(), key=lambda row: -log_odds[row, at]):
                if not self._note(grid, row, at, log_odds[row, at], Reason(reason[row, at])):
                    log_odds[row, at] = OVERRULED_LOG_ODDS
            for track_id, fall in list(self._falls.items()):
                row = row_of.get(fall.followed_id, -1)
                if row < 0 or not grid.present[row, at]:
                    row = self._successor(grid, fall, at, down)
                up = False
                if row >= 0:
                    fall.box, fall.seen_tick = grid.box[row, at], tick
                    fall.followed_id, fall.lowest_top = (
                        int(grid.track_ids[row]),
                        max(fall.lowest_top, fall.box[1]),
                    )
                    seated = decision.off_floor[row, at] and fall.has_risen_a_little
                    up = not down[row] and (seated or fall.is_over(upright_box[row, at]))
                if up or tick - fall.seen_tick > UNSEEN_S * TICK_RATE_HZ:
                    del self._falls[track_id]
                elif row >= 0 and fall.followed_id == track_id:
                    log_odds[row, at], reason[row, at] = fall.log_odds, fall.reason
                else:
                    box = fall.box.clip(0, grid.size * 2)
                    unseen.append(
                        Unseen(tick, track_id, box, fall.standing_height, fall.log_odds, fall.reason)
                    )
                    if row >= 0:
                        log_odds[row, at] = np.nan
        return unseen

    def _note(self, grid: Grid, row: int, at: int, log_odds: float, reason: Reason) -> bool:
        """Start or strengthen this person's fall. False if they are a part of someone whose fall is known."""
        track_id, box = int(grid.track_ids[row]), grid.box[row, at]
        before = grid.box[row, max(at - round(STANDING_S * TICK_RATE_HZ), 0) : at + 1]
        fall = next((each for each in self._falls.values() if each.followed_id == track_id), None)
        if fall is None or fall.log_odds <= 0:
            fell_apart = reason is not Reason.FOUND_DOWN and grid.present[row, max(at - TICK_RATE_HZ, 0)]
            for other in self._falls.values():
                if other.log_odds > 0 and other.takes_in(track_id, box, fell_apart=fell_apart):
                    other.part_ids.add(track_id)
                    return False
        if fall is None:
            # Someone who was never seen upright would stand about as tall as they lie long.
            tall = float(np.nanmax(extent(before)))
            top = min(float(np.nanmin(before[:, 1])), box[3] - 0.8 * longer_side(box))
            fall = _Fall(-np.inf, box, top, tall, box[1], centre(box), at + grid.first_tick, track_id)
            self._falls[track_id] = fall
        # The speed of a descent may show only after it has passed as a fall.
        if fall.log_odds < min(log_odds, 0) or (fall.reason, reason) == (Reason.SANK, Reason.FELL):
            fall.reason = reason
        fall.log_odds, fall.landed = max(fall.log_odds, log_odds), centre(box)
        return True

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

    def _successor(self, grid: Grid, fall: _Fall, at: int, down: Bools) -> int:
        """The row of someone who lies or has just appeared where the fallen person was lost, or -1."""
        shared = fall.nearness(grid.box[:, at])
        shared[grid.present[:, max(at - TICK_RATE_HZ, 0)] & ~down] = 0
        shared[np.isin(grid.track_ids, [each.followed_id for each in self._falls.values()])] = 0
        return int(shared.argmax()) if shared.max(initial=0) > _AT_ITS_PLACE else -1
