"""The record of one event, and where a live event's files are kept."""

from enum import StrEnum

from pydantic import BaseModel, Field

from bipoco.results.carryover import is_interrupted
from bipoco.results.events import Event
from bipoco.results.kinds import Kind
from bipoco_store.cameras.camera import camera_id, pictures_folder, skeletons_folder
from bipoco_store.record import Record, new_id

LEAD_IN_S = 5
LEAD_OUT_S = 2
LONGEST_CLIP_S = 30

Area = tuple[float, float, float, float]
"""x0, y0, x1, y1 in shares of the picture."""


class Verdict(StrEnum):
    REAL = "real"
    FALSE = "false"


class Clock(StrEnum):
    """Where an event's times come from. Of an upload without `recorded_at`, only its arrival is known."""

    LIVE = "live"
    RECORDED = "recorded"
    UPLOAD = "upload"


class Announced(StrEnum):
    NOTHING = "nothing"
    START = "start"
    ALL = "all"


class Muting(BaseModel):
    lesson: str
    reason: str


class Acknowledgement(BaseModel):
    by: str
    at: float


class UploadRef(BaseModel):
    job: str
    name: str
    duration_s: float


class Part(BaseModel):
    """What one upload, or a stream, shows of an event."""

    event: Event
    started_at: float
    peak_s: float
    size: tuple[int, int]
    recording: UploadRef | None = None

    trail: list[Area] = []
    """Where it went, for a kind that can be muted."""

    @property
    def ended_at(self) -> float:
        return self.started_at + self.event.end_s - self.event.start_s

    @property
    def area(self) -> Area | None:
        if self.event.box is None:
            return None
        (x0, y0, x1, y1), (width, height) = self.event.box, self.size
        return x0 / width, y0 / height, x1 / width, y1 / height


class KeptClip(BaseModel):
    """What was kept of a stream around an event, in the event's own seconds."""

    start_s: float
    end_s: float

    video_start_s: float | None = None
    """Where the video begins, at a key frame. None if there are only tracks."""

    aspect: str | None = None
    rotate: int = 0


class StoredEvent(Record):
    format: int = 2
    """Format 1 lacks fields, which take their defaults."""

    id: str = Field(default_factory=new_id)
    owner: str
    camera: str | None
    clock: Clock

    parts: list[Part]
    """In order. There are several where an event runs from one uploaded segment into the next."""

    open: bool = False
    interrupted: bool = False
    verdict: Verdict | None = None
    muted: Muting | None = None
    announced: Announced = Announced.NOTHING

    announced_at: float | None = None
    """When its start went to the outbox. Reminders and the time to acknowledge count from then."""

    reminders: int = 0
    escalated: bool = False
    acknowledged: Acknowledgement | None = None
    footage: KeptClip | None = None
    media_expired: bool = False

    @property
    def strongest(self) -> Part:
        return max(self.parts, key=lambda part: part.event.peak_score)

    @property
    def kind(self) -> Kind:
        return self.parts[0].event.kind

    @property
    def started_at(self) -> float:
        return self.parts[0].started_at

    @property
    def ended_at(self) -> float | None:
        return None if self.open else max(part.ended_at for part in self.parts)

    @property
    def is_cut_short(self) -> bool:
        """Its end was not seen: the stream or its worker was lost, or a camera's recording ran out."""
        last = self.parts[-1]
        if self.clock is Clock.RECORDED and last.recording:
            return is_interrupted(last.event, last.recording.duration_s)
        return self.interrupted

    @property
    def camera_id(self) -> str | None:
        return None if self.camera is None else camera_id(self.owner, self.camera)

    @property
    def position(self) -> str:
        """Text that sorts as the event does in the list; it is also the cursor."""
        return f"{time_position(self.started_at)}-{self.id}"

    @property
    def folders(self) -> list[str]:
        """An upload's event has none: it is drawn from its job's files."""
        return [self._folder(private) for private in (False, True)] if self.clock is Clock.LIVE else []

    @property
    def video_key(self) -> str:
        return f"{self._folder(private=False)}/video"

    @property
    def tracks_key(self) -> str:
        return f"{self._folder(private=True)}/tracks"

    def snapshot_key(self, private: bool) -> str:
        return f"{self._folder(private)}/snapshot"

    def _folder(self, private: bool) -> str:
        return f"{(skeletons_folder if private else pictures_folder)(self.camera_id or '')}/{self.id}"


def time_position(time: float) -> str:
    return f"{max(0, round(time * 1e6)):018d}"


def clip_span(event: Event) -> tuple[float, float]:
    start_s = event.start_s - LEAD_IN_S
    return start_s, min(event.end_s + LEAD_OUT_S, start_s + LONGEST_CLIP_S)
