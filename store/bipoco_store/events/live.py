"""Keep live cameras' events up to date. An open fall outlasts its stream, its worker and its settings."""

import math
from collections.abc import Callable, Collection
from typing import TypeVar

from redis import Redis

from bipoco.results.carryover import NOTHING_CARRIED, Carryover
from bipoco.results.lengthening import lengthened
from bipoco_store.cameras import keys as camera_keys
from bipoco_store.cameras.camera import Camera
from bipoco_store.cameras.status import CameraStatus, State
from bipoco_store.events import keys
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import StoredEvent
from bipoco_store.events.lessons import muting
from bipoco_store.jobs.transaction import transact
from bipoco_store.record import Record

Outcome = TypeVar("Outcome")


class StoredCarryover(Record):
    carryover: Carryover = NOTHING_CARRIED
    seen_at: float = 0


class LiveEvents:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis

    def save_live(self, seen: StoredEvent, *, is_new: bool) -> None:
        """Store what a watcher now knows of an event. Saving the same again changes nothing."""

        def change(edits: Edits) -> None:
            event = edits.get(seen.id)
            if event is None and not is_new:
                return  # Deleted.
            if event is None or (event.muted and event.open):
                muted = muting(seen.strongest, edits.lessons(seen.camera_id))
                event = (event or seen).model_copy(update={"muted": muted, "open": True})
            if event.open and seen.parts[0].ended_at >= event.parts[0].ended_at:
                event.parts, event.open, event.interrupted = seen.parts, seen.open, seen.interrupted
            event.footage = seen.footage
            edits.put(event)

        self._edit(change)

    def continue_fall(self, event_id: str, until: float | None, *, ended: bool, interrupted: bool) -> None:
        """For one from before a seam. `until` is when the person was last seen down, if they were."""

        def change(edits: Edits) -> None:
            if (event := edits.get(event_id)) is None or not event.open:
                return
            part = event.parts[0]
            if (more_s := (until or 0) - part.ended_at) > 0:
                part.event = lengthened(part.event, more_s)
            event.open, event.interrupted = not ended, interrupted
            edits.put(event)

        self._edit(change)

    def save_carryover(self, camera: Camera, carryover: Carryover, seen_at: float) -> None:
        def change(edits: Edits) -> None:
            if edits.transaction.watch(camera_keys.camera(camera.id)).exists(camera_keys.camera(camera.id)):
                stored = StoredCarryover(carryover=carryover, seen_at=seen_at)
                edits.transaction.write.set(camera_keys.carryover(camera.id), stored.model_dump_json())

        self._edit(change)

    def carryover(self, camera: Camera) -> StoredCarryover:
        """What its last watcher left, with only the falls that are still open."""
        found = self._redis.get(camera_keys.carryover(camera.id))
        stored = StoredCarryover.load(found) if found else StoredCarryover()
        open_key = keys.still_open(camera.owner)
        falls = [
            each for each in stored.carryover.falls if self._redis.zscore(open_key, each.event_id or "") == 0
        ]
        stored.carryover = stored.carryover.model_copy(update={"falls": falls})
        return stored

    def interrupt(self, camera: Camera, keep: Collection[str | None] = (), before: float = math.inf) -> None:
        """End its open events that were last seen `before`, but for those to `keep`."""

        def change(edits: Edits) -> None:
            for event in edits.members(keys.still_open(camera.owner)):
                if event.camera == camera.name and event.id not in keep and event.parts[0].ended_at < before:
                    event.open, event.interrupted = False, True
                    edits.put(event)

        self._edit(change)

    def interrupt_all_but_falls(self, camera: Camera) -> None:
        """For a camera that has lost its watcher."""
        self.interrupt(camera, keep=[fall.event_id for fall in self.carryover(camera).carryover.falls])

    def on_acknowledged(self, edits: Edits, event: StoredEvent) -> None:
        """Ends the event if its camera is away, since nothing else would. The caller then stores it."""
        key = camera_keys.status(event.camera_id or "")
        if event.open and (stored := self._redis.get(key)):
            status = CameraStatus.load(stored).as_of(edits.transaction.now)
            if status.state not in (State.ONLINE, State.SLOW):
                event.open, event.interrupted = False, True

    def _edit(self, change: Callable[[Edits], Outcome]) -> Outcome:
        return transact(self._redis, lambda transaction: change(Edits(transaction)))
