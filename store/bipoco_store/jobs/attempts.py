"""A worker's hold on a job: take it, keep it, end it, or lose it by falling silent."""

import logging
from collections.abc import Callable

import numpy as np
from redis import Redis
from redis.utils import str_if_bytes

from bipoco.results.result import Result
from bipoco_store import keys
from bipoco_store.jobs.job import Job, Kind, Lane, Playable, Playback, Status
from bipoco_store.jobs.transaction import Transaction, lane_queue, transact
from bipoco_store.record import new_id
from bipoco_store.settings import MAX_TRIES

log = logging.getLogger(__name__)

RECONNECT_GRACE_S = 3
"""Leases run out while Redis is down. After it restarts, live workers get this long to renew them."""


class Attempts:
    """Each method that takes a claimed job changes nothing once that attempt has been superseded."""

    def __init__(self, redis: Redis, lease_s: float) -> None:
        self._redis = redis
        self._lease_ms = round(lease_s * 1000)

    def claim(self, job_id: str) -> Job | None:
        def change(transaction: Transaction) -> Job | None:
            job = transaction.get(job_id)
            if job is None or job.status is not Status.QUEUED:
                return None
            job.status = Status.RUNNING
            job.attempts += 1
            job.attempt_id = new_id()
            transaction.put(job)
            transaction.write.set(keys.lease(job.attempt_id), 0, px=self._lease_ms)
            return job

        return transact(self._redis, change)

    def renew(self, claimed: Job, progress: float) -> bool:
        """False once the job has been canceled, deleted or given to another worker."""
        stored = self._redis.get(keys.job(claimed.id))
        if stored is None or not _is_held(Job.load(stored), claimed):
            return False
        self._redis.set(keys.lease(claimed.attempt_id), progress, px=self._lease_ms)
        return True

    def succeed(self, claimed: Job, result: Result | None) -> bool:
        """Whether this attempt's output is the job's, on this call or an earlier one."""

        def apply(job: Job, transaction: Transaction) -> None:
            job.status = Status.SUCCEEDED
            if result is not None:
                _store_result(job, result, transaction)

        job = self._end(claimed, apply)
        return job is not None and job.status is Status.SUCCEEDED and job.attempt_id == claimed.attempt_id

    def fail(self, claimed: Job, error: str) -> None:
        def apply(job: Job, transaction: Transaction) -> None:
            job.status, job.error = Status.FAILED, error

        self._end(claimed, apply)

    def retry(self, claimed: Job, cause: str) -> None:
        """Count a try against the job, and queue it again if it has any left."""

        def apply(job: Job, transaction: Transaction) -> None:
            job.failures += 1
            transaction.count("failed_tries", job.kind)
            if job.failures < MAX_TRIES:
                job.status = Status.QUEUED
            else:
                job.status, job.error = Status.FAILED, f"Gave up after {MAX_TRIES} tries. {cause}"

        self._end(claimed, apply)

    def hand_back(self, claimed: Job) -> None:
        """Queue the job again for a reason that is no fault of its own."""

        def apply(job: Job, transaction: Transaction) -> None:
            job.status = Status.QUEUED

        self._end(claimed, apply)

    def recover(self) -> None:
        """Take back what dead workers held. Any number of processes may do this at once."""
        for lane in Lane:
            # A ticket waits here between RQ's dequeue and the claim. If its worker is alive after all,
            # the claim removes the ticket from the queue again.
            queue = lane_queue(self._redis, lane)
            self._redis.lmove(queue.intermediate_queue_key, queue.key, "RIGHT", "LEFT")
        for job_id in self._redis.smembers(keys.RUNNING):
            stored = self._redis.get(keys.job(str_if_bytes(job_id)))
            if stored and self._is_forsaken(job := Job.load(stored)):
                log.warning("The job's worker fell silent", extra={"job_id": job.id, "attempt": job.attempts})
                self.retry(job, "The worker crashed, hung or ran out of memory on this file.")

    def _is_forsaken(self, job: Job) -> bool:
        if job.status is not Status.RUNNING or self._redis.exists(keys.lease(job.attempt_id)):
            return False
        return int(self._redis.info("server")["uptime_in_seconds"]) >= RECONNECT_GRACE_S

    def _end(self, claimed: Job, apply: Callable[[Job, Transaction], None]) -> Job | None:
        def change(transaction: Transaction) -> Job | None:
            job = transaction.get(claimed.id)
            if job is None or not _is_held(job, claimed):
                return job
            previewed = transaction.get(job.parent) if job.parent and job.kind is Kind.PREVIEW else None
            apply(job, transaction)
            transaction.put(job)
            if previewed and job.ended:
                _attach_preview(previewed, job)
                transaction.put(previewed)
            return job

        return transact(self._redis, change)


def _is_held(job: Job, claimed: Job) -> bool:
    return job.status is Status.RUNNING and job.attempt_id == claimed.attempt_id


def _store_result(job: Job, result: Result, transaction: Transaction) -> None:
    scores = result.frames.score
    peak = None if np.isnan(scores).all() else int(np.nanargmax(scores))
    job.summary = {
        **result.summary(),
        "peak_frame": peak,
        "peak_score": None if peak is None else float(scores[peak]),
        "event_count": len(result.events),
    }
    transaction.write.set(keys.frames(job.id), result.frames.to_bytes())
    seconds = max(transaction.now - (job.started_at or 0), 1e-3)
    transaction.count("frames", result.model.device, amount=len(scores))
    transaction.count("seconds", result.model.device, amount=seconds)
    transaction.write.hset(keys.COUNTERS, f"speed:{result.model.device}", len(scores) / seconds)
    if result.gaps and job.playback is Playback.READY:
        job.playback, job.playable = Playback.PREPARING, None  # Browsers stop at the damage.
    if job.playback is Playback.PREPARING:
        transaction.put(Job(kind=Kind.PREVIEW, owner=job.owner, name=job.name, parent=job.id, fps=job.fps))


def _attach_preview(job: Job, preview: Job) -> None:
    if preview.status is Status.SUCCEEDED:
        job.playback, job.playable = Playback.READY, Playable(key=preview.output_key, media_type="video/mp4")
    else:
        job.playback = Playback.FAILED
