"""A bounded sample of what each live camera has seen, in minutes, from which a profile can be made."""

import random
from typing import cast

from redis import Redis

from bipoco_store.cameras import keys
from bipoco_store.cameras.camera import Camera
from bipoco_store.connection import redis_time
from bipoco_store.jobs.transaction import Transaction, transact

KEPT_HOURS = 7 * 24
MAX_BYTES = 8 * 2**20


def add_minute(redis: Redis, camera: Camera, minute: bytes, ended_at: float) -> None:
    """Ignored if the camera is gone or has other settings.

    Over MAX_BYTES, minutes are dropped at random, so that busy and quiet times keep their shares.
    """
    key = _key(camera)

    def change(transaction: Transaction) -> None:
        stored = transaction.watch(keys.camera(camera.id)).get(keys.camera(camera.id))
        if not stored or Camera.load(stored).revision != camera.revision:
            return
        held = cast(list[bytes], transaction.watch(key).hkeys(key))
        random.shuffle(held)
        room, dropped = MAX_BYTES - len(minute), []
        for field in held:
            if _ended_at(field) >= transaction.now - KEPT_HOURS * 3600:
                room -= _length(field)
                if room >= 0:
                    continue
            dropped.append(field)
        if dropped:
            transaction.write.hdel(key, *dropped)
        transaction.write.hset(key, f"{ended_at:.3f}:{len(minute)}", minute)
        transaction.write.expire(key, KEPT_HOURS * 3600)

    transact(redis, change)


def latest_minutes(redis: Redis, camera: Camera, hours: float) -> list[bytes]:
    """Oldest first."""
    since = redis_time(redis) - hours * 3600
    held = cast(dict[bytes, bytes], redis.hgetall(_key(camera)))
    return [held[field] for field in sorted(held, key=_ended_at) if _ended_at(field) >= since]


def drop_sample(transaction: Transaction, camera: Camera) -> None:
    transaction.write.delete(_key(camera))


def _key(camera: Camera) -> str:
    """A hash of minutes. Each field is a minute's end and its length in bytes, so pruning reads no minute."""
    return f"{keys.camera(camera.id)}:sample"


def _ended_at(field: bytes) -> float:
    return float(field.partition(b":")[0])


def _length(field: bytes) -> int:
    return int(field.partition(b":")[2])
