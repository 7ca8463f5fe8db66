"""The JSON that the API answers with."""

import time
from datetime import datetime
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from bipoco.results.events import Event
from bipoco.results.kinds import Kind
from bipoco.results.result import Gap, ModelInfo, VideoInfo
from bipoco.zones.settings import Zone
from bipoco_service.base_path import link
from bipoco_store.jobs.job import Job, JobKind, Playback, Status

_LINKS = {
    JobKind.SCORE: ("progress", "scores", "events", "tracks", "result", "video", "thumbnail"),
    JobKind.CLIP: ("progress", "video"),
}

_MIN_PROGRESS_FOR_ETA = 0.02


class ResultHead(BaseModel):
    format: int
    video: VideoInfo
    model: ModelInfo
    threshold: float
    warnings: list[str]
    gaps: list[Gap] = Field(description="Stretches of the recording that could not be read.")
    recording_score: float | None = Field(description="For the whole recording; prototypes only.")


class ResultSummary(ResultHead):
    peak_score: float | None
    peak_frame: int | None
    event_count: int


class PartsView(BaseModel):
    total: int
    done: int


class JobView(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    id: str
    kind: Literal[JobKind.SCORE, JobKind.LEARN, JobKind.CLIP]
    name: str
    status: Status
    progress: float = Field(description="From 0 to 1.")
    eta_s: float | None = Field(description="Seconds left, at the pace so far.")
    error: str | None
    attempts: int
    size_bytes: int = 0
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    parts: PartsView | None = Field(None, description="Of a long recording.")
    camera: str | None = None
    recorded_at: datetime | None = None
    aspect: str | None = None
    rotate: int = 0
    profile: str | None = None
    profile_name: str | None = None
    prototype: str | None = None
    prototype_name: str | None = None
    zones: list[Zone] = Field([], description="Its camera's, when it was queued.")
    rescored_from: str | None = Field(None, description="The job that this one scored again.")
    fps: float | None = Field(None, description="The frame rate that the upload asked for.")
    playback: Playback = Field(Playback.NONE, description="Whether `links.video` can be played.")
    result: ResultSummary | None
    links: dict[str, str]

    @classmethod
    def of(cls, job: Job) -> Self:
        address = link(f"/v1/jobs/{job.id}")
        links = {"self": address} | {name: f"{address}/{name}" for name in _LINKS.get(job.kind, ["progress"])}
        eta_s = None
        if job.status is Status.RUNNING and job.started_at and job.progress >= _MIN_PROGRESS_FOR_ETA:
            eta_s = round(max(0, time.time() - job.started_at) * (1 - job.progress) / job.progress, 1)
        progress = 1 if job.status is Status.SUCCEEDED else job.progress
        fields = job.model_dump()
        derived = {"progress": progress, "eta_s": eta_s, "result": fields.get("summary"), "links": links}
        return cls.model_validate(fields | fields.get("zoning", {}) | derived)


class JobPage(BaseModel):
    jobs: list[JobView]
    next: str | None = Field(description="The `cursor` of the following page.")
    total: int = Field(description="How many jobs match, on all pages.")


class FrameScore(BaseModel):
    index: int
    time_s: float
    score: float | None = Field(description="From 0 to 1; null where nobody could be scored.")
    people: int
    track_id: int | None
    kind: Kind | None = Field(description="What the score is for.")
    prediction_error: float | None = Field(
        description="For the worst-predicted person, in standard deviations; null if there is none."
    )


class ScorePage(BaseModel):
    frames: list[FrameScore]
    next: int | None = Field(description="The `start` of the following page.")


class EventList(BaseModel):
    threshold: float
    events: list[Event]


class ResultDocument(ResultHead):
    events: list[Event]
    frames: list[FrameScore]


class TrackRow(BaseModel):
    frame: int
    time_s: float
    track_id: int
    score: float | None
    kind: Kind | None = Field(description="What the score is for.")
    box: tuple[float, float, float, float] | None = Field(description="x0, y0, x1, y1 in pixels.")
    height_px: float | None
    observed: list[tuple[float, float] | None] = Field(description="Pixels, for each joint.")
    confidence: list[float] = Field(description="0 marks a joint that was not seen.")
    predicted: list[tuple[float, float] | None] | None
    joint_error: list[float | None] | None = Field(description="From the prediction, in body heights.")


class TrackPage(BaseModel):
    joints: list[str]
    limbs: list[tuple[int, int]]
    tracks: list[TrackRow]
    next: int | None = Field(description="The `start` that continues a long answer.")


class PrototypeView(BaseModel):
    id: str
    name: str
    created_at: datetime


class ProfileView(PrototypeView):
    jobs: list[str]
    summary: dict[str, Any]
