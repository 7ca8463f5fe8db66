"""Upload, wait and fetch."""

import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, Self

import httpx

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.events import Event
from bipoco.results.result import Result
from bipoco_service.client.connection import DEFAULT_URL, Connection, ServiceError
from bipoco_service.client.documents import Job, ServedResult, frame_scores

POLL_S = 0.25
_CHUNK_BYTES = 1 << 20

Export = Literal["scores.csv", "events.csv", "scores.json", "events.json", "timeline.png"]


class Client:
    """Bad input and failed jobs raise InputError. A busy or restarting service gets `patience_s`."""

    def __init__(
        self, url: str = DEFAULT_URL, api_key: str | None = None, *, patience_s: float = 120
    ) -> None:
        self._service = Connection(url, api_key, patience_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._service.close()

    def score(self, path: str | Path, **upload_options: Any) -> Result:
        return self.result(self.wait(self.upload(path, **upload_options).id).id)

    def upload(
        self,
        path: str | Path,
        *,
        profile: str | None = None,
        prototype: str | None = None,
        fps: float | None = None,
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
            "Idempotency-Key": uuid.uuid4().hex,
        }
        name = path.name.encode(errors="replace").decode()
        query = {"name": name, "profile": profile, "prototype": prototype, "fps": fps}
        return Job(**self._service.send("POST", "/v1/jobs", query, headers, body).json())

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

    def result(self, job_id: str, *, threshold: float | None = None, page_frames: int = 10_000) -> Result:
        """The same result as `bipoco.score_video` gives, from all pages of scores."""
        found = self._service.get(f"/v1/jobs/{job_id}/events", threshold=threshold)
        pages = self._service.pages(f"/v1/jobs/{job_id}/scores", "start", limit=page_frames)
        frames = frame_scores([frame for page in pages for frame in page["frames"]])
        result = Result.from_summary(
            {**(self.job(job_id).result or {}), "threshold": found["threshold"]}, frames
        )
        events = [Event(**event) for event in found["events"]]
        return ServedResult(**vars(result), served_events={result.threshold: events})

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
        response = self._service.send("GET", f"/v1/jobs/{clip.id}/video", stream=True)
        try:
            with Path(out).open("wb") as file:
                file.writelines(response.iter_bytes())
        except httpx.TransportError as error:
            Path(out).unlink()
            raise ServiceError(f"The download broke off: {error}") from error
        finally:
            response.close()

    def cancel(self, job_id: str) -> Job:
        return Job(**self._service.send("POST", f"/v1/jobs/{job_id}/cancel").json())

    def delete(self, job_id: str) -> None:
        self._service.send("DELETE", f"/v1/jobs/{job_id}")
