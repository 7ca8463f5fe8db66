"""One lane's process: an RQ worker, and a thread that keeps its promises while it is busy."""

import logging
import os
import signal
import threading
import time
from typing import NoReturn

from redis import RedisError

from bipoco_store import presence
from bipoco_store.backend import Backend
from bipoco_store.connection import connect, refuse_cluster
from bipoco_store.disk import DiskWatch
from bipoco_store.jobs.job import Lane
from bipoco_store.jobs.tickets import Tickets
from bipoco_store.processes.pulse import start_pulse
from bipoco_store.processes.supervisor import give_up_on_setup_errors
from bipoco_store.upgrade import is_upgraded
from bipoco_worker.work.runner import JobRunner
from bipoco_worker.work.task import Perform

log = logging.getLogger(__name__)

BEAT_S = 0.3
"""How soon a worker notices a cancel, and how fresh the progress is."""

BEATS_PER_ROUND = 3


def run_lane(
    backend: Backend, lane: Lane, perform: Perform, warm: presence.WarmWorker | None = None
) -> NoReturn:
    """Work until SIGTERM, and meanwhile announce `warm`."""
    with give_up_on_setup_errors():
        _wait_for_redis(backend)
    runner = JobRunner(backend, perform)
    stopping = threading.Event()
    for signal_number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(signal_number, lambda *_: stopping.set())
    start_pulse()
    threading.Thread(target=_attend, args=(backend, runner, warm, stopping), daemon=True).start()
    if lane is Lane.MEDIA:
        os.nice(19)  # After the threads have started: on Linux they keep their priority, and so the lease.
    while True:
        try:
            if is_upgraded(backend.redis):  # A gateway does that, as it starts.
                Tickets(connect(backend.settings), lane).deliver(runner.run, stopping.set)
        except RedisError as error:
            log.warning("Waiting for Redis", extra={"cause": str(error)})
        time.sleep(1)


def _wait_for_redis(backend: Backend) -> None:
    while True:
        try:
            return refuse_cluster(backend.redis)
        except RedisError as error:
            log.warning("Waiting for Redis", extra={"cause": str(error)})
            time.sleep(1)


def _attend(
    backend: Backend, runner: JobRunner, warm: presence.WarmWorker | None, stopping: threading.Event
) -> NoReturn:
    beat, disk = 0, DiskWatch(backend.redis, backend.settings)
    while not stopping.wait(BEAT_S if beat else 0):
        try:
            runner.attend()
            if beat % BEATS_PER_ROUND == 0:
                if warm:
                    presence.announce(backend.redis, warm, backend.settings.lease_s)
                backend.attempts.recover()
                backend.scratch.sweep()
                disk.check()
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
