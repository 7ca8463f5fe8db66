"""The record of one job, and where its files are kept."""

from enum import StrEnum
from typing import Any

from pydantic import BaseModel, Field

from bipoco_store.record import Record, new_id


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"


class Kind(StrEnum):
    SCORE = "score"
    LEARN = "learn"
    PREVIEW = "preview"
    CLIP = "clip"


class Lane(StrEnum):
    """Each has its own queue and its own process, so that encoding video never holds up scores."""

    SCORING = "scoring"
    MEDIA = "media"


class Playback(StrEnum):
    READY = "ready"
    PREPARING = "preparing"
    FAILED = "failed"
    EXPIRED = "expired"
    NONE = "none"


class Order(StrEnum):
    CREATED = "created"
    PEAK_SCORE = "peak_score"


class Playable(BaseModel):
    key: str
    media_type: str


class Idempotency(BaseModel):
    key_digest: str
    request_digest: str


class LearnOptions(BaseModel):
    """Arguments of `learn_prototype`; None leaves its default."""

    prototype_span_s: tuple[float, float] | None = None
    region: list[float] | None = None
    tolerance: float | None = None
    max_dropout_s: float | None = None


class Job(Record):
    id: str = Field(default_factory=new_id)
    kind: Kind
    owner: str
    name: str
    status: Status = Status.QUEUED
    error: str | None = None
    created_at: float = 0
    started_at: float | None = None
    finished_at: float | None = None

    attempts: int = 0
    attempt_id: str = ""
    """Names the latest attempt, the only one that may end the job."""

    failures: int = 0
    """Attempts that crashed or hung, unlike those that were handed back."""

    progress: float = Field(default=0, exclude=True)
    idempotency: Idempotency | None = None

    input_names: list[str] = Field(default_factory=list)
    size_bytes: int = 0
    fps: float | None = None
    profile: str | None = None
    prototype: str | None = None
    time_scale: float = 1
    learn_options: LearnOptions = LearnOptions()

    parent: str | None = None
    """The scoring job that a preview or a clip shows."""

    start_frame: int = 0
    end_frame: int | None = None
    threshold: float | None = None

    playback: Playback = Playback.NONE
    playable: Playable | None = None
    summary: dict[str, Any] | None = None

    @property
    def ended(self) -> bool:
        return self.status not in (Status.QUEUED, Status.RUNNING)

    @property
    def lane(self) -> Lane:
        return Lane.MEDIA if self.parent else Lane.SCORING

    @property
    def video_folder(self) -> str:
        """Everything that shows people, which can expire before the results do."""
        return f"{self.parent or self.id}/video"

    def input_key(self, number: int = 0) -> str:
        return f"{self.video_folder}/upload-{number + 1}"

    @property
    def output_key(self) -> str:
        """Tracks, a prototype or an MP4. Named for the attempt, so a stale worker can't overwrite it."""
        folder = self.video_folder if self.parent else f"{self.id}/result"
        return f"{folder}/{self.kind}-{self.attempt_id}"

    def position(self, order: Order) -> str:
        """Text that sorts as the job does in a listing; it is also the cursor."""
        by_time = f"{round(self.created_at * 1e6):017d}-{self.id}"
        if order is Order.CREATED:
            return by_time
        peak = self.summary["peak_score"] if self.summary else None
        return f"{0 if peak is None else 1 + round(peak * 1e9):010d}-{by_time}"
