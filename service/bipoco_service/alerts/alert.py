"""A notice from the outbox with all that receivers are told of it."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self
from urllib.parse import urlsplit

from bipoco_service.alerts.links import camera_links, public_url, snapshot_link
from bipoco_service.context import Gateway
from bipoco_service.events.schemas import EventView
from bipoco_service.schemas import JobView
from bipoco_store.alerts.mailbox import Letter
from bipoco_store.cameras.camera import Camera
from bipoco_store.connection import redis_time
from bipoco_store.events.answers import lateness_s, needs_reminding
from bipoco_store.events.event import StoredEvent, Verdict
from bipoco_store.events.outbox import Notice, NoticeType


@dataclass
class Alert:
    """`document` is the JSON for programs. `is_old`: the footage was old when scored, or has no time."""

    id: str
    notice: Notice
    stored_at: float
    now: float
    document: dict[str, Any] = field(default_factory=dict)
    camera: Camera | None = None
    event: StoredEvent | None = None
    is_old: bool = False

    @classmethod
    def of(cls, gateway: Gateway, owner: str, letter: Letter) -> Self | None:
        """None if what it tells of has been deleted since, or if a reminder is no longer needed."""
        notice, settings = letter.notice, gateway.settings
        alert = cls(letter.id, notice, letter.stored_at, redis_time(gateway.redis))
        alert.camera = gateway.cameras.get(owner, notice.camera) if notice.camera else None
        message_type, time = str(notice.type), letter.stored_at
        data: dict[str, Any]
        if notice.job:
            if (job := gateway.jobs.get(notice.job)) is None:
                return None
            message_type, time, owner = f"job.{job.status}", job.finished_at or time, job.owner
            data = JobView.of(job).model_dump(mode="json")
            data["links"] = _behind(urlsplit(public_url(settings)).path, data["links"])
        elif notice.event:
            event = alert.event = gateway.events.get(notice.event)
            if event is None or alert._is_stale_reminder(gateway, event):
                return None
            alert.is_old = is_old(gateway, event, time)
            time, data = _time_of(notice.type, event) or time, event_data(gateway, event, time)
        elif notice.camera:
            if alert.camera is None:
                return None
            data = {
                "camera": notice.camera,
                "reason": notice.reason,
                "links": camera_links(settings, notice.camera),
            }
        else:
            data = {"reason": notice.reason, "links": {"page": f"{public_url(settings)}/"}}
        alert.document = envelope(message_type, time, data | {"owner": owner})
        return alert

    @property
    def calls_for_attention(self) -> bool:
        """The start of an event that is news."""
        is_start = self.notice.type is NoticeType.EVENT_STARTED
        return is_start and self.event is not None and not self.is_old and not is_dismissed(self.event)

    def _is_stale_reminder(self, gateway: Gateway, event: StoredEvent) -> bool:
        if self.notice.type not in (NoticeType.EVENT_REMINDER, NoticeType.EVENT_ESCALATED):
            return False
        is_overtaken = (
            self.notice.type is NoticeType.EVENT_REMINDER and self.notice.reminder < event.reminders
        )
        return is_overtaken or not needs_reminding(event, self.now, gateway.settings.reminder_times)


def is_dismissed(event: StoredEvent) -> bool:
    return event.muted is not None or event.verdict is Verdict.FALSE


def is_old(gateway: Gateway, event: StoredEvent, stored_at: float) -> bool:
    return (
        lateness_s(event, min(stored_at, event.announced_at or stored_at)) > gateway.settings.alert_max_age_s
    )


def envelope(message_type: str, time: float, data: dict[str, Any]) -> dict[str, Any]:
    timestamp = datetime.fromtimestamp(time, UTC).isoformat().replace("+00:00", "Z")
    return {"type": message_type, "timestamp": timestamp, "data": data}


def event_data(gateway: Gateway, event: StoredEvent, stored_at: float) -> dict[str, Any]:
    data, base = EventView.of(event, gateway.settings).model_dump(mode="json"), public_url(gateway.settings)
    links = _behind(base, data["links"])
    links |= {"page": f"{base}/#/events/{event.id}", "snapshot": snapshot_link(gateway, event.id)}
    return data | {"links": links, "old": is_old(gateway, event, stored_at), "owner": event.owner}


def _behind(base: str, links: dict[str, str]) -> dict[str, str]:
    return {name: base + path for name, path in links.items()}


def _time_of(news: NoticeType, event: StoredEvent) -> float | None:
    return {NoticeType.EVENT_STARTED: event.started_at, NoticeType.EVENT_ENDED: event.ended_at}.get(news)
