"""Bring what an earlier release left in Redis up to today's layout. Safe to repeat and to interrupt."""

import logging
from functools import partial

from redis import Redis
from redis.utils import str_if_bytes

from bipoco_store import keys
from bipoco_store.jobs.job import ListedJob, ScoreJob
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.profiles import ProfileStore

log = logging.getLogger(__name__)

LAYOUT = 2
"""Adds the catalogue, the index of recent scores, and the names of jobs' profiles and prototypes."""


def upgrade(redis: Redis) -> None:
    if int(redis.get(keys.LAYOUT) or 1) >= LAYOUT:
        return
    job_ids = {str_if_bytes(key).removeprefix(keys.job("")) for key in redis.scan_iter(keys.job("*"), 1000)}
    for job_id in job_ids:
        transact(redis, partial(_upgrade_job, ProfileStore(redis), job_id))
    redis.set(keys.LAYOUT, LAYOUT)
    if job_ids:
        log.info("Stored jobs upgraded", extra={"jobs": len(job_ids)})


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
        if transaction.watch(keys.frames(job.id)).exists(keys.frames(job.id)):
            transaction.write.zadd(keys.RECENT_SCORES, {job.id: job.finished_at or 0})
    transaction.put(job)
