"""Share the cameras out among the watchers that are alive."""

import math
import time
from collections.abc import Collection
from typing import cast

from redis import Redis

from bipoco_store.cameras import keys
from bipoco_store.connection import redis_time
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.record import new_id

LONGEST_LEASE_S = 12
"""Leaves time to load the models and meet a key frame within the 30 s of a takeover."""

RECONNECT_GRACE_S = 3
"""After an outage of Redis every watcher looks dead. Each gets this long to say otherwise."""


class Leases:
    """One watcher's side of the agreement."""

    def __init__(self, redis: Redis, lease_s: float) -> None:
        self._redis = redis
        self._lease_s = min(lease_s, LONGEST_LEASE_S)
        self._id = new_id()
        self._renewed_at = self._in_touch_since = -math.inf

    def renew(self, busy: Collection[str] = ()) -> dict[str, str]:
        """The revision of each camera to watch, by its id. `busy` ones are not handed to another watcher."""
        self._redis.zadd(keys.WATCHERS, {self._id: redis_time(self._redis) + self._lease_s})
        now = time.monotonic()
        if now - self._renewed_at > RECONNECT_GRACE_S:
            self._in_touch_since = now
        self._renewed_at = now
        may_take_over = now - self._in_touch_since >= RECONNECT_GRACE_S
        return transact(self._redis, lambda transaction: self._share(transaction, busy, may_take_over))

    def resign(self) -> None:
        def change(transaction: Transaction) -> None:
            for camera, holder in _read_hash(transaction, keys.LEASES).items():
                if holder == self._id:
                    transaction.write.hdel(keys.LEASES, camera)
            transaction.write.zrem(keys.WATCHERS, self._id)

        transact(self._redis, change)

    def _share(self, transaction: Transaction, busy: Collection[str], may_take_over: bool) -> dict[str, str]:
        watched, holders = _read_hash(transaction, keys.WATCHED), _read_hash(transaction, keys.LEASES)
        living = cast(list[bytes], self._redis.zrangebyscore(keys.WATCHERS, transaction.now, "+inf"))
        held: dict[str, list[str]] = {self._id: []} | {watcher.decode(): [] for watcher in living}
        free = []
        for camera in sorted(watched):
            if (holder := holders.get(camera)) in held:
                held[holder].append(camera)
            elif holder is None or may_take_over:
                free.append(camera)
        mine = held[self._id]
        # Every watcher deals the free cameras out in the same way, and takes only its own.
        for camera in free:
            taker = min(sorted(held), key=lambda watcher: len(held[watcher]))
            held[taker].append(camera)
            if taker == self._id:
                transaction.write.hset(keys.LEASES, camera, self._id)
        spare = [camera for camera in mine if camera not in busy]
        if spare and len(mine) > min(map(len, held.values())) + 1:
            mine.remove(spare[-1])
            transaction.write.hdel(keys.LEASES, spare[-1])
        if may_take_over:
            transaction.write.zremrangebyscore(keys.WATCHERS, "-inf", transaction.now)
        return {camera: watched[camera] for camera in mine}


def _read_hash(transaction: Transaction, key: str) -> dict[str, str]:
    stored = cast(dict[bytes, bytes], transaction.watch(key).hgetall(key))
    return {name.decode(): value.decode() for name, value in stored.items()}
