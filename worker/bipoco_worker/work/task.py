"""What the code that does a job is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco.results.frames import FrameScores
from bipoco.results.result import Result
from bipoco_store.backend import Backend
from bipoco_store.jobs.job import ChildJob, Job, ScoreJob


@dataclass(frozen=True)
class Task:
    job: Job
    backend: Backend
    scratch: Path
    on_progress: ProgressCallback

    @property
    def output(self) -> Path:
        """Where to write the job's file."""
        return self.scratch / "output"

    @property
    def observations(self) -> Path:
        """Where a job that tracks people writes what it saw."""
        return self.scratch / "observed"

    def fetch(self, key: str) -> Path:
        return self.backend.files.fetch(key, self.scratch, self.on_progress)

    def parent(self, job: ChildJob) -> ScoreJob:
        if (parent := self.backend.jobs.get_scoring(job.parent)) is None:
            raise InputError("The job was deleted.")
        return parent


@dataclass(frozen=True)
class Plan:
    """The job is too long for one go."""

    job: ScoreJob
    parts: list[dict[str, Any]]


Outcome = Result | FrameScores | Plan | None
"""A job that scores gives its result or a plan, and a part its frames."""

Perform = Callable[[Task], Outcome]
"""Writes `task.output`, unless it gives a plan."""
