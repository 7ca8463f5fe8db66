"""Change jobs atomically, together with their tickets and every index derived from them."""

from collections.abc import Callable
from typing import TypeVar

from redis import Redis, WatchError
from redis.client import Pipeline
from redis.utils import str_if_bytes

from bipoco_store import keys
from bipoco_store.connection import redis_time
from bipoco_store.events.outbox import Notice, NoticeType, announce
from bipoco_store.jobs import listing
from bipoco_store.jobs.job import (
    ChildJob,
    ClipJob,
    Job,
    JoinJob,
    LearnJob,
    ListedJob,
    PartJob,
    Playback,
    ScoreJob,
    Status,
    load_job,
)
from bipoco_store.jobs.tickets import Tickets
from bipoco_store.record import new_id

Outcome = TypeVar("Outcome")

TRASH_DELAY_S = 60
"""A second pass over deleted folders catches what a worker was still writing during the first."""


def transact(redis: Redis, change: Callable[["Transaction"], Outcome]) -> Outcome:
    """Run `change` until nothing that it read was altered before it could write."""
    while True:
        with redis.pipeline() as pipeline:
            try:
                transaction = Transaction(redis, pipeline)
                outcome = change(transaction)
                pipeline.multi()
                for arguments, options in transaction.write.command_stack:
                    pipeline.execute_command(*arguments, **options)  # type: ignore[no-untyped-call]
                pipeline.execute()
            except WatchError:
                continue
            return outcome


class Transaction:
    """Commands given to `write` wait until the end, so only `get` sees what the transaction has changed."""

    def __init__(self, redis: Redis, pipeline: Pipeline) -> None:
        self._redis = redis
        self._pipeline = pipeline
        self._jobs: dict[str, Job | None] = {}
        self.write = redis.pipeline()
        self.write.multi()  # RQ would try to, after other commands.
        self.now = redis_time(redis)

    def watch(self, *names: str) -> Redis:
        """A client to read these keys with; the transaction starts again if one then changes."""
        self._pipeline.watch(*names)  # type: ignore[no-untyped-call]
        return self._redis

    def get(self, job_id: str) -> Job | None:
        if job_id not in self._jobs:
            stored = self.watch(keys.job(job_id)).get(keys.job(job_id))
            self._jobs[job_id] = None if stored is None else load_job(stored)
        job = self._jobs[job_id]
        return job and job.model_copy(deep=True)

    def get_scoring(self, job_id: str) -> ScoreJob | None:
        job = self.get(job_id)
        return job if isinstance(job, ScoreJob) else None

    def children(self, job: Job) -> list[Job]:
        ids = self.watch(keys.children(job.id)).smembers(keys.children(job.id))
        return [child for child_id in ids if (child := self.get(str_if_bytes(child_id)))]

    def put(self, job: Job) -> None:
        before = self._jobs.get(job.id)
        if before is None:
            job.created_at = self.now
        if before is None or before.status is not job.status:
            if before:
                self._leave_status(before)
            # A job that was interrupted has had its wait, and someone is waiting for a clip.
            self._enter_status(job, at_front=before is not None or isinstance(job, ClipJob | JoinJob))
        if isinstance(job, ChildJob):
            self.write.sadd(keys.children(job.parent), job.id)
        else:
            if isinstance(before, ListedJob):
                listing.strike(before, self.write)
            listing.enter(job, self.write)
        self.write.set(keys.job(job.id), job.model_dump_json())
        self._jobs[job.id] = job.model_copy(deep=True)

    def drop(self, job: Job) -> None:
        self._leave_status(job)
        self.write.delete(keys.job(job.id))
        self._jobs[job.id] = None
        self.write.sadd(keys.UNERASED, new_id())
        if isinstance(job, ChildJob):
            self.write.srem(keys.children(job.parent), job.id)
            return
        for child in self.children(job):
            self.drop(child)
        self.write.delete(keys.frames(job.id), keys.unqueued_parts(job.id), keys.part_scores(job.id))
        listing.strike(job, self.write)
        for index in (keys.ENDED, keys.VIDEOS, keys.RECENT_SCORES):
            self.write.zrem(index, job.id)
        self.write.srem(keys.prototypes(job.owner), job.id)
        if isinstance(job, ScoreJob):
            self.write.zrem(keys.scorings(job.upload_id), job.id)
        if job.idempotency:
            self.write.delete(keys.idempotency(job.owner, job.idempotency.key_digest))

    def send_to_back(self, job: Job) -> None:
        """For a queued job."""
        tickets = Tickets(self._redis, job.lane)
        tickets.withdraw(job.id, self.write)
        tickets.issue(job, self.write)

    def abandon_files(self, folder: str, delay_s: float = TRASH_DELAY_S) -> None:
        self.write.zadd(keys.TRASH, {folder: self.now + delay_s})

    def count(self, name: str, *labels: str, amount: float = 1) -> None:
        self.write.hincrbyfloat(keys.COUNTERS, ":".join([name, *labels]), amount)

    def _leave_status(self, job: Job) -> None:
        if job.status is Status.QUEUED:
            Tickets(self._redis, job.lane).withdraw(job.id, self.write)
            if isinstance(job, PartJob):
                self.write.srem(keys.queued_parts(job.owner), job.id)
        elif job.status is Status.RUNNING:
            self.write.srem(keys.RUNNING, job.id)
            self.write.delete(keys.lease(job.attempt_id))

    def _enter_status(self, job: Job, *, at_front: bool) -> None:
        if job.status is Status.QUEUED:
            job.started_at = job.finished_at = job.error = None
            Tickets(self._redis, job.lane).issue(job, self.write, at_front=at_front)
            if isinstance(job, PartJob):
                self.write.sadd(keys.queued_parts(job.owner), job.id)
        elif job.status is Status.RUNNING:
            job.started_at = self.now
            self.write.sadd(keys.RUNNING, job.id)
        else:
            job.finished_at = self.now
            self.count("ended", job.kind, job.status)
            if isinstance(job, ListedJob):
                self._end(job)

    def _end(self, job: ListedJob) -> None:
        announce(self, Notice(type=NoticeType.JOB_ENDED, owner=job.owner, job=job.id))
        if isinstance(job, LearnJob) and job.status is Status.SUCCEEDED:
            self.write.sadd(keys.prototypes(job.owner), job.id)
        else:
            self.write.zadd(keys.ENDED, {job.id: self.now})
        if isinstance(job, ScoreJob):
            self._end_scoring(job)
        else:
            self.write.zadd(keys.VIDEOS, {job.id: self.now})

    def _end_scoring(self, job: ScoreJob) -> None:
        if job.status is not Status.SUCCEEDED and job.playback is Playback.PREPARING:
            job.playback = Playback.FAILED
        if job.private:
            self.abandon_files(job.video_folder, delay_s=0)
        else:
            self.write.zadd(keys.VIDEOS, {job.id: job.video_since or self.now})
        if job.profile or job.prototype:
            self.abandon_files(job.model_key, delay_s=0)
        if job.parts:
            for child in self.children(job):
                self.drop(child)
            self.write.delete(keys.unqueued_parts(job.id), keys.part_scores(job.id))
            self.abandon_files(job.parts_folder)
