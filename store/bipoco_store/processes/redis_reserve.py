"""Keep the Redis of `bipoco serve` alive on a full disk. By itself it exits when it can't write its log.

Blocks are set aside past the end of the log, where no other program can take them. When those run out too,
Redis goes on in memory alone until there is room again.
"""

import ctypes
import logging
import os
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from redis import Redis, RedisError

from bipoco_store import keys
from bipoco_store.errors import describe_disk

log = logging.getLogger(__name__)

RESERVE_BYTES = 64 * 2**20
LAST_BYTES = 2**20
"""With less room than this, one large write could end Redis before the next check."""

_PERIOD_S = 0.25
_KEEP_SIZE = 1


def top_up(folder: Path) -> int:
    """Set aside what the disk allows, and return how many bytes the log can still grow by."""
    total, _, free = shutil.disk_usage(folder)
    logs = [*folder.glob("appendonlydir/*.incr.aof"), *folder.glob("appendonly.aof")]
    if not logs or sys.platform != "linux":
        return free
    with max(logs, key=lambda path: path.stat().st_mtime_ns).open("r+b") as file:
        status = os.fstat(file.fileno())
        reserved = max(0, status.st_blocks * 512 - status.st_size)
        if (extra := min(min(RESERVE_BYTES, total // 8) - reserved, free // 2)) >= LAST_BYTES:
            span = ctypes.c_int64(status.st_size), ctypes.c_int64(reserved + extra)
            ctypes.CDLL(None).fallocate(file.fileno(), _KEEP_SIZE, *span)  # Python's own would pad the file.
    return free + reserved


def guard(redis: Redis, folder: Path) -> NoReturn:
    while True:
        with suppress(RedisError, OSError):  # Redis is restarting, or replacing its log.
            _check(redis, folder)
        time.sleep(_PERIOD_S)


def _check(redis: Redis, folder: Path) -> None:
    is_on_disk = redis.info("persistence")["aof_enabled"]
    # A rewrite starts a new log, which needs a copy of the data and a reserve of its own.
    may_rewrite = shutil.disk_usage(folder).free > redis.info("memory")["used_memory"] + 2 * LAST_BYTES
    if is_on_disk and top_up(folder) < LAST_BYTES:
        redis.config_set("appendonly", "no")
        log.error("%s Until it has room, a restart loses what happens from now on.", describe_disk(folder))
    elif not is_on_disk and may_rewrite:
        redis.config_set("appendonly", "yes")
        log.warning("Redis writes to its disk again")
    redis.config_set("auto-aof-rewrite-percentage", 100 if may_rewrite else 0)
    if may_rewrite:
        redis.delete(keys.REDIS_DISK_FULL)
    else:
        redis.set(keys.REDIS_DISK_FULL, 1, nx=True)
