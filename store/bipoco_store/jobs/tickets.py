"""All that knows RQ. It queues a ticket for each waiting job, and delivers it to one worker.

Leases, tries and results stay with the job's record. RQ's own would be written apart from the record, so a
crash between the two could end a job twice or never. Its time limit can't tell a long job from a hung one.
"""

from collections.abc import Callable
from types import FrameType

from redis import Redis
from redis.client import Pipeline
from rq import Queue, SimpleWorker
from rq.job import Job as Ticket
from rq.serializers import JSONSerializer
from rq.worker_registration import clean_worker_registry

from bipoco_store.jobs.job import Job, Lane


class Tickets:
    """One lane's queue."""

    def __init__(self, redis: Redis, lane: Lane) -> None:
        self._redis = redis
        self._queue = Queue(f"bipoco-{lane}", connection=redis, serializer=JSONSerializer)
        self.key = self._queue.key

    def __len__(self) -> int:
        return len(self._queue)

    def job_ids(self, count: int = -1) -> list[str]:
        """From the front."""
        return self._queue.get_job_ids(0, count)

    def issue(self, job: Job, write: Pipeline, *, at_front: bool = False) -> None:
        # The ticket names no code to run: workers look the job up by its id.
        ticket = self._queue.create_job(f"bipoco.{job.kind}", job_id=job.id, timeout=-1)
        self._queue.enqueue_job(ticket, pipeline=write, at_front=at_front)

    def withdraw(self, job_id: str, write: Pipeline) -> None:
        self._queue.remove(job_id, pipeline=write)
        write.lrem(self._queue.intermediate_queue_key, 0, job_id)
        write.delete(Ticket.key_for(job_id))

    def restore(self) -> None:
        """Put back a ticket that waits between RQ's delivery and the claim; RQ's own clean-up would fail it.

        If its worker is alive after all, the claim withdraws the ticket again.
        """
        self._redis.lmove(self._queue.intermediate_queue_key, self.key, "RIGHT", "LEFT")

    def deliver(self, run: Callable[[str], None], on_signal: Callable[[], None]) -> None:
        """Call `run` with each job's id, until the connection fails. RQ lengthens the client's timeout."""
        _TicketWorker(self._queue, run, on_signal).work(logging_level="WARNING")


class _TicketWorker(SimpleWorker):
    max_connection_wait_time = 1.0

    def __init__(self, queue: Queue, run: Callable[[str], None], on_signal: Callable[[], None]) -> None:
        super().__init__([queue], connection=queue.connection, serializer=JSONSerializer, worker_ttl=20)
        self._run, self._on_signal = run, on_signal

    def execute_job(self, job: Ticket, queue: Queue) -> None:
        self._run(job.id)

    def request_stop(self, signum: int, frame: FrameType | None) -> None:
        """RQ's would finish the job first, which can take longer than a container is given to stop."""
        self._on_signal()

    def clean_registries(self) -> None:
        clean_worker_registry(self.queues[0])
        self.last_cleaned_at = self.last_heartbeat  # type: ignore[assignment]

    def subscribe(self) -> None:
        """RQ's remote commands can't stop a SimpleWorker's job; cancelling goes through the record."""
