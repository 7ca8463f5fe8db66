"""Submit, read, cancel and delete jobs."""

import sys

from redis import Redis
from redis.utils import str_if_bytes

from bipoco_store import keys
from bipoco_store.connection import due, redis_time
from bipoco_store.errors import QueueFullError, StorageError
from bipoco_store.events.changes import note_erased_pictures
from bipoco_store.events.uploads import drop_job_events
from bipoco_store.jobs import listing
from bipoco_store.jobs.job import (
    ChildJob,
    ClipJob,
    Job,
    Lane,
    LearnJob,
    ListedJob,
    Playback,
    ScoreJob,
    Status,
    load_job,
)
from bipoco_store.jobs.listing import Order, Search
from bipoco_store.jobs.tickets import Tickets
from bipoco_store.jobs.transaction import TRASH_DELAY_S, Transaction, transact

SLOWEST_STORE_BYTES_PER_S = 250_000

_UPLOAD_LANES = (Lane.SCORING, Lane.PROTOTYPES)
_SHARE_OF_PARTS = 0.97
"""The rest of a long recording's progress is the join."""


class JobStore:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis

    def get(self, job_id: str) -> Job | None:
        stored = self.redis.get(keys.job(job_id))
        job = None if stored is None else self._with_progress(load_job(stored))
        # An attempt that ended meanwhile took its lease along, and would seem to have lost its progress.
        is_stale = job and job.status is Status.RUNNING and self.redis.get(keys.job(job_id)) != stored
        return self.get(job_id) if is_stale else job

    def get_scoring(self, job_id: str) -> ScoreJob | None:
        job = self.get(job_id)
        return job if isinstance(job, ScoreJob) else None

    def get_many(self, job_ids: list[str]) -> list[Job]:
        records = self.redis.mget([keys.job(job_id) for job_id in job_ids]) if job_ids else []
        return [self._with_progress(load_job(stored)) for stored in records if stored]

    def find(self, owner: str, search: Search, order: Order, limit: int, cursor: str | None) -> listing.Page:
        return listing.find(self.redis, owner, search, order, limit, cursor)

    def ids_of_camera(self, owner: str, camera: str) -> list[str]:
        """Newest first."""
        return self.find(owner, Search(camera=camera), Order.CREATED, sys.maxsize, None).job_ids

    def prototypes(self, owner: str) -> list[LearnJob]:
        ids = [str_if_bytes(job_id) for job_id in self.redis.smembers(keys.prototypes(owner))]
        learned = [job for job in self.get_many(ids) if isinstance(job, LearnJob)]
        return sorted(learned, key=lambda job: job.created_at, reverse=True)

    def find_repeat(self, owner: str, key_digest: str) -> ListedJob | None:
        job_id = self.redis.get(keys.idempotency(owner, key_digest))
        job = self.get(str_if_bytes(job_id)) if job_id else None
        return job if isinstance(job, ListedJob) else None

    def ended_before(self, age_s: float) -> list[str]:
        """Some of the oldest jobs, other than prototypes."""
        return due(self.redis, keys.ENDED, age_s)

    def with_video_before(self, age_s: float) -> list[str]:
        return due(self.redis, keys.VIDEOS, age_s)

    def require_room(self, lane: Lane, max_queue: int) -> None:
        lanes = _UPLOAD_LANES if lane in _UPLOAD_LANES else [lane]
        if sum(len(Tickets(self.redis, each)) for each in lanes) >= max_queue:
            raise QueueFullError(f"The queue is at its limit of {max_queue:,} jobs. Try again later.")

    def announce_files(self, job: ListedJob) -> None:
        """Call before storing a job's files, so that they are removed if `submit` never follows."""
        deadline = redis_time(self.redis) + TRASH_DELAY_S + job.size_bytes / SLOWEST_STORE_BYTES_PER_S
        self.redis.zadd(keys.TRASH, {job.id: deadline})

    def submit(self, job: ListedJob, max_queue: int) -> ListedJob:
        """Queue the job, or return the earlier one that has its idempotency key."""

        def change(transaction: Transaction) -> ListedJob:
            if isinstance(landed := transaction.get(job.id), ListedJob):
                return landed  # The first try went through, but its answer was lost.
            if job.idempotency:
                repeat_key = keys.idempotency(job.owner, job.idempotency.key_digest)
                transaction.watch(repeat_key)
                if earlier := self.find_repeat(job.owner, job.idempotency.key_digest):
                    return earlier
                transaction.write.set(repeat_key, job.id)
            if (self.redis.zscore(keys.TRASH, job.id) or 0) < transaction.now:
                raise StorageError("The file store took too long to take the upload. Try again.")
            for lane in _UPLOAD_LANES:
                transaction.watch(Tickets(self.redis, lane).key)
            self.require_room(job.lane, max_queue)
            transaction.put(job)
            transaction.write.zrem(keys.TRASH, job.id)
            return job

        return transact(self.redis, change)

    def submit_clip(self, clip: ClipJob, max_queue: int) -> Job | None:
        """Queue the clip unless it is made or under way. None if its video is gone."""

        def change(transaction: Transaction) -> Job | None:
            parent = transaction.get_scoring(clip.parent)
            if parent is None or parent.playback is Playback.EXPIRED:
                return None
            job = transaction.get(clip.id)
            if job and job.status not in (Status.FAILED, Status.CANCELED):
                return self._with_progress(job)
            self.require_room(clip.lane, max_queue)
            clip.folder = parent.media_folder
            job = job or clip
            job.status, job.failures = Status.QUEUED, 0
            transaction.put(job)
            return job

        return transact(self.redis, change)

    def cancel(self, job_id: str) -> Job | None:
        """End the job at once, unless it has ended. Its workers stop when they next look."""

        def change(transaction: Transaction) -> Job | None:
            job = transaction.get(job_id)
            if job and not job.ended:
                job.status = Status.CANCELED
                transaction.put(job)
            return job

        return transact(self.redis, change)

    def delete(self, job_id: str) -> str | None:
        """Forget the job with all that works for it. Returns what is left to remove from the file store."""

        def change(transaction: Transaction) -> str | None:
            if (job := transaction.get(job_id)) is None:
                return None
            transaction.drop(job)
            drop_job_events(transaction, job)
            if isinstance(job, ScoreJob):
                note_erased_pictures(transaction.write, job.owner, "job", job.id)
            files = job.output_key if isinstance(job, ChildJob) else job.id
            transaction.abandon_files(files)
            return files

        return transact(self.redis, change)

    def expire_video(self, job_id: str) -> str | None:
        """Keep an ended job's results only. Returns what is left to remove from the file store."""

        def change(transaction: Transaction) -> str | None:
            job = transaction.get(job_id)
            return _forget_video(transaction, job, Playback.EXPIRED) if isinstance(job, ListedJob) else None

        return transact(self.redis, change)

    def make_private(self, job_id: str) -> str | None:
        """Serve no more pictures of the job. Returns what is left to remove from the file store now."""

        def change(transaction: Transaction) -> str | None:
            if (job := transaction.get_scoring(job_id)) is None or job.private:
                return None
            job.make_private()
            if job.ended:
                return _forget_video(transaction, job, Playback.PRIVATE)
            transaction.put(job)
            return None

        return transact(self.redis, change)

    def _with_progress(self, job: Job) -> Job:
        if job.status is not Status.RUNNING:
            return job
        parts = job.parts if isinstance(job, ScoreJob) else None
        attempts = parts.running if parts else [job.attempt_id]
        leases = self.redis.mget(list(map(keys.lease, attempts))) if attempts else []
        job.progress = sum(float(progress or 0) for progress in leases)
        if parts:
            job.progress = _SHARE_OF_PARTS * (parts.done + job.progress) / parts.total
        return job


def _forget_video(transaction: Transaction, job: ListedJob, why: Playback) -> str:
    for child in transaction.children(job):
        transaction.drop(child)
    job.playback, job.playable = why, None
    transaction.put(job)
    note_erased_pictures(transaction.write, job.owner, "job", job.id)
    transaction.write.zrem(keys.VIDEOS, job.id)
    transaction.abandon_files(job.video_folder)
    return job.video_folder
