"""Cameras, and the events of all cameras and uploads."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bipoco_service.client.connection import Connection, ServiceError
from bipoco_service.client.documents import Camera, StoredEvent, Verdict


class CameraCalls:
    _service: Connection

    def cameras(self) -> list[Camera]:
        return [Camera(**camera) for camera in self._service.get("/v1/cameras")["cameras"]]

    def camera(self, name: str) -> Camera:
        return Camera(**self._service.get(_address(name)))

    def put_camera(self, name: str, **settings: Any) -> Camera:
        """Add the camera, or replace all of its settings."""
        return Camera(**self._service.send("PUT", _address(name), json=settings).json())

    def update_camera(self, name: str, /, **settings: Any) -> Camera:
        """Add the camera, or change these of its settings and keep the others."""
        try:
            stored = self._service.get(_address(name))
        except ServiceError as error:
            if error.status != 404:
                raise
            stored = {}
        unchanged = {"If-Match": f'"{stored["revision"]}"'} if stored else {"If-None-Match": "*"}
        answer = self._service.send("PUT", _address(name), json=stored | settings, headers=unchanged)
        return Camera(**answer.json())

    def delete_camera(self, name: str) -> None:
        self._service.send("DELETE", _address(name))

    def accept_view(self, name: str) -> Camera:
        """For a camera that is blind because it was turned on purpose."""
        return Camera(**self._service.send("POST", f"{_address(name)}/accept-view").json())

    def accept_certificate(self, name: str, fingerprint: str) -> Camera:
        address = f"{_address(name)}/accept-certificate"
        return Camera(**self._service.send("POST", address, json={"certificate": fingerprint}).json())

    def events(
        self,
        *,
        camera: str | None = None,
        kind: str | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        verdict: str | None = None,
    ) -> Iterator[StoredEvent]:
        """Newest first."""
        filters = {"camera": camera, "kind": kind, "since": since, "until": until, "verdict": verdict}
        for page in self._service.pages("/v1/events", "cursor", **filters):
            yield from (StoredEvent(**event) for event in page["events"])

    def event(self, event_id: str) -> StoredEvent:
        return StoredEvent(**self._service.get(f"/v1/events/{event_id}"))

    def set_verdict(self, event_id: str, verdict: Verdict | None) -> StoredEvent:
        answer = self._service.send("PATCH", f"/v1/events/{event_id}", json={"verdict": verdict})
        return StoredEvent(**answer.json())

    def snapshot(self, event_id: str) -> bytes:
        """A JPEG."""
        return self._service.send("GET", f"/v1/events/{event_id}/snapshot").content

    def clip(self, event_id: str, out: str | Path) -> None:
        self._service.download(f"/v1/events/{event_id}/clip", Path(out))


def _address(camera: str) -> str:
    return f"/v1/cameras/{quote(camera, safe='')}"
