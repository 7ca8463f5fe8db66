"""Submit, read, cancel and delete jobs."""

from typing import cast

from redis import Redis
from redis.utils import str_if_bytes

from bipoco.results.frames import PACKED_FRAME, FrameScores
from bipoco.results.result import Result
from bipoco_store import keys
from bipoco_store.connection import redis_time
from bipoco_store.errors import QueueFullError, StorageError
from bipoco_store.jobs.job import Job, Lane, Order, Playback, Status
from bipoco_store.jobs.transaction import LITTER_DELAY_S, Transaction, lane_queue, transact

SLOWEST_STORE_BYTES_PER_S = 250_000


class JobStore:
    def __init__(self, redis: Redis) -> None:
        self.redis = redis

    def get(self, job_id: str) -> Job | None:
        stored = self.redis.get(keys.job(job_id))
        return None if stored is None else self._with_progress(Job.load(stored))

    def get_many(self, job_ids: list[str]) -> list[Job]:
        records = self.redis.mget([keys.job(job_id) for job_id in job_ids]) if job_ids else []
        return [self._with_progress(Job.load(stored)) for stored in records if stored]

    def page(self, owner: str, order: Order, limit: int, cursor: str | None) -> tuple[list[Job], str | None]:
        """The newest or highest jobs after `cursor`, and the cursor of the page that follows."""
        found = self.redis.zrevrangebylex(
            keys.listing(owner, order), f"({cursor}" if cursor else "+", "-", start=0, num=limit + 1
        )
        positions = [str_if_bytes(position) for position in found[:limit]]
        jobs = self.get_many([position.rpartition("-")[2] for position in positions])
        return jobs, positions[-1] if len(found) > limit else None

    def prototypes(self, owner: str) -> list[Job]:
        learned = self.get_many(
            [str_if_bytes(job_id) for job_id in self.redis.smembers(keys.prototypes(owner))]
        )
        return sorted(learned, key=lambda job: job.created_at, reverse=True)

    def frames(self, job: Job, start: int, count: int) -> FrameScores:
        first = start * PACKED_FRAME.itemsize
        last = first + count * PACKED_FRAME.itemsize - 1
        return FrameScores.from_bytes(cast(bytes, self.redis.getrange(keys.frames(job.id), first, last)))

    def result(self, job: Job) -> Result | None:
        packed = self.redis.get(keys.frames(job.id))
        if packed is None or job.summary is None:
            return None
        return Result.from_summary(job.summary, FrameScores.from_bytes(cast(bytes, packed)))

    def find_repeat(self, owner: str, key_digest: str) -> Job | None:
        job_id = self.redis.get(keys.idempotency(owner, key_digest))
        return self.get(str_if_bytes(job_id)) if job_id else None

    def require_room(self, lane: Lane, max_queue: int) -> None:
        if len(lane_queue(self.redis, lane)) >= max_queue:
            raise QueueFullError(f"The queue is at its limit of {max_queue:,} jobs. Try again later.")

    def announce_files(self, job: Job) -> None:
        """Call before storing a job's files, so that they are removed if `submit` never follows."""
        deadline = redis_time(self.redis) + LITTER_DELAY_S + job.size_bytes / SLOWEST_STORE_BYTES_PER_S
        self.redis.zadd(keys.LITTER, {job.id: deadline})

    def submit(self, job: Job, max_queue: int) -> Job:
        """Queue the job, or return the earlier one that has its idempotency key."""

        def change(transaction: Transaction) -> Job:
            if landed := transaction.get(job.id):
                return landed  # The first try went through, but its answer was lost.
            if job.idempotency:
                repeat_key = keys.idempotency(job.owner, job.idempotency.key_digest)
                transaction.watch(repeat_key)
                if earlier := self.find_repeat(job.owner, job.idempotency.key_digest):
                    return earlier
            if (self.redis.zscore(keys.LITTER, job.id) or 0) < transaction.now:
                raise StorageError("The file store took too long to take the upload. Try again.")
            transaction.watch(lane_queue(self.redis, job.lane).key)
            self.require_room(job.lane, max_queue)
            transaction.put(job)
            transaction.write.zrem(keys.LITTER, job.id)
            if job.idempotency:
                transaction.write.set(repeat_key, job.id)
            return job

        return transact(self.redis, change)

    def submit_clip(self, clip: Job, max_queue: int) -> Job | None:
        """Queue the clip unless it is made or under way. None if its video is gone."""

        def change(transaction: Transaction) -> Job | None:
            parent = transaction.get(clip.parent or "")
            if parent is None or parent.playback is Playback.EXPIRED:
                return None
            job = transaction.get(clip.id)
            if job and job.status not in (Status.FAILED, Status.CANCELED):
                return self._with_progress(job)
            self.require_room(clip.lane, max_queue)
            job = job or clip
            job.status, job.failures = Status.QUEUED, 0
            transaction.put(job)
            return job

        return transact(self.redis, change)

    def cancel(self, job_id: str) -> Job | None:
        """End the job at once, unless it has ended. Its worker stops when it next looks."""

        def change(transaction: Transaction) -> Job | None:
            job = transaction.get(job_id)
            if job and not job.ended:
                job.status = Status.CANCELED
                transaction.put(job)
            return job

        return transact(self.redis, change)

    def delete(self, job_id: str) -> str | None:
        """Forget the job with its previews and clips. Returns what is left to remove from the file store."""

        def change(transaction: Transaction) -> str | None:
            if (job := transaction.get(job_id)) is None:
                return None
            for each in [*transaction.children(job), job]:
                transaction.drop(each)
            files = job.output_key if job.parent else job.id
            transaction.abandon_files(files)
            return files

        return transact(self.redis, change)

    def expire_video(self, job_id: str) -> str | None:
        """Keep the job's results only. Returns what is left to remove from the file store."""

        def change(transaction: Transaction) -> str | None:
            if (job := transaction.get(job_id)) is None:
                return None
            for child in transaction.children(job):
                transaction.drop(child)
            job.playback, job.playable = Playback.EXPIRED, None
            transaction.put(job)
            transaction.write.zrem(keys.VIDEOS, job.id)
            transaction.abandon_files(job.video_folder)
            return job.video_folder

        return transact(self.redis, change)

    def _with_progress(self, job: Job) -> Job:
        if job.status is Status.RUNNING:
            job.progress = float(self.redis.get(keys.lease(job.attempt_id)) or 0)
        return job
