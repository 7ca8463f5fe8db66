"""Each owner's latest changes to events, for clients that follow the list."""

from dataclasses import dataclass
from enum import StrEnum
from typing import cast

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


@dataclass(frozen=True)
class Change:
    id: str
    type: ChangeType
    event_id: str


def note_change(transaction: Transaction, event: StoredEvent, change: ChangeType) -> None:
    """Holds only the id, so that nothing of a deleted event stays here."""
    transaction.write.xadd(keys.changes(event.owner), {"type": change, "event": event.id}, maxlen=KEPT)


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
    return [
        Change(entry_id.decode(), ChangeType(fields[b"type"].decode()), fields[b"event"].decode())
        for entry_id, fields in entries
    ]
