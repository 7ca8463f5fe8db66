"""Erase jobs on request or by age, and remove the files that no job owns."""

import logging
from contextlib import suppress
from typing import cast

from bipoco_service.context import Gateway
from bipoco_store import keys
from bipoco_store.connection import redis_time
from bipoco_store.erasure import erase_deleted
from bipoco_store.errors import StorageError

log = logging.getLogger(__name__)

ERASE_PATIENCE_S = 10
DAY_S = 24 * 3600
BATCH = 200


def erase_job(gateway: Gateway, job_id: str) -> None:
    _remove_files(gateway, gateway.jobs.delete(job_id))
    erase_deleted(gateway.redis, ERASE_PATIENCE_S)
    log.info("Job deleted", extra={"job_id": job_id})


def apply_retention(gateway: Gateway) -> None:
    if days := gateway.settings.result_retention_days:
        for job_id in due(gateway, keys.ENDED, days * DAY_S):
            _remove_files(gateway, gateway.jobs.delete(job_id))
            log.info("Job expired", extra={"job_id": job_id})
    if days := gateway.settings.video_retention_days:
        for job_id in due(gateway, keys.VIDEOS, days * DAY_S):
            _remove_files(gateway, gateway.jobs.expire_video(job_id))
            log.info("Video expired", extra={"job_id": job_id})


def remove_litter(gateway: Gateway) -> None:
    for folder in due(gateway, keys.LITTER):
        gateway.files.remove(folder)
        gateway.redis.zrem(keys.LITTER, folder)


def due(gateway: Gateway, schedule: str, age_s: float = 0) -> list[str]:
    until = redis_time(gateway.redis) - age_s
    members = cast(list[bytes], gateway.redis.zrangebyscore(schedule, "-inf", until, 0, BATCH))
    return [member.decode() for member in members]


def _remove_files(gateway: Gateway, folder: str | None) -> None:
    if folder:
        with suppress(StorageError):  # The folder is listed as litter, and goes when the store is back.
            gateway.files.remove(folder)
