"""A notice from the outbox with all that receivers are told of it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from bipoco_service.alerts.links import camera_links, public_url, snapshot_link
from bipoco_service.context import Gateway
from bipoco_service.events.schemas import EventView
from bipoco_service.schemas import JobView
from bipoco_store.alerts.mailbox import Letter
from bipoco_store.connection import redis_time
from bipoco_store.events.event import Clock, StoredEvent, Verdict
from bipoco_store.events.outbox import Notice, NoticeType


@dataclass(frozen=True)
class Alert:
    """`document` is the JSON for programs. `is_old`: the footage was old when scored, or has no time."""

    id: str
    notice: Notice
    event: StoredEvent | None
    stored_at: float
    now: float
    is_old: bool
    document: dict[str, Any]

    @classmethod
    def of(cls, gateway: Gateway, letter: Letter) -> Self | None:
        """None if the job, the event or the camera has been deleted since."""
        notice, settings = letter.notice, gateway.settings
        event, time, is_old, message_type = None, letter.stored_at, False, str(notice.type)
        if notice.job:
            if (job := gateway.jobs.get(notice.job)) is None:
                return None
            message_type, time = f"job.{job.status}", job.finished_at or time
            data: dict[str, Any] = JobView.of(job).model_dump(mode="json")
        elif notice.event is None:
            assert notice.camera
            if gateway.cameras.get(notice.owner, notice.camera) is None:
                return None
            links = camera_links(settings, notice.camera)
            data = {"camera": notice.camera, "reason": notice.reason, "links": links}
        else:
            if (event := gateway.events.get(notice.event)) is None:
                return None
            is_old = event.clock is not Clock.LIVE and not _was_recent(event, time, settings.alert_max_age_s)
            time = event.started_at if notice.type is NoticeType.EVENT_STARTED else (event.ended_at or time)
            data = _event_data(gateway, event) | {"old": is_old}
        document = envelope(message_type, time, data | {"owner": notice.owner})
        return cls(letter.id, notice, event, letter.stored_at, redis_time(gateway.redis), is_old, document)

    @property
    def calls_for_attention(self) -> bool:
        """The start of an event that is news."""
        is_start = self.notice.type is NoticeType.EVENT_STARTED
        return is_start and self.event is not None and not self.is_old and not is_dismissed(self.event)


def is_dismissed(event: StoredEvent) -> bool:
    return event.muted is not None or event.verdict is Verdict.FALSE


def envelope(message_type: str, time: float, data: dict[str, Any]) -> dict[str, Any]:
    timestamp = datetime.fromtimestamp(time, UTC).isoformat().replace("+00:00", "Z")
    return {"type": message_type, "timestamp": timestamp, "data": data}


def _was_recent(event: StoredEvent, time: float, max_age_s: float) -> bool:
    ended_at = event.ended_at or time
    return event.clock is Clock.RECORDED and event.started_at - max_age_s <= time <= ended_at + max_age_s


def _event_data(gateway: Gateway, event: StoredEvent) -> dict[str, Any]:
    data, base = EventView.of(event, gateway.settings).model_dump(mode="json"), public_url(gateway.settings)
    links = {name: base + path for name, path in data["links"].items()}
    links |= {"page": f"{base}/#/events/{event.id}", "snapshot": snapshot_link(gateway, event.id)}
    return data | {"links": links}
