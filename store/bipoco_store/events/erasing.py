"""Erase a camera's live events. They are hidden at once, and removed a batch at a time."""

from collections.abc import Iterator
from functools import partial

from redis import Redis

from bipoco_store.cameras.camera import Camera, camera_id
from bipoco_store.connection import redis_time
from bipoco_store.events import keys
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Clock, StoredEvent
from bipoco_store.events.listing import Filter, id_at, newest_positions
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.record import Record

BATCH = 100


class Erasure(Record):
    owner: str
    camera: str

    until: float
    """A camera that is added again under this name keeps its own events."""

    def covers(self, event: StoredEvent) -> bool:
        is_its = (event.owner, event.camera, event.clock) == (self.owner, self.camera, Clock.LIVE)
        return is_its and event.started_at < self.until


def begin_erasure(redis: Redis, camera: Camera) -> Erasure:
    erasure = Erasure(owner=camera.owner, camera=camera.name, until=redis_time(redis))
    redis.hset(keys.ERASING, camera.id, erasure.model_dump_json())
    return erasure


def unfinished_erasures(redis: Redis) -> list[Erasure]:
    return [Erasure.load(stored) for stored in redis.hvals(keys.ERASING)]


def erase_batches(redis: Redis, erasure: Erasure) -> Iterator[list[str]]:
    """Yields what each batch leaves to remove from the file store."""
    wanted, cursor = Filter(cameras=[erasure.camera], until=erasure.until), None
    while True:
        positions = newest_positions(redis, erasure.owner, wanted, BATCH, cursor)
        yield transact(redis, partial(_erase, erasure, positions))
        if len(positions) < BATCH:
            return
        cursor = positions[-1]


def _erase(erasure: Erasure, positions: list[str], transaction: Transaction) -> list[str]:
    edits, camera = Edits(transaction), camera_id(erasure.owner, erasure.camera)
    events = list(filter(erasure.covers, edits.get_many(list(map(id_at, positions)))))
    for event in events:
        edits.drop(event)
    if len(positions) < BATCH:
        stored = transaction.watch(keys.ERASING).hget(keys.ERASING, camera)
        if stored and Erasure.load(stored) == erasure:
            transaction.write.hdel(keys.ERASING, camera)
    return [folder for event in events for folder in event.folders]
