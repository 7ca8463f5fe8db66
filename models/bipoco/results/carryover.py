"""The state that crosses a seam: from a recorder's file to the next, or over a stream's reconnect."""

from pydantic import BaseModel, ConfigDict

from bipoco.results.reasons import Reason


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


NOTHING_CARRIED = Carryover()
