"""Bring what an earlier release left in Redis up to today's layout. Safe to repeat and to interrupt."""

import logging
from functools import partial
from typing import cast

from redis import Redis
from redis.utils import str_if_bytes

from bipoco.results.migrations import frames_from_format_1
from bipoco.results.result import Result
from bipoco_store import keys
from bipoco_store.events.outbox import Notice, NoticeType, announce
from bipoco_store.events.uploads import record_job_events
from bipoco_store.jobs.job import ListedJob, ScoreJob
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.profiles import ProfileStore

log = logging.getLogger(__name__)

LAYOUT = 3
"""Release 0.1.0 has 1, and 0.2.0 has 2."""

_OLD_JOB_OUTBOX = "bipoco:outbox"


def upgrade(redis: Redis) -> None:
    if (layout := int(redis.get(keys.LAYOUT) or 1)) >= LAYOUT:
        return
    job_ids = {str_if_bytes(key).removeprefix(keys.job("")) for key in redis.scan_iter(keys.job("*"), 1000)}
    for job_id in job_ids if layout < 2 else ():
        transact(redis, partial(_upgrade_job, ProfileStore(redis), job_id))
    transact(redis, _move_job_webhooks)
    redis.set(keys.LAYOUT, LAYOUT)
    if job_ids:
        log.info("Stored jobs upgraded", extra={"jobs": len(job_ids)})


def _move_job_webhooks(transaction: Transaction) -> None:
    for job_id in cast(list[bytes], transaction.watch(_OLD_JOB_OUTBOX).zrange(_OLD_JOB_OUTBOX, 0, -1)):
        if job := transaction.get(job_id.decode()):
            announce(transaction, Notice(type=NoticeType.JOB_ENDED, owner=job.owner, job=job.id))
    transaction.write.delete(_OLD_JOB_OUTBOX, f"{_OLD_JOB_OUTBOX}:tries", f"{_OLD_JOB_OUTBOX}:served")


def _upgrade_job(profiles: ProfileStore, job_id: str, transaction: Transaction) -> None:
    if not isinstance(job := transaction.get(job_id), ListedJob):
        return
    if isinstance(job, ScoreJob):
        if job.profile and not job.profile_name:
            job.profile_name = {each.id: each.name for each in profiles.newest_first(job.owner)}.get(
                job.profile
            )
        if job.prototype and (learned := transaction.get(job.prototype)):
            job.prototype_name = learned.name
        if packed := cast(bytes, transaction.watch(keys.frames(job.id)).get(keys.frames(job.id))):
            transaction.write.zadd(keys.RECENT_SCORES, {job.id: job.finished_at or 0})
            if job.summary and job.frame_count is None:
                record_job_events(
                    transaction, job, Result.from_summary(job.summary, frames_from_format_1(packed))
                )
    transaction.put(job)
