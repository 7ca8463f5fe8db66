"""Tell the receivers of alerts when the data folder's disk runs low, and when it has room again."""

import logging
import shutil
import socket
from functools import partial

from redis import Redis

from bipoco_store import keys
from bipoco_store.errors import describe_disk
from bipoco_store.events.outbox import Notice, NoticeType, announce
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.settings import ServiceSettings

log = logging.getLogger(__name__)

LOW, RECOVERED = 2, 3
"""Times `min_free_bytes`. Uploads stop at 1 and pictures at a half, so the alert comes before both."""

_REMEMBERED_S = 120
"""Outlasts a restart, which then sends no second alert."""


def warn_if_disk_is_low(settings: ServiceSettings) -> None:
    """At start, when Redis may not be able to."""
    folder = settings.data_dir
    if folder.is_dir() and shutil.disk_usage(folder).free < LOW * settings.min_free_bytes:
        log.warning("Disk space is low. %s", describe_disk(folder))


class DiskWatch:
    """Any number of processes may have one. Those that share a data folder send one alert between them."""

    def __init__(self, redis: Redis, settings: ServiceSettings) -> None:
        self._redis, self._folder, self._limit = redis, settings.data_dir, settings.min_free_bytes
        self._key = keys.low_disk(f"{self._folder}:{self._folder.stat().st_ino}")
        self._is_low = False

    def check(self) -> None:
        is_low = shutil.disk_usage(self._folder).free < (RECOVERED if self._is_low else LOW) * self._limit
        needs_renewal = is_low and self._redis.ttl(self._key) < _REMEMBERED_S / 2
        if (needs_renewal or is_low != self._is_low) and (
            news := transact(self._redis, partial(self._note, is_low))
        ):
            log.warning("%s", news)
        self._is_low = is_low

    def _note(self, is_low: bool, transaction: Transaction) -> str | None:
        was_announced = bool(transaction.watch(self._key).exists(self._key))
        reason = f"{describe_disk(self._folder)} The host is {socket.gethostname()}."
        if is_low:
            transaction.write.set(self._key, 1, ex=_REMEMBERED_S)
            reason += f" Uploads stop below {self._limit / 1e6:,.0f} MB, and pictures below half that."
        else:
            transaction.write.delete(self._key)
        if is_low == was_announced:
            return None
        announce(
            transaction,
            Notice(type=NoticeType.DISK_LOW if is_low else NoticeType.DISK_OK, owner=None, reason=reason),
        )
        return reason
