"""What people are told."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from bipoco_service.alerts.alert import Alert
from bipoco_store.cameras.camera import Camera
from bipoco_store.events.event import StoredEvent
from bipoco_store.events.outbox import NoticeType

JUST_NOW_S = 60
"""Anything older says so in its title."""

LISTED_CAMERAS = 10
"""Many services cut a message at about 1,000 characters."""


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    urgency: Literal["info", "success", "warning", "failure"]


def clock_time(time: float, camera: Camera | None) -> str:
    """On the camera's clock if it has a time zone, and else on the gateway's."""
    zone = camera.settings.rules.zoning.timezone if camera else None
    return (
        f"{datetime.fromtimestamp(time).astimezone(ZoneInfo(zone) if zone else None):%H:%M:%S %Z, %d %b %Y}"
    )


def about_event(alert: Alert, event: StoredEvent, acknowledge_link: str, *, is_unseen: bool) -> Message:
    """Its start, or a reminder."""
    headline, data = event.kind.info.headline, alert.document["data"]
    if alert.notice.type is not NoticeType.EVENT_STARTED:
        headline = f"Unanswered {headline.lower()}"
    body = _lines(
        clock_time(event.started_at, alert.camera),
        data["reason"],
        "The camera can't see now. Nobody was seen to get up." if is_unseen else None,
        f"Acknowledged by {done.by}" if (done := event.acknowledged) else f"Acknowledge: {acknowledge_link}",
        data["links"]["page"],
    )
    title = f"{headline}{_ago(alert.now - event.started_at)}: {event.camera}"
    return Message(title, body, "failure" if event.kind.info.urgent else "warning")


def about_acknowledgement(alert: Alert, event: StoredEvent) -> Message:
    assert event.acknowledged
    title = f"{event.kind.info.headline} acknowledged by {event.acknowledged.by}: {event.camera}"
    body = _lines(clock_time(event.acknowledged.at, alert.camera), alert.document["data"]["links"]["page"])
    return Message(title, body, "success")


def about_cameras(alert: Alert, state: str, reasons: dict[str, str | None], list_link: str) -> Message:
    """`reasons` are by camera, and `state` is theirs in words."""
    ago, lines = _ago(alert.now - alert.stored_at), [clock_time(alert.stored_at, alert.camera)]
    if len(reasons) == 1:
        [(name, reason)] = reasons.items()
        title, body = (
            f"Camera {state}{ago}: {name}",
            _lines(*lines, reason, alert.document["data"]["links"]["page"]),
        )
    else:
        by_reason: dict[str | None, list[str]] = {}
        for name, reason in list(reasons.items())[:LISTED_CAMERAS]:
            by_reason.setdefault(reason, []).append(name)
        lines += [", ".join(names) + (f": {reason}" if reason else "") for reason, names in by_reason.items()]
        if len(reasons) > LISTED_CAMERAS:
            lines.append(f"And {len(reasons) - LISTED_CAMERAS} more.")
        title, body = f"{len(reasons)} cameras {state}{ago}", _lines(*lines, list_link)
    return Message(title, body, "success" if alert.notice.type is NoticeType.CAMERA_ONLINE else "warning")


def about_disk(alert: Alert) -> Message:
    body = _lines(clock_time(alert.stored_at, alert.camera), alert.notice.reason)
    if alert.notice.type is NoticeType.DISK_LOW:
        return Message("Disk space is low", body, "warning")
    return Message("Disk space is back", body, "success")


def _ago(age_s: float) -> str:
    if age_s <= JUST_NOW_S:
        return ""
    return f" {age_s / 60:.0f} min ago" if age_s < 2 * 3600 else f" {age_s / 3600:.0f} h ago"


def _lines(*lines: str | None) -> str:
    return "\n".join(filter(None, lines))
