"""Follow people past the ends of their tracks, so that a stay outlasts being lost for a while."""

import math
from collections.abc import Collection, Iterable
from copy import deepcopy

from bipoco.results.carryover import Point, Visitor

LOST_S = 10.0
"""How long someone who stood still may be unseen. Someone in bed may be unseen for any time."""

ROUNDING_S = 1e-6

_LOST_MOVING_S = 2.0
_LOST_FROM_BED_S = 3.0
_NEW_S = 2.0
"""A track this young may turn out to be someone who was there before."""

_SMOOTHING_S = 0.7
# In body heights, and body heights a second.
_SAME_PLACE, _REACH_FROM_BED, _RESTING_SPEED = 0.6, 1.2, 0.2


class Visitors:
    def __init__(self, carried: Iterable[Visitor]) -> None:
        self._all = deepcopy(list(carried))
        self._by_track: dict[int, Visitor] = {}

    def carried_past(self, end_s: float) -> list[Visitor]:
        self.forget_lost(end_s)
        return [visitor.shifted(-end_s) for visitor in self._all]

    def of(self, track_id: int) -> Visitor | None:
        return self._by_track.get(track_id)

    def occupants_of(self, bed: str) -> list[Visitor]:
        return [visitor for visitor in self._all if bed in visitor.beds]

    def see(self, track_id: int, time_s: float, place: Point, height: float) -> Visitor:
        if (visitor := self._by_track.get(track_id)) is None:
            visitor = self._by_track[track_id] = Visitor(time_s, time_s, place, height)
            self._all.append(visitor)
        elif (step_s := time_s - visitor.seen_s) > 0:
            share = min(step_s / _SMOOTHING_S, 1)
            x, y = (
                speed + share * ((now - before) / step_s - speed)
                for speed, now, before in zip(visitor.velocity, place, visitor.place, strict=True)
            )
            visitor.velocity = x, y
        visitor.seen_s, visitor.place, visitor.height = time_s, place, height
        if _is_resting(visitor) and time_s - visitor.first_s > _SMOOTHING_S:
            visitor.rest = time_s, place
        return visitor

    def recognise(self, new: Visitor, present: Collection[int], beds: Collection[str]) -> None:
        """Give a young track the stays of whoever it continues. `beds` are those that it lies in."""
        if new.seen_s - new.first_s > _NEW_S:
            return
        seen = [self._by_track.get(track_id) for track_id in present]
        lost = [other for other in self._all if not any(other is each for each in seen)]
        apart, earlier = min(
            ((_distance(other, new, beds), other) for other in lost),
            key=lambda pair: pair[0],
            default=(math.inf, new),
        )
        if apart < 1:
            new.first_s, new.rest, new.beds = earlier.first_s, earlier.rest, earlier.beds
            new.stays, new.exits, new.down_s = earlier.stays, earlier.exits, earlier.down_s
            self._drop([earlier])
        elif taken := next((other for other in seen if other and _took_the_track_of(other, new)), None):
            new.first_s, new.stays, taken.stays, taken.rest = taken.first_s, taken.stays, {}, None

    def forget_lost(self, time_s: float) -> None:
        self._drop([each for each in self._all if not each.beds and time_s - each.seen_s > LOST_S])

    def _drop(self, gone: list[Visitor]) -> None:
        if ids := set(map(id, gone)):
            self._all = [each for each in self._all if id(each) not in ids]
            self._by_track = {track: each for track, each in self._by_track.items() if id(each) not in ids}


def stay_s(visitor: Visitor, zone: str, is_in: bool, away_s: float = 0) -> float:
    """How long they have been in the zone, or -1 while they are out. Being out for `away_s` ends the stay."""
    now = visitor.seen_s
    since_s, last_s = visitor.stays.get(zone, (now, now))
    if is_in:
        visitor.stays[zone] = since_s, now
        return now - since_s + ROUNDING_S
    if now - last_s > away_s:
        del visitor.stays[zone]
    return -1


def _is_resting(visitor: Visitor) -> bool:
    return math.hypot(*visitor.velocity) < _RESTING_SPEED * visitor.height


def _distance(lost: Visitor, new: Visitor, beds: Collection[str]) -> float:
    """Under 1 if they may be the same person."""
    gap_s, apart = new.first_s - lost.seen_s, math.dist(lost.place, new.place) / new.height
    if any(bed in lost.beds for bed in beds):
        return min(apart / _REACH_FROM_BED, 0.99)
    if lost.beds:
        return apart / _REACH_FROM_BED if gap_s <= _LOST_FROM_BED_S else math.inf
    if _is_resting(lost):
        return apart / _SAME_PLACE
    # One passer-by leaves the picture where the next one enters it, but they go opposite ways.
    if (
        gap_s > _LOST_MOVING_S
        or math.fsum(a * b for a, b in zip(lost.velocity, new.velocity, strict=True)) <= 0
    ):
        return math.inf
    ahead = [
        at + speed * (new.seen_s - lost.seen_s) for at, speed in zip(lost.place, lost.velocity, strict=True)
    ]
    return math.dist(ahead, new.place) / new.height / _SAME_PLACE


def _took_the_track_of(passer: Visitor, new: Visitor) -> bool:
    """A passer-by in front can carry off someone's track, who then turns up as new where they stood."""
    if passer is new or passer.rest is None or new.seen_s - passer.rest[0] > LOST_S:
        return False
    near = _SAME_PLACE * new.height / 2
    return _is_resting(new) and math.dist(passer.rest[1], new.place) < near < math.dist(
        passer.place, new.place
    )
