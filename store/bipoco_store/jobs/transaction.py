"""Change jobs atomically, together with their RQ tickets and every index derived from them."""

from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from redis import Redis, WatchError
from redis.client import Pipeline
from redis.utils import str_if_bytes
from rq import Queue
from rq.serializers import JSONSerializer

from bipoco_store import keys
from bipoco_store.connection import redis_time
from bipoco_store.jobs.job import Job, Kind, Lane, Order, Playback, Status
from bipoco_store.record import new_id

Outcome = TypeVar("Outcome")

LITTER_DELAY_S = 60
"""A second pass over deleted folders catches what a worker was still writing during the first."""


def lane_queue(redis: Redis, lane: Lane) -> Queue:
    return Queue(f"bipoco-{lane}", connection=redis, serializer=JSONSerializer)


def transact(redis: Redis, change: Callable[["Transaction"], Outcome]) -> Outcome:
    """Run `change` until nothing that it read was altered before it could write."""
    while True:
        with redis.pipeline() as pipeline:
            try:
                outcome = change(Transaction(redis, pipeline))
                pipeline.execute()
            except WatchError:
                continue
            return outcome


class Transaction:
    """Read first, then write."""

    def __init__(self, redis: Redis, pipeline: Pipeline) -> None:
        self._redis = redis
        self._pipeline = pipeline
        self._before: dict[str, Job] = {}
        self.now = redis_time(redis)

    def watch(self, key: str) -> Redis:
        """A client to read `key` with; the transaction starts again if the key then changes."""
        self._pipeline.watch(key)  # type: ignore[no-untyped-call]
        return self._redis

    def get(self, job_id: str) -> Job | None:
        stored = self.watch(keys.job(job_id)).get(keys.job(job_id))
        if stored is None:
            return None
        self._before[job_id] = Job.load(stored)
        return self._before[job_id].model_copy()

    def children(self, job: Job) -> list[Job]:
        ids = self.watch(keys.children(job.id)).smembers(keys.children(job.id))
        return [child for child_id in ids if (child := self.get(str_if_bytes(child_id)))]

    @cached_property
    def write(self) -> Pipeline:
        self._pipeline.multi()
        return self._pipeline

    def put(self, job: Job) -> None:
        before = self._before.get(job.id)
        if before is None:
            job.created_at = self.now
        if before is None or before.status is not job.status:
            if before:
                self._leave_status(before)
            # A job that was interrupted has had its wait, and someone is waiting for a clip.
            self._enter_status(job, at_front=before is not None or job.kind is Kind.CLIP)
        if job.parent:
            self.write.sadd(keys.children(job.parent), job.id)
        else:
            for order in Order:
                if before:
                    self.write.zrem(keys.listing(job.owner, order), before.position(order))
                self.write.zadd(keys.listing(job.owner, order), {job.position(order): 0})
        self.write.set(keys.job(job.id), job.model_dump_json())

    def drop(self, job: Job) -> None:
        self._leave_status(job)
        self.write.delete(keys.job(job.id), keys.frames(job.id), keys.children(job.id))
        for order in Order:
            self.write.zrem(keys.listing(job.owner, order), job.position(order))
        for index in (keys.ENDED, keys.VIDEOS, keys.OUTBOX):
            self.write.zrem(index, job.id)
        self.write.hdel(keys.OUTBOX_TRIES, job.id)
        self.write.srem(keys.prototypes(job.owner), job.id)
        if job.parent:
            self.write.srem(keys.children(job.parent), job.id)
        if job.idempotency:
            self.write.delete(keys.idempotency(job.owner, job.idempotency.key_digest))
        self.write.sadd(keys.UNERASED, new_id())

    def abandon_files(self, folder: str) -> None:
        self.write.zadd(keys.LITTER, {folder: self.now + LITTER_DELAY_S})

    def count(self, name: str, *labels: str, amount: float = 1) -> None:
        self.write.hincrbyfloat(keys.COUNTERS, ":".join([name, *labels]), amount)

    def _leave_status(self, job: Job) -> None:
        if job.status is Status.QUEUED:
            queue = lane_queue(self._redis, job.lane)
            self.write.lrem(queue.key, 0, job.id)
            self.write.lrem(queue.intermediate_queue_key, 0, job.id)
            self.write.delete(queue.job_class.key_for(job.id))
        elif job.status is Status.RUNNING:
            self.write.srem(keys.RUNNING, job.id)
            self.write.delete(keys.lease(job.attempt_id))

    def _enter_status(self, job: Job, *, at_front: bool) -> None:
        if job.status is Status.QUEUED:
            job.started_at = job.finished_at = job.error = None
            queue = lane_queue(self._redis, job.lane)
            # The ticket names no code to run: workers look the job up by its id.
            ticket = queue.create_job(f"bipoco.{job.kind}", job_id=job.id, timeout=-1)
            queue.enqueue_job(ticket, pipeline=self.write, at_front=at_front)
        elif job.status is Status.RUNNING:
            job.started_at = self.now
            self.write.sadd(keys.RUNNING, job.id)
        else:
            self._end(job)

    def _end(self, job: Job) -> None:
        job.finished_at = self.now
        self.count("ended", job.kind, job.status)
        if job.parent:
            return
        if job.status is not Status.SUCCEEDED and job.playback is Playback.PREPARING:
            job.playback = Playback.FAILED
        self.write.zadd(keys.OUTBOX, {job.id: self.now})
        self.write.zadd(keys.VIDEOS, {job.id: self.now})
        if job.kind is Kind.LEARN and job.status is Status.SUCCEEDED:
            self.write.sadd(keys.prototypes(job.owner), job.id)
        else:
            self.write.zadd(keys.ENDED, {job.id: self.now})
