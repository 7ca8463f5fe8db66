"""Keep live cameras' events up to date."""

from collections.abc import Callable
from typing import TypeVar

from redis import Redis

from bipoco_store.cameras.camera import Camera
from bipoco_store.events import keys
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import StoredEvent
from bipoco_store.events.lessons import muting
from bipoco_store.jobs.transaction import transact

Outcome = TypeVar("Outcome")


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
            if event.open:
                event.parts, event.open, event.interrupted = seen.parts, seen.open, seen.interrupted
            event.footage = seen.footage
            edits.put(event)

        self._edit(change)

    def interrupt(self, camera: Camera) -> None:
        """End the events that a lost watcher left open, at the last moment that it saw."""

        def change(edits: Edits) -> None:
            for event in edits.members(keys.still_open(camera.owner)):
                if event.camera == camera.name:
                    event.open, event.interrupted = False, True
                    edits.put(event)

        self._edit(change)

    def on_acknowledged(self, edits: Edits, event: StoredEvent) -> None:
        """May change the event, which the caller then stores."""

    def _edit(self, change: Callable[[Edits], Outcome]) -> Outcome:
        return transact(self._redis, lambda transaction: change(Edits(transaction)))
