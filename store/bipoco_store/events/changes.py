"""Each owner's latest changes to events, for clients that follow the list."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, cast

from redis import Redis

from bipoco_store.events import keys
from bipoco_store.events.event import StoredEvent
from bipoco_store.jobs.transaction import Transaction

KEPT = 10_000
BEGINNING = "0-0"

_Entries = list[tuple[bytes, dict[bytes, bytes]]]


class ChangeType(StrEnum):
    STARTED = "event.started"
    UPDATED = "event.updated"
    ENDED = "event.ended"
    DELETED = "event.deleted"
    PICTURES_ERASED = "pictures.erased"


@dataclass(frozen=True)
class Change:
    id: str
    type: ChangeType
    event: str | None = None
    job: str | None = None
    camera: str | None = None


def note_change(transaction: Transaction, event: StoredEvent, change: ChangeType) -> None:
    """Holds only the id, so that nothing of a deleted event stays here."""
    transaction.write.xadd(keys.changes(event.owner), {"type": change, "event": event.id}, maxlen=KEPT)


def note_erased_pictures(write: Redis, owner: str, of: Literal["camera", "job", "event"], name: str) -> None:
    write.xadd(keys.changes(owner), {"type": ChangeType.PICTURES_ERASED, of: name}, maxlen=KEPT)


def latest_change(redis: Redis, owner: str) -> str:
    entries = cast(_Entries, redis.xrevrange(keys.changes(owner), count=1))
    return entries[0][0].decode() if entries else BEGINNING


def changes_after(redis: Redis, owner: str, change_id: str, limit: int = 200) -> list[Change] | None:
    """None if that change is no longer kept, so that others may be missing too."""
    key = keys.changes(owner)
    entries = cast(_Entries, redis.xrange(key, change_id, count=limit))
    if change_id == BEGINNING:
        if redis.xlen(key) >= KEPT:
            return None
    elif not entries or entries.pop(0)[0].decode() != change_id:
        return None
    return [_change(entry_id.decode(), fields) for entry_id, fields in entries]


def _change(entry_id: str, stored: dict[bytes, bytes]) -> Change:
    fields = {name.decode(): value.decode() for name, value in stored.items()}
    return Change(entry_id, ChangeType(fields.pop("type")), **fields)
