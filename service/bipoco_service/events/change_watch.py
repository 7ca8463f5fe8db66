"""Wait for changes to an owner's events. One poll serves all of that owner's streams."""

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field

from fastapi.concurrency import run_in_threadpool
from redis import Redis, RedisError

from bipoco_store.events.changes import latest_change

POLL_S = 0.15


@dataclass
class _Waiters:
    positions: dict[asyncio.Event, str] = field(default_factory=dict)
    polling: asyncio.Task[None] | None = None


class ChangeWatch:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._owners: defaultdict[str, _Waiters] = defaultdict(_Waiters)

    async def wait(self, owner: str, after: str, timeout_s: float) -> bool:
        """Whether the latest change has become another than `after`."""
        waiters, changed = self._owners[owner], asyncio.Event()
        waiters.positions[changed] = after
        if waiters.polling is None or waiters.polling.done():
            waiters.polling = asyncio.create_task(self._poll(owner, waiters))
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(timeout_s):
                    await changed.wait()
        finally:
            del waiters.positions[changed]
        return changed.is_set()

    async def _poll(self, owner: str, waiters: _Waiters) -> None:
        while waiters.positions:
            with suppress(RedisError):
                latest = await run_in_threadpool(latest_change, self._redis, owner)
                for changed, after in waiters.positions.items():
                    if after != latest:
                        changed.set()
            await asyncio.sleep(POLL_S)
