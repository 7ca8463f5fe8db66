"""The key that snapshot links are signed with."""

import secrets
from typing import cast

from redis import Redis

_KEY = "bipoco:alerts:link-key"


def link_key(redis: Redis) -> bytes:
    """Made on first use, and the same on every gateway."""
    while (key := redis.get(_KEY)) is None:
        redis.set(_KEY, secrets.token_bytes(32), nx=True)
    return cast(bytes, key)
