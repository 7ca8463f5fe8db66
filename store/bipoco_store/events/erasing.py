"""Clear up after a deleted camera, a batch at a time. Events that are to go are hidden meanwhile."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from pydantic import Field
from redis import Redis

from bipoco_store.cameras.camera import Camera
from bipoco_store.connection import redis_time
from bipoco_store.events import keys
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Announced, Clock, StoredEvent
from bipoco_store.events.listing import Filter, id_at, newest_positions
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.record import Record, new_id

BATCH = 100


class Erasure(Record):
    id: str = Field(default_factory=new_id)
    owner: str
    camera: str

    until: float
    """Live events that started before then go. A new camera of the same name keeps its own."""

    lessons: list[str]
    """The events that stay are no longer muted by these."""

    def covers(self, event: StoredEvent) -> bool:
        is_its = (event.owner, event.camera, event.clock) == (self.owner, self.camera, Clock.LIVE)
        return is_its and event.started_at < self.until


def begin_erasure(redis: Redis, camera: Camera, *, with_events: bool) -> Erasure:
    erasure = Erasure(
        owner=camera.owner,
        camera=camera.name,
        until=redis_time(redis) if with_events else 0,
        lessons=[each.decode() for each in cast(list[bytes], redis.hkeys(keys.lessons(camera.id)))],
    )
    redis.hset(keys.ERASING, erasure.id, erasure.model_dump_json())
    return erasure


def unfinished_erasures(redis: Redis) -> list[Erasure]:
    return [Erasure.load(stored) for stored in redis.hvals(keys.ERASING)]


def erase_batches(redis: Redis, erasure: Erasure) -> Iterator[list[str]]:
    """Yields what each batch leaves to remove from the file store."""
    wanted, cursor = Filter(cameras=[erasure.camera], until=erasure.until), None
    while positions := newest_positions(redis, erasure.owner, wanted, BATCH, cursor):
        yield transact(redis, partial(_erase, erasure, positions))
        cursor = positions[-1]
    muted = [
        each
        for lesson in erasure.lessons
        for each in cast(list[bytes], redis.zrange(keys.muted_by(lesson), 0, -1))
    ]
    for start in range(0, len(muted), BATCH):
        transact(redis, partial(_unmute, [each.decode() for each in muted[start : start + BATCH]]))
        yield []
    redis.hdel(keys.ERASING, erasure.id)


def _erase(erasure: Erasure, positions: list[str], transaction: Transaction) -> list[str]:
    edits = Edits(transaction)
    events = list(filter(erasure.covers, edits.get_many(list(map(id_at, positions)))))
    for event in events:
        edits.drop(event)
    return [folder for event in events for folder in event.folders]


def _unmute(event_ids: list[str], transaction: Transaction) -> None:
    edits = Edits(transaction)
    for event in edits.get_many(event_ids):
        edits.put(event.model_copy(update={"muted": None, "announced": Announced.ALL}))
