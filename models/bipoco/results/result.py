"""The result document."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from bipoco.errors import InputError
from bipoco.results.events import DEFAULT_THRESHOLD, Event, find_events
from bipoco.results.frames import FrameScores

RESULT_FORMAT = 2


@dataclass(frozen=True)
class VideoInfo:
    """Measured while decoding, not read from the header. The size is the one a player shows."""

    width: int
    height: int
    frames: int
    fps: float
    duration_s: float


@dataclass(frozen=True)
class ModelInfo:
    """`version` is the predictor's or prototype's. The rest are None where that part played no role."""

    name: str
    version: str
    device: str
    networks: str | None = None
    tracker: str | None = None
    scorer: str | None = None
    profile: str | None = None


@dataclass(frozen=True)
class Gap:
    """A stretch of the recording that could not be read."""

    start_s: float
    end_s: float


@dataclass(frozen=True)
class Result:
    """`recording_score` rates the recording as a whole; only the prototype method gives one."""

    video: VideoInfo
    model: ModelInfo
    frames: FrameScores
    threshold: float = DEFAULT_THRESHOLD
    warnings: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    recording_score: float | None = None

    @property
    def events(self) -> list[Event]:
        return find_events(self.frames, self.threshold)

    def summary(self) -> dict[str, Any]:
        """The document without its frames and events."""
        return {
            "format": RESULT_FORMAT,
            "video": asdict(self.video),
            "model": asdict(self.model),
            "threshold": self.threshold,
            "warnings": self.warnings,
            "gaps": [asdict(gap) for gap in self.gaps],
            "recording_score": self.recording_score,
        }

    def to_dict(self) -> dict[str, Any]:
        events = [asdict(event) for event in self.events]
        return {**self.summary(), "events": events, "frames": self.frames.to_dicts()}

    @classmethod
    def from_summary(cls, summary: dict[str, Any], frames: FrameScores) -> Self:
        if summary["format"] > RESULT_FORMAT:
            raise InputError(f"This result has format {summary['format']}; upgrade BiPOCO to open it.")
        return cls(
            video=VideoInfo(**summary["video"]),
            model=ModelInfo(**summary["model"]),
            frames=frames,
            threshold=summary["threshold"],
            warnings=summary["warnings"],
            gaps=[Gap(**gap) for gap in summary["gaps"]],
            recording_score=summary["recording_score"],
        )
