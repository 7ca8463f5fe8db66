"""Do one job at a time, and decide what each way of going wrong means for it."""

import errno
import faulthandler
import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

from redis import RedisError

from bipoco.errors import BipocoError, InputError
from bipoco_store.backend import Backend
from bipoco_store.errors import DiskFullError, StorageError
from bipoco_store.jobs.job import ChildJob, Job, JoinJob, ScoreJob, observations_key
from bipoco_store.processes.awake_clock import AwakeClock
from bipoco_store.processes.supervisor import HUNG
from bipoco_worker.work.task import Perform, Plan, Task

log = logging.getLogger(__name__)

Answer = TypeVar("Answer")

PAUSE_S = 0.5

HICCUP_S = 10
"""A store that is starting up answers checks before it serves files. That must not use up the tries."""

STOP_GRACE_S = 10
"""Work that goes on this long after its job was canceled has hung."""


class Superseded(Exception):
    """The job was canceled, deleted or given to another worker."""


@dataclass
class _Attempt:
    job: Job
    progress: float = 0
    superseded: bool = False
    reported_at: float = 0
    reports: int = 0
    """Counts signs of life from the main thread."""

    reports_seen: int = -1
    quiet_since: float = 0


class JobRunner:
    """`run` belongs to the main thread; `attend` and `hand_back` to one that stays responsive."""

    def __init__(self, backend: Backend, perform: Perform) -> None:
        self._backend = backend
        self._perform = perform
        self._attempt: _Attempt | None = None
        self._lock = threading.Lock()
        self._clock = AwakeClock()

    def run(self, job_id: str) -> None:
        with self._lock:
            if (job := self._backend.attempts.claim(job_id)) is None:
                return
            attempt = self._attempt = _Attempt(job)
        fields = {"job_id": job.id, "kind": job.kind.value, "attempt": job.attempts}
        if isinstance(job, ChildJob):
            fields["parent_id"] = job.parent
        log.info("Job started", extra=fields)
        try:
            log.info(self._work(attempt), extra=fields)
        except Superseded:
            log.info("Job stopped: it was canceled, deleted or taken over", extra=fields)
        except InputError as error:
            message = str(error)
            self._insist(lambda: self._backend.attempts.fail(job, message))
            log.info("Job failed on its input", extra=fields)
        except (OSError, StorageError, RedisError) as error:
            log.warning("Job interrupted", extra={**fields, "cause": str(error)})
            self._after_outage(job, error)
        except BipocoError as error:
            message = str(error)
            log.warning("Job interrupted", extra={**fields, "cause": message})
            self._insist(lambda: self._backend.attempts.retry(job, message))
        except Exception as error:
            log.exception("Job crashed", extra=fields)
            cause = f"The worker met an internal error ({type(error).__name__}); its log has the details."
            self._insist(lambda: self._backend.attempts.retry(job, cause))
            raise SystemExit(1) from error  # The models may be in any state; a new process is safe.
        finally:
            with self._lock:
                self._attempt = None
        if isinstance(job, JoinJob) or (isinstance(job, ScoreJob) and job.private):
            with suppress(RedisError, StorageError):
                self._backend.trash.sweep()  # A private camera's upload. The gateway would, a moment later.

    def attend(self) -> None:
        """Keep the lease, and end the process if the job has hung."""
        now = self._clock.read()
        if (attempt := self._attempt) is None:
            return
        if attempt.reports != attempt.reports_seen:
            attempt.reports_seen, attempt.quiet_since = attempt.reports, now
        if now - attempt.quiet_since > (
            STOP_GRACE_S if attempt.superseded else self._backend.settings.stall_s
        ):
            log.error("The job hangs", extra={"job_id": attempt.job.id})
            faulthandler.dump_traceback()
            os._exit(HUNG)
        if not attempt.superseded and not self._backend.attempts.renew(attempt.job, attempt.progress):
            attempt.superseded, attempt.quiet_since = True, now

    def hand_back(self) -> None:
        """Give up the job in hand, and take no other."""
        self._lock.acquire()
        if self._attempt:
            self._backend.attempts.hand_back(self._attempt.job)
            log.info("Job handed back", extra={"job_id": self._attempt.job.id})

    def _work(self, attempt: _Attempt) -> str:
        job, backend = attempt.job, self._backend

        def on_progress(fraction: float) -> None:
            if attempt.superseded:
                raise Superseded
            attempt.reports += 1
            attempt.progress = max(attempt.progress, float(fraction))
            if time.monotonic() - attempt.reported_at > PAUSE_S:
                attempt.reported_at = time.monotonic()
                self._require_disk()

        on_progress(0)
        with backend.scratch.folder() as scratch:
            task = Task(job, backend, scratch, on_progress)
            outcome = self._perform(task)
            if isinstance(outcome, Plan):
                self._insist(partial(backend.attempts.split, outcome.job, outcome.parts))
                return "Job cut into parts"
            on_progress(1)
            backend.files.put(job.output_key, task.output, on_progress)
            if observed := task.observations.exists():
                backend.files.put(observations_key(job), task.observations, on_progress)
        if not self._insist(partial(backend.attempts.succeed, job, outcome, observed=observed)):
            for key in (job.output_key, observations_key(job)):
                backend.files.remove(key)
            raise Superseded
        return "Job succeeded"

    def _after_outage(self, job: Job, error: Exception) -> None:
        """A store that is down costs the job no try. If the stores are fine, the job is to blame."""
        attempts = self._backend.attempts
        if isinstance(error, StorageError) and not isinstance(error, DiskFullError) and self._stores_are_up():
            for _ in range(round(HICCUP_S / PAUSE_S)):
                self._pause()
        if isinstance(error, RedisError) or not self._stores_are_up():
            self._insist(lambda: attempts.hand_back(job))
            with self._lock:
                self._attempt = None
            while not self._stores_are_up():
                time.sleep(2 * PAUSE_S)
        else:
            self._insist(lambda: attempts.retry(job, _describe(error, self._backend.settings.data_dir)))

    def _require_disk(self) -> None:
        # Half of what uploads must leave, so that accepted jobs can still finish.
        self._backend.scratch.require_free(self._backend.settings.min_free_bytes // 2)

    def _stores_are_up(self) -> bool:
        try:
            self._require_disk()
            self._backend.files.check()
        except StorageError:
            return False
        return True

    def _insist(self, write: Callable[[], Answer]) -> Answer:
        """Finished work waits for Redis to come back."""
        while True:
            try:
                return write()
            except RedisError:
                self._pause()

    def _pause(self) -> None:
        """Waiting for a store is no hang."""
        if self._attempt:
            self._attempt.reports += 1
        time.sleep(PAUSE_S)


def _describe(error: Exception, data_dir: Path) -> str:
    if isinstance(error, FileNotFoundError):
        return "The worker can't find the job's files. The gateway and the workers must share one file store."
    if isinstance(error, OSError):
        return (
            str(DiskFullError(data_dir))
            if error.errno == errno.ENOSPC
            else f"A file failed: {error.strerror}."
        )
    return str(error)
