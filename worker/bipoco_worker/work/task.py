"""What the code that does a job is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bipoco.progress import ProgressCallback
from bipoco.results.result import Result
from bipoco_store.backend import Backend
from bipoco_store.jobs.job import Job


@dataclass(frozen=True)
class Task:
    job: Job
    backend: Backend
    scratch: Path
    on_progress: ProgressCallback

    @property
    def output(self) -> Path:
        """Where to write the job's one file."""
        return self.scratch / "output"

    def fetch(self, key: str) -> Path:
        return self.backend.files.fetch(key, self.scratch, self.on_progress)


Perform = Callable[[Task], Result | None]
"""Writes `task.output`, and returns the result if the job is one that scores."""
