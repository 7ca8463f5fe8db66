"""One lane's process: an RQ worker, and a thread that keeps its promises while it is busy."""

import logging
import os
import signal
import threading
import time
from typing import NoReturn

from redis import RedisError
from rq import Queue, SimpleWorker
from rq.job import Job as Ticket
from rq.serializers import JSONSerializer
from rq.worker_registration import clean_worker_registry

from bipoco_store import presence
from bipoco_store.backend import Backend
from bipoco_store.connection import connect
from bipoco_store.jobs.job import Lane
from bipoco_store.jobs.transaction import lane_queue
from bipoco_worker.work.runner import Runner
from bipoco_worker.work.task import Perform

log = logging.getLogger(__name__)

BEAT_S = 0.3
"""How soon a worker notices a cancel, and how fresh the progress is."""

BEATS_PER_ROUND = 5


class TicketWorker(SimpleWorker):
    """RQ delivers the job's id. Leases, tries and results stay with the job's record, where one
    transaction covers them all."""

    max_connection_wait_time = 1.0

    def __init__(self, backend: Backend, lane: Lane, runner: Runner) -> None:
        redis = connect(backend.settings)  # Its own client: RQ lengthens the timeout of the one it is given.
        super().__init__(
            [lane_queue(redis, lane)], connection=redis, serializer=JSONSerializer, worker_ttl=20
        )
        self._runner = runner

    def execute_job(self, job: Ticket, queue: Queue) -> None:
        self._runner.run(job.id)

    def clean_registries(self) -> None:
        clean_worker_registry(self.queues[0])
        self.last_cleaned_at = self.last_heartbeat  # type: ignore[assignment]

    def subscribe(self) -> None:
        """RQ's remote commands can't stop a SimpleWorker's job; cancelling goes through the record."""

    def _install_signal_handlers(self) -> None:
        """RQ's would finish the job before stopping, which can take an hour."""


def run_lane(backend: Backend, lane: Lane, perform: Perform, device: str | None = None) -> NoReturn:
    """Work until SIGTERM. With a `device`, count as a warm worker."""
    runner = Runner(backend, perform)
    stopping = threading.Event()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: stopping.set())
    warm = presence.WarmWorker(device=device) if device else None
    threading.Thread(target=_attend, args=(backend, runner, warm, stopping), daemon=True).start()
    if lane is Lane.MEDIA:
        os.nice(19)  # After the thread has started: on Linux it keeps its priority, and so the lease.
    while True:
        try:
            TicketWorker(backend, lane, runner).work(logging_level="WARNING")
        except RedisError as error:
            log.warning("Waiting for Redis", extra={"cause": str(error)})
        time.sleep(1)


def _attend(
    backend: Backend, runner: Runner, warm: presence.WarmWorker | None, stopping: threading.Event
) -> NoReturn:
    beat = 0
    while not stopping.wait(BEAT_S if beat else 0):
        try:
            runner.keep_lease()
            if beat % BEATS_PER_ROUND == 0:
                if warm:
                    presence.announce(backend.redis, warm, backend.settings.lease_s)
                backend.attempts.recover()
                backend.scratch.sweep()
        except RedisError:
            pass  # The main thread reports it.
        except Exception:
            log.exception("Upkeep failed")
        beat += 1
    try:
        runner.hand_back()
        if warm:
            presence.withdraw(backend.redis, warm)
    finally:
        os._exit(0)
