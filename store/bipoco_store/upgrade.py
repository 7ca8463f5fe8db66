"""Bring what an earlier release left in Redis up to today's layout. Safe to repeat and to interrupt."""

import logging
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import cast

from redis import Redis
from redis.utils import str_if_bytes

from bipoco.results.migrations import frames_from_format_1
from bipoco.results.result import Result
from bipoco_store import keys
from bipoco_store.backend import Backend
from bipoco_store.events import keys as event_keys
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Announced
from bipoco_store.events.outbox import Notice, NoticeType, announce
from bipoco_store.events.uploads import record_job_events
from bipoco_store.jobs.job import Lane, ListedJob, ScoreJob, Status
from bipoco_store.jobs.tickets import Tickets
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.profiles import ProfileStore
from bipoco_store.report.rows import report_row

log = logging.getLogger(__name__)

LAYOUT = 3
"""Release 0.1.0 has 1, and 0.2.0 has 2."""

_OLD_JOB_OUTBOX = "bipoco:outbox"


def is_upgraded(redis: Redis) -> bool:
    return _layout(redis) >= LAYOUT


def upgrade(backend: Backend) -> None:
    if (layout := _layout(redis := backend.redis)) >= LAYOUT:
        return
    for key in redis.scan_iter(keys.job("*"), 1000) if layout < 2 else ():
        transact(redis, partial(_upgrade_job, backend.profiles, str_if_bytes(key).removeprefix(keys.job(""))))
    Tickets(redis, Lane.SCORING).restore()
    running = map(str_if_bytes, redis.smembers(keys.RUNNING))
    for job_id in [*running, *(each for lane in Lane for each in Tickets(redis, lane).job_ids())]:
        transact(redis, partial(_copy_model, backend, job_id))
        transact(redis, partial(_move_to_own_lane, redis, job_id))
    transact(redis, _move_job_webhooks)
    prefix = event_keys.event("")
    event_ids = (str_if_bytes(key).removeprefix(prefix) for key in redis.scan_iter(f"{prefix}*", 1000))
    while batch := list(islice(event_ids, 200)):
        transact(redis, partial(_upgrade_events, batch))
    redis.set(keys.LAYOUT, LAYOUT)
    log.info("Stored records are up to date")


def _layout(redis: Redis) -> int:
    return int(redis.get(keys.LAYOUT) or 1)


def _copy_model(backend: Backend, job_id: str, transaction: Transaction) -> None:
    """Jobs that 0.1.0 queued have no copy of their profile or prototype."""
    if (job := transaction.get_scoring(job_id)) is None or job.ended or not (job.profile or job.prototype):
        return
    with suppress(FileNotFoundError), backend.files.open(job.model_key):
        return
    if job.profile and (document := backend.profiles.document(job.profile)):
        return backend.put_bytes(job.model_key, document.encode())
    if job.prototype and (learned := transaction.get(job.prototype)):
        with suppress(FileNotFoundError), backend.files.open(learned.output_key) as file:
            return backend.put_bytes(job.model_key, file.read())
    job.status, job.error = Status.FAILED, "Its profile or prototype was deleted before it could run."
    transaction.put(job)


def _move_to_own_lane(redis: Redis, job_id: str, transaction: Transaction) -> None:
    """0.1.0 queued prototype jobs with the other scores."""
    if (job := transaction.get(job_id)) is None or job.lane is Lane.PROTOTYPES:
        Tickets(redis, Lane.SCORING).withdraw(job_id, transaction.write)
        if job and job.status is Status.QUEUED:
            transaction.send_to_back(job)


def _upgrade_events(event_ids: list[str], transaction: Transaction) -> None:
    """Adds them to the report. Of the falls, only those that are still open wait for an answer."""
    edits = Edits(transaction)
    for event in edits.get_many(event_ids):
        transaction.write.zadd(event_keys.report_rows(event.owner), {report_row(event): event.started_at})
        if event.open and event.announced is Announced.START and event.announced_at is None:
            event.announced_at = event.started_at
            edits.put(event)


def _move_job_webhooks(transaction: Transaction) -> None:
    for job_id in cast(list[bytes], transaction.watch(_OLD_JOB_OUTBOX).zrange(_OLD_JOB_OUTBOX, 0, -1)):
        if job := transaction.get(job_id.decode()):
            announce(transaction, Notice(type=NoticeType.JOB_ENDED, owner=job.owner, job=job.id))
    transaction.write.delete(_OLD_JOB_OUTBOX, f"{_OLD_JOB_OUTBOX}:tries", f"{_OLD_JOB_OUTBOX}:served")


def _upgrade_job(profiles: ProfileStore, job_id: str, transaction: Transaction) -> None:
    """Adds what 0.1.0 lacked: the catalogue, the indexes of scores and events, and baselines' names."""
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
