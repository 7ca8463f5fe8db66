"""Give a camera's events ids that last, so that a fall stays one event across any number of seams."""

from dataclasses import dataclass
from uuid import uuid4

from bipoco.results.carryover import NOTHING_CARRIED, Carryover, is_interrupted
from bipoco.results.events import Event
from bipoco.results.kinds import Kind
from bipoco.scoring.falls import RETURN_S
from bipoco.scoring.scorer import Settled


@dataclass(frozen=True)
class EventUpdate:
    """`event` is in this footage's frames and seconds, and None for a carried fall that it doesn't show."""

    id: str
    event: Event | None
    ended: bool
    interrupted: bool = False


class Continuation:
    """For the footage between two seams. Give `carried` to the scorer too, and each piece to `follow`.

    `carryover` is always ready for the next footage, also if this breaks off.
    """

    def __init__(self, carried: Carryover = NOTHING_CARRIED) -> None:
        self.carryover = carried
        self._waiting = {fall.event_id: fall for fall in carried.falls if fall.event_id}
        self._open: dict[int, tuple[str, Event]] = {}
        self._seen_s = 0.0

    def follow(self, settled: Settled) -> list[EventUpdate]:
        if len(settled.frames) == 0:
            return []
        self._seen_s, updates = float(settled.frames.time_s[-1]), []
        for change in settled.changes:
            known, event = self._open.pop(change.number, None), change.event
            event_id = known[0] if known else self._carried_id(event, settled) or uuid4().hex
            if not change.ended:
                self._open[change.number] = event_id, event
            updates.append(EventUpdate(event_id, event, change.ended))
        if self._seen_s > RETURN_S:
            updates += [EventUpdate(lost, None, ended=True, interrupted=True) for lost in self._waiting]
            self._waiting = {}
        ids = {event.track_ids[0]: each for each, event in self._open.values() if event.kind == Kind.FALL}
        falls = [*self._waiting.values(), *settled.carryover.of_events(ids).falls]
        self.carryover = settled.carryover.model_copy(update={"falls": falls})
        return updates

    def finish(self) -> list[EventUpdate]:
        """The picture is lost. Falls stay open, and everything else ends."""
        staying = {fall.event_id for fall in self.carryover.falls}
        still_open, self._open = self._open.values(), {}
        return [
            EventUpdate(event_id, event, ended=True, interrupted=is_interrupted(event, self._seen_s))
            for event_id, event in still_open
            if event_id not in staying
        ]

    def _carried_id(self, event: Event, settled: Settled) -> str | None:
        event_id = settled.continued.get(event.track_ids[0]) if event.kind == Kind.FALL else None
        return event_id if event_id and self._waiting.pop(event_id, None) else None
