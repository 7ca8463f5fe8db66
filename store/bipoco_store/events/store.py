"""Read, judge, acknowledge and delete events."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import cast

from bipoco_store.audit import Action, AuditEntry, record
from bipoco_store.connection import due, redis_time
from bipoco_store.events import keys
from bipoco_store.events.answers import ReminderTimes, needs_reminding
from bipoco_store.events.changes import note_erased_pictures
from bipoco_store.events.edits import Edits
from bipoco_store.events.erasing import Erasure
from bipoco_store.events.event import Acknowledgement, StoredEvent, Verdict
from bipoco_store.events.listing import Filter, id_at, newest_positions
from bipoco_store.events.outbox import NoticeType
from bipoco_store.events.teaching import Teaching

_WALK_PAGE = 500


class EventStore(Teaching):
    def get(self, event_id: str) -> StoredEvent | None:
        return next(iter(self.get_many([event_id])), None)

    def get_many(self, event_ids: Iterable[str]) -> list[StoredEvent]:
        if not (names := [keys.event(event_id) for event_id in event_ids]):
            return []
        with self._redis.pipeline(transaction=False) as pipeline:
            pipeline.mget(names)
            pipeline.hvals(keys.ERASING)
            records, erasures = pipeline.execute()
        events = [StoredEvent.load(stored) for stored in records if stored]
        for erasure in map(Erasure.load, erasures):
            events = [event for event in events if not erasure.covers(event)]
        return events

    def open_events(self, owner: str) -> list[StoredEvent]:
        event_ids = cast(list[bytes], self._redis.zrange(keys.still_open(owner), 0, -1))
        return [event for event in self.get_many(each.decode() for each in event_ids) if event.open]

    def page(
        self, owner: str, wanted: Filter, limit: int, cursor: str | None = None
    ) -> tuple[list[StoredEvent], str | None]:
        """The newest events after `cursor`, and the cursor of the page that follows."""
        if wanted.only_open or wanted.unanswered_within_s is not None:
            admitted = (
                event.position for event in self._few(owner, wanted, cursor) if wanted.admits(event, cursor)
            )
            positions = list(islice(admitted, limit + 1))
        else:
            positions = newest_positions(self._redis, owner, wanted, limit + 1, cursor)
        events = self.get_many(map(id_at, positions[:limit]))
        return events, positions[limit - 1] if len(positions) > limit else None

    def walk(self, owner: str, wanted: Filter) -> Iterator[StoredEvent]:
        cursor = None
        while True:
            events, cursor = self.page(owner, wanted, _WALK_PAGE, cursor)
            yield from events
            if cursor is None:
                return

    def of_job(self, job_id: str) -> list[StoredEvent]:
        event_ids = cast(list[bytes], self._redis.zrange(keys.of_job(job_id), 0, -1))
        return self.get_many(each.decode() for each in event_ids)

    def ended_before(self, age_s: float, *, with_media: bool = False) -> list[str]:
        """The ids of some of the oldest live events."""
        return due(self._redis, keys.WITH_MEDIA if with_media else keys.LIVE, age_s)

    def judge(self, event_id: str, verdict: Verdict | None) -> StoredEvent | None:
        def change(edits: Edits) -> StoredEvent | None:
            event = edits.get(event_id)
            if event is None or event.verdict is verdict:
                return event
            self.on_judged(edits, event, verdict)
            event.verdict = verdict
            edits.put(event)
            return event

        return self._edit(change)

    def acknowledge(self, event_id: str, by: str) -> StoredEvent | None:
        """The first one counts."""

        def change(edits: Edits) -> StoredEvent | None:
            if (event := edits.get(event_id)) is None:
                return None
            if not event.acknowledged:
                event.acknowledged = Acknowledgement(by=by, at=edits.transaction.now)
                if event.announced_at is not None:
                    edits.notify(event, NoticeType.EVENT_ACKNOWLEDGED)
                entry = AuditEntry(
                    by=by, action=Action.EVENT_ACKNOWLEDGED, camera=event.camera, event=event.id
                )
                record(edits.transaction.write, event.owner, entry)
            self.on_acknowledged(edits, event)
            edits.put(event)
            return event

        return self._edit(change)

    def remind(self, times: ReminderTimes) -> None:
        """Announce the reminders and escalations that are due. Each is counted in the same transaction."""

        def change(event_id: str, edits: Edits) -> None:
            if event := edits.get(event_id):
                for news in _advance(event, edits.transaction.now, times):
                    edits.notify(event, news)
                edits.put(event)

        now = redis_time(self._redis)
        still_down = self._redis.zrangebyscore(keys.STILL_DOWN, now - times.max_age_s, "+inf")
        for event in self.get_many(each.decode() for each in cast(list[bytes], still_down)):
            if list(_advance(event, now, times)):
                self._edit(partial(change, event.id))

    def delete(self, event_id: str) -> list[str]:
        """Returns what is left to remove from the file store."""

        def change(edits: Edits) -> list[str]:
            if (event := edits.get(event_id)) is None:
                return []
            edits.drop(event)
            return event.folders

        return self._edit(change)

    def expire_media(self, event_id: str) -> list[str]:
        """Drop its snapshot and clip only. Returns what is left to remove from the file store."""

        def change(edits: Edits) -> list[str]:
            if (event := edits.get(event_id)) is None:
                return []
            event.media_expired = True
            note_erased_pictures(edits.transaction.write, event.owner, "event", event.id)
            edits.put(event)
            for folder in event.folders:
                edits.transaction.abandon_files(folder)
            return event.folders

        return self._edit(change)

    def _few(self, owner: str, wanted: Filter, cursor: str | None) -> Iterator[StoredEvent]:
        """The open events, or else the unanswered ones, newest first."""
        if wanted.only_open or wanted.unanswered_within_s is None:
            yield from sorted(self.open_events(owner), key=lambda event: event.position, reverse=True)
            return
        found = self._redis.zrangebyscore(keys.unanswered(owner), 0, wanted.unanswered_within_s)
        low, high = wanted.bounds(cursor)
        positions = sorted((each.decode() for each in cast(list[bytes], found)), reverse=True)
        ids = (id_at(position) for position in positions if low <= position < high)
        while batch := list(islice(ids, _WALK_PAGE)):
            yield from self.get_many(batch)


def _advance(event: StoredEvent, now: float, times: ReminderTimes) -> Iterator[NoticeType]:
    """Counts on the event what it yields. Several reminders that were missed are one."""
    if event.announced_at is None or not needs_reminding(event, now, times):
        return
    waited_s = now - event.announced_at
    if (reminders := times.reminders_after(waited_s)) > event.reminders:
        event.reminders = reminders
        yield NoticeType.EVENT_REMINDER
    if waited_s >= times.escalate_s and not event.escalated:
        event.escalated = True
        yield NoticeType.EVENT_ESCALATED
