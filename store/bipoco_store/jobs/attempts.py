"""A worker's hold on a job: take it, keep it, end it, or lose it by falling silent."""

import logging
from collections.abc import Callable
from typing import Any

from redis import Redis
from redis.utils import str_if_bytes

from bipoco.results.frames import FrameScores
from bipoco.results.result import Result
from bipoco_store import keys
from bipoco_store.events.rescoring import relist_events
from bipoco_store.events.uploads import record_job_events
from bipoco_store.jobs import parts
from bipoco_store.jobs.job import (
    Job,
    JoinJob,
    Lane,
    PartJob,
    Playable,
    Playback,
    PreviewJob,
    ScoreJob,
    Status,
    load_job,
    observations_key,
)
from bipoco_store.jobs.scores import store_result
from bipoco_store.jobs.tickets import Tickets
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.processes.awake_clock import AwakeClock
from bipoco_store.record import new_id
from bipoco_store.settings import MAX_TRIES

log = logging.getLogger(__name__)

GRACE_S = 3
"""Leases also run out while Redis is down or paused. Live workers get this long afterwards to renew them."""


class Attempts:
    """Each method that takes a claimed job changes nothing once that attempt has been superseded."""

    def __init__(self, redis: Redis, lease_s: float) -> None:
        self._redis = redis
        self._lease_ms = round(lease_s * 1000)
        self._clock = AwakeClock()
        self._silent_since: dict[str, float] = {}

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
            if isinstance(job, PartJob | JoinJob) and (whole := transaction.get_scoring(job.parent)):
                parts.on_claim(transaction, whole, job)
                transaction.put(whole)
            return job

        return transact(self._redis, change)

    def renew(self, claimed: Job, progress: float) -> bool:
        """False once the job has been canceled, deleted or given to another worker."""
        stored = self._redis.get(keys.job(claimed.id))
        if stored is None or not _is_held(load_job(stored), claimed):
            return False
        self._redis.set(keys.lease(claimed.attempt_id), progress, px=self._lease_ms)
        return True

    def succeed(self, claimed: Job, scores: Result | FrameScores | None, *, observed: bool = False) -> bool:
        """Whether this attempt's output is the job's, on this call or an earlier one.

        `scores` is a scoring job's or a join's result, or a part's frames. `observed` says that the attempt
        has stored observations too.
        """
        ending_id = claimed.parent if isinstance(claimed, JoinJob) else claimed.id

        def apply(job: Job, transaction: Transaction) -> None:
            job.status = Status.SUCCEEDED
            if isinstance(job, PartJob) and isinstance(scores, FrameScores):
                parts.keep_scores(transaction, job, scores)

        def conclude(job: ScoreJob, transaction: Transaction) -> None:
            job.status, job.attempt_id = Status.SUCCEEDED, claimed.attempt_id
            if observed:
                job.observations_key = observations_key(claimed)
            if isinstance(scores, Result):
                _conclude(transaction, job, scores)

        self._end(claimed, apply, conclude if isinstance(claimed, ScoreJob | JoinJob) else None)
        if isinstance(claimed, PartJob):
            parts.give_way(self._redis, claimed.owner)
        job = transact(self._redis, lambda transaction: transaction.get(ending_id))
        return job is not None and job.status is Status.SUCCEEDED and job.attempt_id == claimed.attempt_id

    def split(self, claimed: ScoreJob, plan: list[dict[str, Any]]) -> None:
        """Leave the job to its parts."""

        def apply(job: Job, transaction: Transaction) -> None:
            assert isinstance(job, ScoreJob)
            parts.begin(transaction, job, plan)

        self._end(claimed, apply)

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
        """Take back what dead workers held. Call it about every second, from any number of processes."""
        for lane in Lane:
            Tickets(self._redis, lane).restore()
        running = [keys.job(str_if_bytes(job_id)) for job_id in self._redis.smembers(keys.RUNNING)]
        jobs = [load_job(stored) for stored in self._redis.mget(running) if stored] if running else []
        silent = [job for job in jobs if not self._redis.exists(keys.lease(job.attempt_id))]
        now = self._clock.read()
        self._silent_since = {job.attempt_id: self._silent_since.get(job.attempt_id, now) for job in silent}
        for job in silent:
            if now - self._silent_since[job.attempt_id] >= GRACE_S:
                log.warning("The job's worker fell silent", extra={"job_id": job.id, "attempt": job.attempts})
                self.retry(job, "The worker crashed, hung or ran out of memory on this file.")

    def _end(
        self,
        claimed: Job,
        apply: Callable[[Job, Transaction], None],
        conclude: Callable[[ScoreJob, Transaction], None] | None = None,
    ) -> None:
        """`apply` changes the claimed job, and `conclude` the scoring job that it is or works for."""

        def change(transaction: Transaction) -> None:
            job = transaction.get(claimed.id)
            if job is None or not _is_held(job, claimed):
                return
            worked_s = transaction.now - (job.started_at or transaction.now)
            apply(job, transaction)
            if conclude and isinstance(job, ScoreJob):
                conclude(job, transaction)
            transaction.put(job)
            if isinstance(job, PreviewJob | PartJob | JoinJob) and (
                parent := transaction.get_scoring(job.parent)
            ):
                if isinstance(job, PreviewJob):
                    _attach_preview(parent, job)
                else:
                    parts.on_release(transaction, parent, job, worked_s)
                if conclude:
                    conclude(parent, transaction)
                transaction.put(parent)

        transact(self._redis, change)


def _is_held(job: Job, claimed: Job) -> bool:
    is_split = isinstance(job, ScoreJob) and job.parts is not None
    return job.status is Status.RUNNING and job.attempt_id == claimed.attempt_id and not is_split


def _conclude(transaction: Transaction, job: ScoreJob, result: Result) -> None:
    store_result(transaction, job, result)
    if job.rescored_from:
        relist_events(transaction, job, result)
    else:
        record_job_events(transaction, job, result)
        seconds = max(job.parts.worked_s if job.parts else transaction.now - (job.started_at or 0), 1e-3)
        transaction.count("frames", result.model.device, amount=len(result.frames))
        transaction.count("seconds", result.model.device, amount=seconds)
        transaction.write.hset(keys.COUNTERS, f"speed:{result.model.device}", len(result.frames) / seconds)
    if result.gaps and job.playable and job.playable.key == job.input_key():
        job.playback, job.playable = Playback.PREPARING, None  # Browsers stop at the damage.
    if job.playback is Playback.PREPARING:
        transaction.put(PreviewJob(owner=job.owner, name=job.name, parent=job.id))


def _attach_preview(job: ScoreJob, preview: PreviewJob) -> None:
    if preview.status is Status.SUCCEEDED:
        job.playback, job.playable = Playback.READY, Playable(key=preview.output_key, media_type="video/mp4")
    elif preview.ended:
        job.playback = Playback.FAILED
