"""What the service answers, as types."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from bipoco.results.events import Event
from bipoco.results.frames import NOBODY, RANKS, FrameScores
from bipoco.results.result import Result


class Job(BaseModel):
    id: str
    name: str
    status: Literal["queued", "running", "succeeded", "failed", "canceled"]
    progress: float
    error: str | None
    result: dict[str, Any] | None


@dataclass(frozen=True)
class ServedResult(Result):
    """Pages of scores name only each frame's worst person, so the events are the service's own."""

    served_events: dict[float, list[Event]] = field(default_factory=dict)

    @property
    def events(self) -> list[Event]:
        return self.served_events.get(self.threshold) or super().events


def frame_scores(frames: list[dict[str, Any]]) -> FrameScores:
    scores = np.full((len(frames), RANKS), np.nan, np.float32)
    track_ids = np.full((len(frames), RANKS), NOBODY, np.int32)
    for row, frame in enumerate(frames):
        if frame["score"] is not None:
            scores[row, 0], track_ids[row, 0] = frame["score"], frame["track_id"]
    time_s, people = (np.array([frame[key] for frame in frames]) for key in ("time_s", "people"))
    return FrameScores(time_s, people, scores, track_ids)
