"""Upload, wait and fetch."""

import io
import time
import uuid
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.frames import FrameScores
from bipoco.results.result import Result
from bipoco_service.client.connection import Connection
from bipoco_service.client.documents import Job

POLL_S = 0.25
_CHUNK_BYTES = 1 << 20
_MAX_NAME_LENGTH = 255

Export = Literal["scores.csv", "events.csv", "scores.json", "events.json", "timeline.png"]


class JobCalls:
    _service: Connection

    def score(self, path: str | Path, **upload_options: Any) -> Result:
        return self.result(self.wait(self.upload(path, **upload_options).id).id)

    def upload(
        self,
        path: str | Path,
        *,
        profile: str | None = None,
        prototype: str | None = None,
        fps: float | None = None,
        name: str | None = None,
        camera: str | None = None,
        recorded_at: datetime | str | None = None,
        aspect: str | None = None,
        rotate: int | None = None,
        idempotency_key: str | None = None,
        on_progress: ProgressCallback = ignore_progress,
    ) -> Job:
        """`profile` and `prototype` are names or ids on the service. A retry never makes a second job."""
        path = Path(path)
        if not path.is_file():
            raise InputError("There is no such file.")
        size = path.stat().st_size

        def body() -> Iterator[bytes]:
            with path.open("rb") as file:  # A recording may still be growing: send what was announced.
                while chunk := file.read(min(_CHUNK_BYTES, size - file.tell())):
                    on_progress(file.tell() / size)
                    yield chunk

        headers = {
            "Content-Type": "application/octet-stream",
            "Content-Length": str(size),
            "Idempotency-Key": idempotency_key or uuid.uuid4().hex,
        }
        query = {
            "name": (name or path.name).encode(errors="replace").decode()[-_MAX_NAME_LENGTH:],
            "profile": profile,
            "prototype": prototype,
            "fps": fps,
            "camera": camera,
            "recorded_at": recorded_at,
            "aspect": aspect,
            "rotate": rotate,
        }
        return Job(**self._service.send("POST", "/v1/jobs", query, headers, body).json())

    def rescore(self, job_id: str, *, profile: str | None = None) -> Job:
        """A new job that scores the stored observations with today's model, or with another profile."""
        options = {"profile": profile} if profile else {}
        headers = {"Idempotency-Key": uuid.uuid4().hex}
        answer = self._service.send("POST", f"/v1/jobs/{job_id}/rescore", headers=headers, json=options)
        return Job(**answer.json())

    def job(self, job_id: str) -> Job:
        return Job(**self._service.get(f"/v1/jobs/{job_id}"))

    def jobs(self) -> Iterator[Job]:
        """Newest first."""
        for page in self._service.pages("/v1/jobs", "cursor"):
            yield from (Job(**job) for job in page["jobs"])

    def wait(
        self, job_id: str, on_progress: ProgressCallback = ignore_progress, *, timeout_s: float = float("inf")
    ) -> Job:
        deadline = time.monotonic() + timeout_s
        while (job := self.job(job_id)).status in ("queued", "running"):
            if time.monotonic() > deadline:
                raise TimeoutError(f"Job {job_id} is still {job.status}.")
            on_progress(job.progress)
            time.sleep(POLL_S)
        if job.status != "succeeded":
            raise InputError(job.error or f"The job was {job.status}.")
        return job

    def result(self, job_id: str, *, threshold: float | None = None) -> Result:
        """The same result as `bipoco.score_video` gives."""
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError("The threshold must lie between 0 and 1.")
        with np.load(io.BytesIO(self._service.send("GET", f"/v1/jobs/{job_id}/frames").content)) as packed:
            frames = FrameScores.from_bytes(packed["frames"].tobytes(), packed["raised"].tobytes())
        chosen = {} if threshold is None else {"threshold": threshold}
        return Result.from_summary((self.job(job_id).result or {}) | chosen, frames)

    def tracks(self, job_id: str, start: int = 0, end: int | None = None) -> Iterator[dict[str, Any]]:
        """A row for each track in each frame from `start` to `end`, inclusive."""
        for page in self._service.pages(f"/v1/jobs/{job_id}/tracks", "start", start=start, end=end):
            yield from page["tracks"]

    def export(self, job_id: str, name: Export, *, threshold: float | None = None) -> bytes:
        return self._service.send(
            "GET", f"/v1/jobs/{job_id}/exports/{name}", {"threshold": threshold}
        ).content

    def annotate(
        self,
        job_id: str,
        out: str | Path,
        *,
        start_frame: int = 0,
        end_frame: int | None = None,
        threshold: float | None = None,
        on_progress: ProgressCallback = ignore_progress,
    ) -> None:
        """Have a worker make the annotated MP4, and download it."""
        query = {"start_frame": start_frame, "end_frame": end_frame, "threshold": threshold}
        clip = self.wait(
            self._service.send("POST", f"/v1/jobs/{job_id}/clips", query).json()["id"], on_progress
        )
        self._service.download(f"/v1/jobs/{clip.id}/video", Path(out))

    def cancel(self, job_id: str) -> Job:
        return Job(**self._service.send("POST", f"/v1/jobs/{job_id}/cancel").json())

    def delete(self, job_id: str) -> None:
        self._service.send("DELETE", f"/v1/jobs/{job_id}")
