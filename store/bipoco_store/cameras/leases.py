"""Share the cameras out among the watchers that are alive, by what each camera costs."""

import math
import time
from collections.abc import Collection, Mapping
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

USUAL_COST = 0.1
"""In cores, for a camera that has not been measured. None counts as less, so that idle ones spread too."""

_WORTH_MOVING = 1.5
"""A move leaves a camera unwatched for a moment. The loads must differ by this many times its cost."""


class Leases:
    """One watcher's side of the agreement."""

    def __init__(self, redis: Redis, lease_s: float, cores: int = 1) -> None:
        self._redis = redis
        self._lease_s = min(lease_s, LONGEST_LEASE_S)
        self._id = f"{new_id()}:{cores}"
        self._renewed_at = self._in_touch_since = -math.inf

    def renew(self, busy: Collection[str] = (), costs: Mapping[str, float] | None = None) -> dict[str, str]:
        """The revision of each camera to watch, by its id. `busy` ones are not handed to another watcher.

        `costs` are new measurements of the cores that cameras take.
        """
        if costs:
            self._redis.hset(keys.COSTS, mapping={camera: round(cost, 3) for camera, cost in costs.items()})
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
        measured = cast(dict[bytes, bytes], self._redis.hgetall(keys.COSTS))
        cost = {camera: max(float(measured.get(camera.encode(), 0)), USUAL_COST) for camera in watched}
        load = {watcher: sum(cost[each] for each in cameras) for watcher, cameras in held.items()}

        def load_with(watcher: str, more: float) -> float:
            return round((load[watcher] + more) / int(watcher.partition(":")[2] or 1), 6)

        def taker_of(camera: str) -> str:
            return min(sorted(held), key=lambda watcher: load_with(watcher, cost[camera]))

        mine = held[self._id]
        # Every watcher deals the free cameras out in the same way, and takes only its own.
        for camera in sorted(free, key=lambda camera: -cost[camera]):
            held[taker := taker_of(camera)].append(camera)
            load[taker] += cost[camera]
            if taker == self._id:
                transaction.write.hset(keys.LEASES, camera, self._id)
        for camera in sorted(set(mine) - set(busy), key=lambda camera: (-cost[camera], camera)):
            if load_with(taker_of(camera), _WORTH_MOVING * cost[camera]) < load_with(self._id, 0):
                mine.remove(camera)
                transaction.write.hdel(keys.LEASES, camera)
                break
        if may_take_over:
            transaction.write.zremrangebyscore(keys.WATCHERS, "-inf", transaction.now)
        return {camera: watched[camera] for camera in mine}


def _read_hash(transaction: Transaction, key: str) -> dict[str, str]:
    stored = cast(dict[bytes, bytes], transaction.watch(key).hgetall(key))
    return {name.decode(): value.decode() for name, value in stored.items()}
