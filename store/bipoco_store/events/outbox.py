"""What alerts and webhooks are sent from. A notice is stored in one transaction with what it tells of."""

from collections.abc import Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Self

from bipoco_store.record import Record

if TYPE_CHECKING:
    from bipoco_store.jobs.transaction import Transaction

OUTBOX = "bipoco:announcements"
"""A stream, for all owners."""

KEPT_S = 3 * 24 * 3600


class NoticeType(StrEnum):
    EVENT_STARTED = "event.started"
    EVENT_ENDED = "event.ended"
    EVENT_ACKNOWLEDGED = "event.acknowledged"
    EVENT_REMINDER = "event.reminder"
    EVENT_ESCALATED = "event.escalated"
    CAMERA_OFFLINE = "camera.offline"
    CAMERA_ONLINE = "camera.online"
    DISK_LOW = "disk.low"
    DISK_OK = "disk.ok"
    JOB_ENDED = "job.ended"


class Notice(Record):
    format: int = 2
    type: NoticeType

    owner: str | None
    """None for what concerns every owner."""

    camera: str | None = None
    event: str | None = None
    job: str | None = None
    reason: str | None = None

    priority: int = 0
    """That of the event's kind. Higher ones are sent first."""

    reminder: int = 0
    """How many reminders had been due by then."""

    escalated: bool = False

    first: bool = False
    """The camera is online for the first time, and not back from an outage."""

    @classmethod
    def from_entry(cls, fields: Mapping[bytes, bytes]) -> Self:
        return cls.load(fields[b"notice"])


def announce(transaction: "Transaction", notice: Notice) -> None:
    oldest_ms = round((transaction.now - KEPT_S) * 1000)
    transaction.write.xadd(OUTBOX, {"notice": notice.model_dump_json()}, minid=oldest_ms)
