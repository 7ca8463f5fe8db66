"""Tell the receivers of alerts when the data folder's disk runs low, and when it has room again."""

import logging
import shutil

from redis import Redis

from bipoco_store import keys
from bipoco_store.errors import describe_disk
from bipoco_store.events.outbox import Notice, NoticeType, announce
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.settings import ServiceSettings

log = logging.getLogger(__name__)

LOW, RECOVERED = 2, 3
"""Times `min_free_bytes`. Uploads stop at 1 and pictures at a half, so the alert comes before both."""


def warn_if_disk_is_low(settings: ServiceSettings) -> None:
    """At start, when Redis may not be able to."""
    folder = settings.data_dir
    if folder.is_dir() and shutil.disk_usage(folder).free < LOW * settings.min_free_bytes:
        log.warning("Disk space is low. %s", describe_disk(folder))


def announce_disk_space(redis: Redis, settings: ServiceSettings) -> None:
    """Call it from any number of processes. Those that share the disk send one alert between them."""
    folder, limit = settings.data_dir, settings.min_free_bytes
    usage = shutil.disk_usage(folder)
    disk = f"{folder} {usage.total}"

    def has_changed(was_low: object) -> bool:
        return usage.free >= RECOVERED * limit if was_low else usage.free < LOW * limit

    def change(transaction: Transaction) -> str | None:
        if not has_changed(was_low := transaction.watch(keys.LOW_DISKS).sismember(keys.LOW_DISKS, disk)):
            return None
        reason = describe_disk(folder)
        if not was_low:
            reason += (
                f" Uploads stop below {limit / 1e6:,.0f} MB, and events lose their pictures below half that."
            )
        (transaction.write.srem if was_low else transaction.write.sadd)(keys.LOW_DISKS, disk)
        news = NoticeType.DISK_OK if was_low else NoticeType.DISK_LOW
        announce(transaction, Notice(type=news, owner=None, reason=reason))
        return reason

    if has_changed(redis.sismember(keys.LOW_DISKS, disk)) and (reason := transact(redis, change)):
        log.warning("%s", reason)
