"""A client for a running service: `Client(url, api_key).score("clip.mp4")`."""

from typing import Self

from bipoco_service.client.alerts import AlertCalls
from bipoco_service.client.cameras import CameraCalls
from bipoco_service.client.connection import DEFAULT_URL, Connection, ServiceAwayError, ServiceError
from bipoco_service.client.documents import Camera, Job, StoredEvent
from bipoco_service.client.jobs import JobCalls

__all__ = ["Camera", "Client", "Job", "ServiceAwayError", "ServiceError", "StoredEvent"]


class Client(JobCalls, CameraCalls, AlertCalls):
    """Bad input and failed jobs raise InputError. A busy or restarting service gets `patience_s`."""

    def __init__(
        self, url: str = DEFAULT_URL, api_key: str | None = None, *, patience_s: float = 120
    ) -> None:
        self._service = Connection(url, api_key, patience_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._service.close()
