"""The state of the queues, and what all workers have counted."""

from redis import Redis
from redis.utils import str_if_bytes

from bipoco_store import keys
from bipoco_store.connection import redis_time
from bipoco_store.jobs.job import Lane
from bipoco_store.jobs.store import JobStore
from bipoco_store.jobs.tickets import Tickets

_FRONT = 20
"""The oldest job is not always the first: clips and interrupted jobs go ahead of it."""


def queue_depth(redis: Redis, lane: Lane) -> int:
    return len(Tickets(redis, lane))


def queue_age_s(redis: Redis, lane: Lane) -> float:
    front = JobStore(redis).get_many(Tickets(redis, lane).job_ids(_FRONT))
    now = redis_time(redis)
    return max((now - job.created_at for job in front), default=0)


def running_count(redis: Redis) -> int:
    return redis.scard(keys.RUNNING)


def counters(redis: Redis) -> dict[str, float]:
    """By their name and labels, joined with colons."""
    return {str_if_bytes(field): float(value) for field, value in redis.hgetall(keys.COUNTERS).items()}
