"""The JSON of events."""

from dataclasses import asdict
from datetime import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from bipoco.results.kinds import Kind
from bipoco.results.reasons import Reason
from bipoco_service.alerts.settings import AlertSettings
from bipoco_service.base_path import link
from bipoco_store.events.answers import unanswered_lateness_s
from bipoco_store.events.event import Clock, Muting, StoredEvent, Verdict


class AcknowledgementView(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    by: str
    at: datetime


class EventView(BaseModel):
    """Frames and seconds count from the start of `job`, or of the stream's current run."""

    id: str
    camera: str | None
    kind: Kind
    started_at: datetime
    ended_at: datetime | None = Field(description="Null while it lasts.")
    clock: Clock = Field(description="With `upload`, only the time of the upload is known.")
    interrupted: bool = Field(description="Its end was not seen, as when the stream was lost.")
    box: list[int] | None = Field(
        description="x0, y0, x1, y1 at the peak, in a picture of `width` by `height`."
    )
    width: int
    height: int
    start_frame: int
    end_frame: int
    start_s: float
    end_s: float
    peak_frame: int
    peak_score: float
    track_ids: list[int]
    job: str | None = Field(description="The upload that holds the peak.")
    job_name: str | None
    verdict: Verdict | None
    muted: Muting | None
    witnessed: bool | None = Field(description="For a fall, whether the fall itself was seen.")
    reason: str | None = Field(description="What decided it, in one sentence.")
    reason_code: Reason
    zone: str | None
    acknowledged: AcknowledgementView | None
    unanswered: bool = Field(
        description="A fall that was alerted, and neither acknowledged nor called false."
    )
    links: dict[str, str]

    @classmethod
    def of(cls, event: StoredEvent, settings: AlertSettings) -> Self:
        part, address = event.strongest, link(f"/v1/events/{event.id}")
        links = {"self": address} | {name: f"{address}/{name}" for name in ("snapshot", "clip")}
        if part.recording:
            links["job"] = link(f"/v1/jobs/{part.recording.job}")
        # A later part of a fall shows only someone on the floor.
        first = (event.parts[0] if event.kind is Kind.FALL else part).event
        derived = {
            "started_at": event.started_at,
            "ended_at": event.ended_at,
            "interrupted": event.is_cut_short,
            "width": part.size[0],
            "height": part.size[1],
            "job": part.recording and part.recording.job,
            "job_name": part.recording and part.recording.name,
            "reason_code": first.reason_code,
            "witnessed": first.witnessed,
            "reason": first.reason_after(max(each.ended_at for each in event.parts) - event.started_at),
            "unanswered": unanswered_lateness_s(event) <= settings.alert_max_age_s,
            "links": links,
        }
        return cls.model_validate(vars(event) | asdict(part.event) | derived)


class EventPage(BaseModel):
    events: list[EventView]
    next: str | None = Field(description="The `cursor` of the following page.")


class VerdictRequest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    verdict: Verdict | None
