"""The cookies that were signed out before their time. Only their digests are kept."""

import hashlib

from redis import Redis

from bipoco_store import keys


class SignOuts:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def add(self, cookie: str, keep_s: int) -> None:
        self._redis.set(_key(cookie), 1, ex=keep_s)

    def includes(self, cookie: str) -> bool:
        return bool(self._redis.exists(_key(cookie)))


def _key(cookie: str) -> str:
    return keys.signed_out(hashlib.sha256(cookie.encode()).hexdigest())
