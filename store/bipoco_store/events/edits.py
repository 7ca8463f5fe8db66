"""Change events within a transaction, together with their indexes and the messages that tell of it."""

import math
from collections.abc import Collection, Iterable
from typing import cast

from redis.utils import str_if_bytes

from bipoco_store.events import keys
from bipoco_store.events.answers import last_seen_down, unanswered_lateness_s
from bipoco_store.events.changes import ChangeType, note_change
from bipoco_store.events.edges import edges
from bipoco_store.events.event import Announced, Clock, StoredEvent
from bipoco_store.events.lessons import Lesson
from bipoco_store.events.listing import indexes_of
from bipoco_store.events.outbox import Notice, NoticeType, announce
from bipoco_store.jobs.transaction import Transaction
from bipoco_store.keys import UNERASED
from bipoco_store.record import new_id
from bipoco_store.report.rows import report_row

_Index = dict[tuple[str, str], float]
"""The score of each member of a sorted set, by key and member."""


class Edits:
    """An event that exists must be read before it is put or dropped. Reads show the earlier edits."""

    def __init__(self, transaction: Transaction) -> None:
        self.transaction = transaction
        self._stored: dict[str, bytes | str | None] = {}

    def get(self, event_id: str) -> StoredEvent | None:
        return next(iter(self.get_many([event_id])), None)

    def get_many(self, event_ids: Collection[str]) -> list[StoredEvent]:
        if unread := {each: keys.event(each) for each in event_ids if each not in self._stored}:
            found = self.transaction.watch(*unread.values()).mget(unread.values())
            self._stored.update(zip(unread, found, strict=True))
        return [event for each in event_ids if (event := self._known(each))]

    def members(self, key: str, low: float | str = "-inf", high: float | str = "+inf") -> list[StoredEvent]:
        """The events in an index."""
        found = cast(list[bytes], self.transaction.watch(key).zrangebyscore(key, low, high))
        return self.get_many(dict.fromkeys(str_if_bytes(member).partition("/")[0] for member in found))

    def lessons(self, camera_id: str | None) -> list[Lesson]:
        if camera_id is None:
            return []
        key = keys.lessons(camera_id)
        return [Lesson.load(stored) for stored in self.transaction.watch(key).hvals(key)]

    def put(self, event: StoredEvent) -> None:
        before = self._known(event.id)
        if event == before:
            return
        self._announce(event)
        self._reindex(before, event)
        self._stored[event.id] = stored = event.model_dump_json()
        self.transaction.write.set(keys.event(event.id), stored)
        for change in _changes(before, event):
            note_change(self.transaction, event, change)

    def drop(self, event: StoredEvent) -> None:
        self._reindex(self._known(event.id), None)
        self._stored[event.id] = None
        self.transaction.write.delete(keys.event(event.id))
        self.transaction.write.sadd(UNERASED, new_id())
        note_change(self.transaction, event, ChangeType.DELETED)
        for folder in event.folders:
            self.transaction.abandon_files(folder)

    def notify(self, event: StoredEvent, news: NoticeType) -> None:
        notice = Notice(
            type=news,
            owner=event.owner,
            camera=event.camera,
            event=event.id,
            priority=0 if news is NoticeType.EVENT_ENDED else event.kind.info.priority,
            reminder=event.reminders,
            escalated=event.escalated,
        )
        announce(self.transaction, notice)

    def _known(self, event_id: str) -> StoredEvent | None:
        return StoredEvent.load(stored) if (stored := self._stored.get(event_id)) else None

    def _announce(self, event: StoredEvent) -> None:
        if event.camera is None:
            return
        if event.announced is Announced.NOTHING and not event.muted:
            event.announced, event.announced_at = Announced.START, self.transaction.now
            self.notify(event, NoticeType.EVENT_STARTED)
        if not event.open:
            if event.announced is Announced.START:
                self.notify(event, NoticeType.EVENT_ENDED)
            event.announced = Announced.ALL  # One that ended muted stays silent if it is unmuted later.

    def _reindex(self, before: StoredEvent | None, after: StoredEvent | None) -> None:
        old, new = (_index(event) if event else {} for event in (before, after))
        for key, member in old.keys() - new.keys():
            self.transaction.write.zrem(key, member)
        for (key, member), score in new.items() - old.items():
            self.transaction.write.zadd(key, {member: score})


def _index(event: StoredEvent) -> _Index:
    index: _Index = {(key, event.position): 0 for key in indexes_of(event)}
    index[keys.report_rows(event.owner), report_row(event)] = event.started_at
    if math.isfinite(late_s := unanswered_lateness_s(event)):
        index[keys.unanswered(event.owner), event.position] = late_s
    if down_at := last_seen_down(event):
        index[keys.STILL_DOWN, event.id] = down_at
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
    peak = event.strongest
    return (
        peak.event.peak_frame,
        peak.recording,
        len(event.parts),
        event.verdict,
        event.muted,
        event.acknowledged,
    )
