"""Make deleted data leave Redis's append-only file, which keeps every write until it is rewritten."""

import logging
import time

from redis import Redis, ResponseError

from bipoco_store import keys

log = logging.getLogger(__name__)

PATIENCE_S = 10

SMALL_LOG_BYTES = 32 * 2**20
"""Rewriting this much takes a fraction of a second."""


def erase_if_quick(redis: Redis) -> None:
    """For a single delete. A large file is left to the next `erase_deleted`, which serves many deletes."""
    if redis.info("persistence").get("aof_base_size", 0) <= SMALL_LOG_BYTES:
        erase_deleted(redis)


def erase_deleted(redis: Redis, patience_s: float = PATIENCE_S) -> None:
    """Rewrite the file if anything was deleted. What isn't done in time stays marked for the next call."""
    marks = redis.smembers(keys.UNERASED)
    if marks and _rewrite(redis, time.monotonic() + patience_s):
        redis.srem(keys.UNERASED, *marks)


def _rewrite(redis: Redis, deadline: float) -> bool:
    if not redis.info("persistence").get("aof_enabled"):
        return True
    if redis.exists(keys.REDIS_DISK_FULL):
        return False
    # A rewrite under way may have begun before the deletion, so it doesn't count.
    if not _wait_for_rewrite(redis, deadline):
        return False
    try:
        redis.bgrewriteaof()
    except ResponseError as error:
        if "in progress" not in str(error):
            log.warning(
                "Deleted scores stay in Redis's log until it rewrites it", extra={"cause": str(error)}
            )
            return "background" not in str(error)  # Lack of memory or disk passes; a forbidden command won't.
    return (
        _wait_for_rewrite(redis, deadline) and redis.info("persistence")["aof_last_bgrewrite_status"] == "ok"
    )


def _wait_for_rewrite(redis: Redis, deadline: float) -> bool:
    while time.monotonic() < deadline:
        state = redis.info("persistence")
        if not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"]):
            return True
        time.sleep(0.02)
    return False
