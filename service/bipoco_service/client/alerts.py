"""Alerts: who gets them, answering them, and the account of it all."""

from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from bipoco_service.client.connection import Connection
from bipoco_service.client.documents import Receiver, StoredEvent
from bipoco_service.report.schemas import PeriodReport


class NamedReceiver(Receiver):
    names: tuple[str, ...] = ()
    escalation: bool = False


class AuditRecord(BaseModel):
    at: datetime
    by: str
    action: str
    camera: str | None
    event: str | None
    job: str | None
    detail: str | None


class AlertCalls:
    _service: Connection

    def receivers(self, *, send_test: bool = False) -> list[NamedReceiver]:
        """With `send_test`, each gets a test message, and `problem` tells how that went."""
        request = ("POST", "/v1/alerts/test") if send_test else ("GET", "/v1/alerts")
        return [NamedReceiver(**receiver) for receiver in self._service.send(*request).json()["receivers"]]

    def acknowledge(self, event_id: str) -> StoredEvent:
        """In the name of the key's person. The first acknowledgement counts."""
        return StoredEvent(**self._service.send("POST", f"/v1/events/{event_id}/acknowledge").json())

    def report(
        self,
        *,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        camera: str | None = None,
        timezone: str | None = None,
    ) -> PeriodReport:
        return PeriodReport(
            **self._service.get("/v1/report", since=since, until=until, camera=camera, timezone=timezone)
        )

    def audit(self) -> Iterator[AuditRecord]:
        """Who did what, newest first."""
        for page in self._service.pages("/v1/audit", "cursor"):
            yield from (AuditRecord(**entry) for entry in page["entries"])
