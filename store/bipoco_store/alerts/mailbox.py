"""One receiver's own place in the outbox, so that it waits for no other."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, cast

from redis import Redis, ResponseError
from redis.exceptions import LockError
from redis.utils import str_if_bytes

from bipoco_store.connection import redis_time
from bipoco_store.events.outbox import OUTBOX, Notice
from bipoco_store.jobs.transaction import Transaction, transact

HEAD_START_S = 60
"""A new receiver hears of this much of the past: workers may have started before the gateway."""

_CONSUMER = "courier"
"""The same on every gateway, so that whoever holds the lease finds what the last one left."""


class Outcome(StrEnum):
    DELIVERED = "delivered"
    SKIPPED = "skipped"
    RETRIED = "retried"
    DROPPED = "dropped"


@dataclass(frozen=True)
class Letter:
    id: str
    notice: Notice

    @property
    def stored_at(self) -> float:
        return int(self.id.partition("-")[0]) / 1000


class Mailbox:
    """A Redis consumer group. A letter stays in it, across any crash, until it is settled."""

    def __init__(self, redis: Redis, receiver_id: str, channel: str, lease_s: float) -> None:
        self._redis, self._group, self._channel = redis, receiver_id, channel
        self._prefix = f"bipoco:alerts:{receiver_id}"
        self._lease = redis.lock(f"{self._prefix}:lease", lease_s, blocking=False, thread_local=False)

    def hold(self) -> bool:
        """Take or renew the lease. Only one gateway at a time has it."""
        with suppress(LockError):
            return bool(self._lease.reacquire())
        return bool(self._lease.acquire())

    def release(self) -> None:
        with suppress(LockError):
            self._lease.release()

    def open(self) -> None:
        start_ms = round((redis_time(self._redis) - HEAD_START_S) * 1000)
        try:
            self._redis.xgroup_create(OUTBOX, self._group, f"{start_ms}-0", mkstream=True)
        except ResponseError as error:
            if "BUSYGROUP" not in str(error):
                raise

    def collect(self, after: str, wait_s: float) -> list[Letter]:
        """The unsettled letters later than the id `after`, once there are new ones or the wait is over."""
        self._redis.xreadgroup(self._group, _CONSUMER, {OUTBOX: ">"}, block=round(wait_s * 1000) or None)
        # That answer may be lost, or go to a gateway whose lease has just ended. The pending list has all.
        answer = cast(list[Any], self._redis.xreadgroup(self._group, _CONSUMER, {OUTBOX: after}))
        letters = []
        for entry_id, fields in answer[0][1]:
            if fields:
                letters.append(Letter(str_if_bytes(entry_id), Notice.from_entry(fields)))
            else:  # Trimmed by age.
                self._redis.xack(OUTBOX, self._group, entry_id)
        return letters

    def discard(self, letter: Letter) -> None:
        self._redis.xack(OUTBOX, self._group, letter.id)

    def record(self, letter: Letter, outcome: Outcome) -> None:
        """Settles the letter, unless it is to be retried."""

        def change(transaction: Transaction) -> None:
            transaction.count(*(["webhooks"] if letter.notice.job else ["alerts", self._channel]), outcome)
            if outcome is not Outcome.RETRIED:
                transaction.write.xack(OUTBOX, self._group, letter.id)

        transact(self._redis, change)

    def waiting(self) -> int:
        self.open()
        return int(self._redis.xpending(OUTBOX, self._group)["pending"])

    def recall(self, name: str) -> str | None:
        value = self._redis.get(f"{self._prefix}:{name}")
        return None if value is None else str_if_bytes(value)

    def remember(self, values: Mapping[str, str], for_s: int | None = None) -> None:
        with self._redis.pipeline() as pipeline:
            for name, value in values.items():
                pipeline.set(f"{self._prefix}:{name}", value, ex=for_s)
            pipeline.execute()

    def forget(self, name: str) -> None:
        self._redis.delete(f"{self._prefix}:{name}")
