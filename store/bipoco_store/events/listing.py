"""Find events, newest first. Each mix of filters has its own index, so a page costs the same at any size."""

import heapq
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice, product

from redis import Redis

from bipoco.results.kinds import Kind
from bipoco_store.cameras.camera import camera_id
from bipoco_store.events import keys
from bipoco_store.events.answers import unanswered_lateness_s
from bipoco_store.events.event import StoredEvent, Verdict, time_position


@dataclass(frozen=True)
class Filter:
    """An empty collection lets all through. `since` and `until` are about an event's start."""

    cameras: Collection[str] = ()
    kinds: Collection[Kind] = ()
    verdicts: Collection[Verdict | None] = ()
    muted: bool | None = None
    since: float | None = None
    until: float | None = None
    only_open: bool = False

    unanswered_within_s: float | None = None
    """Only unanswered falls, which were announced at most this late."""

    def bounds(self, cursor: str | None) -> tuple[str, str]:
        """Positions from the first, and below the second."""
        until = "~" if self.until is None else time_position(self.until)
        return time_position(self.since or 0), min(until, cursor or until)

    def indexes(self, owner: str) -> set[str]:
        choices = product(
            [camera_id(owner, name) for name in self.cameras] or [keys.ANY],
            [kind.value for kind in self.kinds] or [keys.ANY],
            self.verdicts or [None, *Verdict],
            [False, True] if self.muted is None else [self.muted],
        )
        return {keys.listing(owner, *choice) for choice in choices}

    def admits(self, event: StoredEvent, cursor: str | None = None) -> bool:
        low, high = self.bounds(cursor)
        is_listed = not self.indexes(event.owner).isdisjoint(indexes_of(event))
        return (
            is_listed
            and low <= event.position < high
            and (event.open or not self.only_open)
            and (self.unanswered_within_s is None or unanswered_lateness_s(event) <= self.unanswered_within_s)
        )


def indexes_of(event: StoredEvent) -> set[str]:
    choices = product((keys.ANY, event.camera_id or keys.ANY), (keys.ANY, event.kind))
    return {keys.listing(event.owner, *choice, event.verdict, event.muted is not None) for choice in choices}


def newest_positions(redis: Redis, owner: str, wanted: Filter, limit: int, cursor: str | None) -> list[str]:
    low, high = wanted.bounds(cursor)
    with redis.pipeline() as pipeline:
        for index in wanted.indexes(owner):
            pipeline.zrevrangebylex(index, f"({high}", f"[{low}", start=0, num=limit)
        merged = heapq.merge(*pipeline.execute(), reverse=True)
    return [position.decode() for position in islice(merged, limit)]


def id_at(position: str) -> str:
    return position.partition("-")[2]
