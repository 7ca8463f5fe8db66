"""Reach Redis."""

from typing import cast
from urllib.parse import quote

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from bipoco.errors import BipocoError
from bipoco_store.settings import ServiceSettings

TIMEOUT_S = 10
_DUE_AT_ONCE = 200


def connect(settings: ServiceSettings) -> Redis:
    """A client that connects on first use and fails fast: callers know best whether to try again."""
    if settings.redis_url:
        url = settings.redis_url.get_secret_value()
    elif settings.redis_socket.exists():
        url = f"unix://{quote(str(settings.redis_socket.resolve()))}"
    else:
        raise BipocoError("Set BIPOCO_REDIS_URL, or run `bipoco serve`, which starts its own Redis.")
    try:
        return Redis.from_url(
            url, retry=Retry(NoBackoff(), 0), socket_timeout=TIMEOUT_S, socket_connect_timeout=TIMEOUT_S
        )
    except ValueError as error:
        raise BipocoError("BIPOCO_REDIS_URL must be a redis://, rediss:// or unix:// address.") from error


def refuse_cluster(redis: Redis) -> None:
    if redis.info("cluster").get("cluster_enabled"):
        raise BipocoError(
            "BIPOCO_REDIS_URL names a Redis Cluster, which can't change several keys in one transaction. "
            "Use a Redis with cluster mode off."
        )


def redis_time(redis: Redis) -> float:
    """The one clock that all machines share."""
    seconds, microseconds = redis.time()
    return seconds + microseconds / 1e6


def due(redis: Redis, schedule: str, age_s: float = 0) -> list[str]:
    """The first members of a sorted set of times that lie at least `age_s` in the past."""
    members = redis.zrangebyscore(schedule, "-inf", redis_time(redis) - age_s, 0, _DUE_AT_ONCE)
    return [member.decode() for member in cast(list[bytes], members)]
