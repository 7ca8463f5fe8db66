"""The state that crosses a seam: from a recorder's file to the next, or over a stream's reconnect."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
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


Point = tuple[float, float]


@dataclass
class Visitor:
    """Someone whom the zones follow. Lengths are in heights of the picture, and times are the footage's.

    rest: when and where they last stood still
    stays: for each zone, when their stay began and when they were last in it
    beds: for each bed that they occupy, since when
    exits: for each bed, when they last left it
    down_s: when they went down, and since when that has been outside any bed
    """

    first_s: float
    seen_s: float
    place: Point
    height: float
    velocity: Point = (0, 0)
    rest: tuple[float, Point] | None = None
    stays: dict[str, tuple[float, float]] = field(default_factory=dict)
    beds: dict[str, float] = field(default_factory=dict)
    exits: dict[str, float] = field(default_factory=dict)
    down_s: tuple[float, float] | None = None

    def shifted(self, by_s: float) -> Self:
        return replace(
            self,
            first_s=self.first_s + by_s,
            seen_s=self.seen_s + by_s,
            rest=self.rest and (self.rest[0] + by_s, self.rest[1]),
            stays={zone: (since + by_s, last + by_s) for zone, (since, last) in self.stays.items()},
            beds={bed: since + by_s for bed, since in self.beds.items()},
            exits={bed: at + by_s for bed, at in self.exits.items()},
            down_s=self.down_s and (self.down_s[0] + by_s, self.down_s[1] + by_s),
        )


class Carryover(BaseModel):
    """It holds no picture. New fields need a default, so that stored ones still open."""

    model_config = ConfigDict(frozen=True)

    format: int = 1
    falls: list[OpenFall] = []
    visitors: list[Visitor] = []
    """Only for a camera with zones. Their times count from the seam."""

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
