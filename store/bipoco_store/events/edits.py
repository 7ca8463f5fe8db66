"""Change events within a transaction, together with their indexes and the messages that tell of it."""

from collections.abc import Iterable
from typing import cast

from redis.utils import str_if_bytes

from bipoco_store.events import keys
from bipoco_store.events.changes import ChangeType, note_change
from bipoco_store.events.edges import edges
from bipoco_store.events.event import Announced, Clock, StoredEvent
from bipoco_store.events.lessons import Lesson
from bipoco_store.events.listing import indexes_of
from bipoco_store.events.outbox import Notice, NoticeType, announce
from bipoco_store.jobs.transaction import Transaction
from bipoco_store.keys import UNERASED
from bipoco_store.record import new_id

_Index = dict[tuple[str, str], float]
"""The score of each member of a sorted set, by key and member."""


class Edits:
    """An event that exists must be read before it is put or dropped."""

    def __init__(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self._before: dict[str, StoredEvent] = {}

    def get(self, event_id: str) -> StoredEvent | None:
        key = keys.event(event_id)
        if (stored := self.transaction.watch(key).get(key)) is None:
            return None
        self._before[event_id] = StoredEvent.load(stored)
        return StoredEvent.load(stored)

    def members(self, key: str, low: float | str = "-inf", high: float | str = "+inf") -> list[StoredEvent]:
        """The events in an index."""
        found = cast(list[bytes], self.transaction.watch(key).zrangebyscore(key, low, high))
        event_ids = dict.fromkeys(str_if_bytes(member).partition("/")[0] for member in found)
        return [event for event_id in event_ids if (event := self.get(event_id))]

    def lessons(self, camera_id: str | None) -> list[Lesson]:
        if camera_id is None:
            return []
        key = keys.lessons(camera_id)
        return [Lesson.load(stored) for stored in self.transaction.watch(key).hvals(key)]

    def put(self, event: StoredEvent) -> None:
        before = self._before.get(event.id)
        if event == before:
            return
        self._announce(event)
        self._reindex(before, event)
        self.transaction.write.set(keys.event(event.id), event.model_dump_json())
        for change in _changes(before, event):
            note_change(self.transaction, event, change)

    def drop(self, event: StoredEvent) -> None:
        self._reindex(self._before[event.id], None)
        self.transaction.write.delete(keys.event(event.id))
        self.transaction.write.sadd(UNERASED, new_id())
        note_change(self.transaction, event, ChangeType.DELETED)
        for folder in event.folders:
            self.transaction.abandon_files(folder)

    def _announce(self, event: StoredEvent) -> None:
        if event.camera is None:
            return
        due = []
        if event.announced is Announced.NOTHING and not event.muted:
            event.announced, event.announced_at = Announced.START, self.transaction.now
            due.append(NoticeType.EVENT_STARTED)
        if not event.open:
            if event.announced is Announced.START:
                due.append(NoticeType.EVENT_ENDED)
            event.announced = Announced.ALL  # One that ended muted stays silent if it is unmuted later.
        for notice in due:
            announce(
                self.transaction, Notice(type=notice, owner=event.owner, camera=event.camera, event=event.id)
            )

    def _reindex(self, before: StoredEvent | None, after: StoredEvent | None) -> None:
        old, new = (_index(event) if event else {} for event in (before, after))
        for key, member in old.keys() - new.keys():
            self.transaction.write.zrem(key, member)
        for (key, member), score in new.items() - old.items():
            self.transaction.write.zadd(key, {member: score})


def _index(event: StoredEvent) -> _Index:
    index: _Index = {(key, event.position): 0 for key in indexes_of(event)}
    if event.muted:
        index[keys.muted_by(event.muted.lesson), event.id] = 0
    if event.ended_at is None:
        index[keys.still_open(event.owner), event.id] = 0
    elif event.clock is Clock.LIVE:
        index[keys.LIVE, event.id] = event.ended_at
        if not event.media_expired:
            index[keys.WITH_MEDIA, event.id] = event.ended_at
    for part in event.parts:
        if part.recording:
            index[keys.of_job(part.recording.job), event.id] = 0
    if event.clock is Clock.RECORDED and event.camera_id:
        for side, part in (("start", event.parts[0]), ("end", event.parts[-1])):
            if (time := edges(part).get(side)) is not None:
                index[keys.at_edges(event.camera_id), f"{event.id}/{side}"] = time
    return index


def _changes(before: StoredEvent | None, after: StoredEvent) -> Iterable[ChangeType]:
    if before is None:
        return [ChangeType.STARTED] if after.open else [ChangeType.STARTED, ChangeType.ENDED]
    if before.open and not after.open:
        return [ChangeType.ENDED]
    return [ChangeType.UPDATED] if _gist(before) != _gist(after) else []


def _gist(event: StoredEvent) -> object:
    """Leaves out that an open event lasts a second longer every second."""
    return event.strongest.event.peak_frame, len(event.parts), event.verdict, event.muted, event.acknowledged
