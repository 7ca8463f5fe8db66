"""The record of each kind of job, and where its files are kept."""

from enum import StrEnum
from typing import Annotated, Any, Literal, TypedDict

from pydantic import BaseModel, Field, TypeAdapter

from bipoco.results.kinds import KINDS, Kind
from bipoco.rules import Rules
from bipoco.video.shape import recorder_aspect
from bipoco.zones.settings import Zoning
from bipoco_store.record import Record, new_id


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELED = "canceled"


class JobKind(StrEnum):
    SCORE = "score"
    LEARN = "learn"
    PREVIEW = "preview"
    CLIP = "clip"
    PART = "part"
    JOIN = "join"


class Lane(StrEnum):
    """Each has its own queue and processes, so that only jobs that need the networks wait for them."""

    SCORING = "scoring"
    PROTOTYPES = "prototypes"
    MEDIA = "media"


class Playback(StrEnum):
    READY = "ready"
    PREPARING = "preparing"
    FAILED = "failed"
    EXPIRED = "expired"
    PRIVATE = "private"
    NONE = "none"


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


class Parts(BaseModel):
    """How far a long recording has come."""

    total: int
    done: int = 0
    worked_s: float = 0
    running: list[str] = Field(default_factory=list)
    """The attempts under way, whose leases hold their progress."""


class Reading(TypedDict):
    """The video reader's options."""

    fps: float | None
    aspect: str | None
    rotate: int


class BaseJob(Record):
    format: int = 3
    """Format 1 had all kinds' fields in one record, under the same names. Format 2 had no zones."""

    id: str = Field(default_factory=new_id)
    owner: str
    name: str
    status: Status = Status.QUEUED
    error: str | None = None
    created_at: float = 0
    started_at: float | None = None
    finished_at: float | None = None

    attempts: int = 0
    attempt_id: str = ""
    """Names the latest attempt, the only one that may end the job. Outputs carry it, so that a stale worker
    can't overwrite them."""

    failures: int = 0
    """Attempts that crashed or hung, unlike those that were handed back."""

    progress: float = Field(default=0, exclude=True)

    @property
    def ended(self) -> bool:
        return self.status not in (Status.QUEUED, Status.RUNNING)


class UploadJob(BaseJob):
    """A job that brings its own files, and is listed."""

    idempotency: Idempotency | None = None
    input_names: list[str] = Field(default_factory=list)
    size_bytes: int = 0
    stretches: list[str] = Field(default_factory=list)
    """For the prototype method: the only seconds to use, as `Stretch.parse` reads them."""

    aspect: str | None = None
    rotate: int = 0
    playback: Playback = Playback.NONE
    playable: Playable | None = None

    @property
    def video_folder(self) -> str:
        """Everything that shows people, which can expire before the results do."""
        return f"{self.id}/video"

    def input_key(self, number: int = 0) -> str:
        return f"{self.video_folder}/upload-{number + 1}"


class LearnJob(UploadJob):
    kind: Literal[JobKind.LEARN] = JobKind.LEARN
    learn_options: LearnOptions = LearnOptions()

    @property
    def lane(self) -> Lane:
        return Lane.PROTOTYPES

    @property
    def output_key(self) -> str:
        """The prototype."""
        return f"{self.id}/result/learn-{self.attempt_id}"


