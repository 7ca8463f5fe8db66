"""The state that crosses a seam: from a recorder's file to the next, or over a stream's reconnect."""

from collections.abc import Mapping
from typing import Self

from pydantic import BaseModel, ConfigDict

from bipoco.results.events import Event
from bipoco.results.reasons import Reason

_LAST_MOMENT_S = 1.0


class OpenFall(BaseModel):
    """Someone who is still down. Places and lengths are in shares of the picture, whose size may change."""

    model_config = ConfigDict(frozen=True)

    track_id: int
    """In the footage that last showed them."""

    event_id: str | None = None
    log_odds: float
    reason: Reason = Reason.UNKNOWN
    box: tuple[float, float, float, float]
    standing_top: float
    standing_height: float
    lowest_top: float


class Carryover(BaseModel):
    """It holds no picture. New fields need a default, so that stored ones still open."""

    model_config = ConfigDict(frozen=True)

    format: int = 1
    falls: list[OpenFall] = []

    def of_events(self, event_ids: Mapping[int, str]) -> Self:
        """Only the falls that are events, each with the event id that is given for its track."""
        falls = [
            fall.model_copy(update={"event_id": event_ids[fall.track_id]})
            for fall in self.falls
            if fall.track_id in event_ids
        ]
        return self.model_copy(update={"falls": falls})


NOTHING_CARRIED = Carryover()


def is_interrupted(event: Event, footage_end_s: float) -> bool:
    """Whether the event was still going on when the footage ended, so that nobody saw its end."""
    return footage_end_s - event.end_s <= _LAST_MOMENT_S
