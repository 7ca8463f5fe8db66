"""Who did what, for each owner. It names jobs and events by id, so nothing deleted stays here."""

from enum import StrEnum
from typing import NamedTuple, cast

from redis import Redis

from bipoco_store import keys
from bipoco_store.record import Record

KEPT = 100_000

ONE_VIEW_S = 300
"""A player fetches one clip in many requests."""


class Action(StrEnum):
    EVENT_ACKNOWLEDGED = "event.acknowledged"
    EVENT_JUDGED = "event.judged"
    EVENT_DELETED = "event.deleted"
    CLIP_VIEWED = "clip.viewed"
    VIDEO_VIEWED = "video.viewed"
    CAMERA_ADDED = "camera.added"
    CAMERA_CHANGED = "camera.changed"
    CAMERA_DELETED = "camera.deleted"
    LESSON_DELETED = "lesson.deleted"
    JOB_DELETED = "job.deleted"
    PROFILE_CREATED = "profile.created"
    PROFILE_DELETED = "profile.deleted"
    PROTOTYPE_DELETED = "prototype.deleted"


class AuditEntry(Record):
    by: str
    action: Action
    camera: str | None = None
    event: str | None = None
    job: str | None = None
    detail: str | None = None


class Logged(NamedTuple):
    cursor: str
    at: float
    entry: AuditEntry


def record(write: Redis, owner: str, entry: AuditEntry) -> None:
    write.xadd(keys.audit(owner), {"entry": entry.model_dump_json()}, maxlen=KEPT)


def record_view(redis: Redis, owner: str, entry: AuditEntry) -> None:
    if redis.set(keys.recent_view(owner, entry.by, entry.event or entry.job), 1, nx=True, ex=ONE_VIEW_S):
        record(redis, owner, entry)


def newest(redis: Redis, owner: str, limit: int, cursor: str | None) -> list[Logged]:
    found = redis.xrevrange(keys.audit(owner), f"({cursor}" if cursor else "+", count=limit)
    return [
        Logged(entry_id.decode(), int(entry_id.partition(b"-")[0]) / 1000, AuditEntry.load(fields[b"entry"]))
        for entry_id, fields in cast(list[tuple[bytes, dict[bytes, bytes]]], found)
    ]