class ScoreJob(UploadJob):
    kind: Literal[JobKind.SCORE] = JobKind.SCORE
    fps: float | None = None
    is_track_file: bool = False
    size: tuple[int, int] | None = None
    """Of the picture that a track file was made from."""

    profile: str | None = None
    profile_name: str | None = None
    prototype: str | None = None
    prototype_name: str | None = None
    time_scale: float = 1

    camera: str | None = None
    recorded_at: float | None = None
    ignore: list[list[tuple[float, float]]] = Field(default_factory=list)
    kinds: list[Kind] = Field(default_factory=lambda: list(KINDS))
    zoning: Zoning = Zoning()
    private: bool = False
    """No picture is served, and the upload goes when the job ends."""

    rescored_from: str | None = None

    first_job: str | None = None
    """The upload that began the chain of `rescored_from`."""

    video_since: float | None = None
    """When the first job on this video ended, so that scoring it again doesn't prolong its retention."""

    parts: Parts | None = None
    """While it has parts, the job runs through them, and no worker holds the job itself."""

    observations_key: str | None = None
    summary: dict[str, Any] | None = None
    frame_count: int | None = None
    """None for a result of format 1."""

    @property
    def upload_id(self) -> str:
        """The same for every scoring of one upload."""
        return self.first_job or self.rescored_from or self.id

    def make_private(self) -> None:
        self.private, self.playback, self.playable = True, Playback.PRIVATE, None

    @property
    def lane(self) -> Lane:
        return Lane.PROTOTYPES if self.prototype else Lane.SCORING

    @property
    def rules(self) -> Rules:
        return Rules(self.ignore, self.kinds, self.zoning, self.recorded_at)

    @property
    def has_video(self) -> bool:
        """Whether a picture may be shown."""
        return self.playback not in (Playback.NONE, Playback.EXPIRED, Playback.PRIVATE)

    @property
    def reading(self) -> Reading:
        """Gives the picture that the job's pixels refer to."""
        aspect = self.aspect
        if self.summary and self.summary["format"] == 1:  # Scored before recorders' shapes were assumed.
            width, height = self.summary["video"]["width"], self.summary["video"]["height"]
            aspect = f"{width}:{height}" if recorder_aspect(width, height) else None
        return Reading(fps=self.fps, aspect=aspect, rotate=self.rotate)

    @property
    def media_folder(self) -> str:
        """For what is drawn from the job."""
        return f"{self.id}/skeletons" if self.private else self.video_folder

    @property
    def model_key(self) -> str:
        """The job's own copy of its profile or prototype, kept until it ends."""
        return f"{self.id}/model"

    @property
    def parts_folder(self) -> str:
        return f"{self.id}/parts"

    @property
    def scores_key(self) -> str:
        return f"{self.id}/result/scores"

    @property
    def output_key(self) -> str:
        """The scored tracks."""
        return _tracks_key(self.id, self.attempt_id)


class ChildJob(BaseJob):
    parent: str
    """The scoring job that this one works for, and is deleted with."""


class PreviewJob(ChildJob):
    kind: Literal[JobKind.PREVIEW] = JobKind.PREVIEW

    @property
    def lane(self) -> Lane:
        return Lane.MEDIA

    @property
    def output_key(self) -> str:
        return f"{self.parent}/video/preview-{self.attempt_id}"


class ClipJob(ChildJob):
    kind: Literal[JobKind.CLIP] = JobKind.CLIP
    start_frame: int
    end_frame: int
    threshold: float
    folder: str | None = None

    @property
    def lane(self) -> Lane:
        return Lane.MEDIA

    @property
    def output_key(self) -> str:
        return f"{self.folder or f'{self.parent}/video'}/clip-{self.attempt_id}"


class PartJob(ChildJob):
    kind: Literal[JobKind.PART] = JobKind.PART
    number: int
    part: dict[str, Any]
    """Its range, as the library planned it."""

    @property
    def lane(self) -> Lane:
        return Lane.SCORING

    @property
    def output_key(self) -> str:
        return f"{self.parent}/parts/{self.number}-{self.attempt_id}"


class JoinJob(ChildJob):
    """Makes the parts' outputs into the parent's."""

    kind: Literal[JobKind.JOIN] = JobKind.JOIN

    @property
    def lane(self) -> Lane:
        return Lane.SCORING

    @property
    def output_key(self) -> str:
        return _tracks_key(self.parent, self.attempt_id)


Job = ScoreJob | LearnJob | PreviewJob | ClipJob | PartJob | JoinJob
ListedJob = ScoreJob | LearnJob

_ANY_JOB: TypeAdapter[Job] = TypeAdapter(Annotated[Job, Field(discriminator="kind")])


def load_job(stored: bytes | str) -> Job:
    return _ANY_JOB.validate_python(BaseJob.readable_fields(stored))


def observations_key(job: Job) -> str:
    """Where an attempt leaves what the tracker saw."""
    return f"{job.output_key}-observations"


def _tracks_key(job_id: str, attempt_id: str) -> str:
    return f"{job_id}/result/score-{attempt_id}"
