"""The result document."""

import base64
import html
from collections import Counter
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from bipoco.errors import BipocoError, InputError
from bipoco.results import columns
from bipoco.results.carryover import NOTHING_CARRIED, Carryover
from bipoco.results.events import DEFAULT_THRESHOLD, Event, find_events
from bipoco.results.frames import FrameScores
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import read_tracks
from bipoco.video_info import Gap, VideoInfo

__all__ = ["Gap", "ModelInfo", "Result", "VideoInfo"]

RESULT_FORMAT = 3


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


@dataclass(frozen=True, repr=False)
class Result:
    """`recording_score` rates the recording as a whole; only the prototype method gives one.

    `tracks_source` is the tracks, or the file that they went to so as not to fill the memory.
    `carryover` is what the camera's next recording goes on from.
    """

    video: VideoInfo
    model: ModelInfo
    frames: FrameScores
    threshold: float = DEFAULT_THRESHOLD
    warnings: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    recording_score: float | None = None
    tracks_source: ScoredTracks | Path | None = field(default=None, compare=False)
    carryover: Carryover = field(default=NOTHING_CARRIED, compare=False)

    def __repr__(self) -> str:
        counts = Counter(event.kind for event in self.events)
        found = ", ".join(f"{count} {kind}" for kind, count in counts.items()) or "no events"
        warned = f"; {len(self.warnings)} warning{'s' * (len(self.warnings) > 1)}" if self.warnings else ""
        return f"<Result of {self.video.duration_s:.1f} s, {len(self.frames)} frames: {found}{warned}>"

    def _repr_png_(self) -> bytes:
        from bipoco.results.timeline import timeline_png  # Only drawing needs OpenCV.

        return timeline_png(self)

    def _repr_html_(self) -> str:
        """What a notebook shows."""
        picture = f"data:image/png;base64,{base64.b64encode(self._repr_png_()).decode()}"
        warnings = "".join(f"<p>{html.escape(warning)}</p>" for warning in self.warnings)
        return f'<img src="{picture}" alt="{html.escape(repr(self))}" style="max-width: 100%">{warnings}'

    @property
    def events(self) -> list[Event]:
        return find_events(self.frames, self.threshold)

    @cached_property
    def tracks(self) -> ScoredTracks:
        """Each person's pose and scores in each frame."""
        if self.tracks_source is None:
            raise BipocoError("This result came without its tracks. From a service, use `Client.tracks`.")
        return read_tracks(self.tracks_source) if isinstance(self.tracks_source, Path) else self.tracks_source

    @property
    def scores_by_kind(self) -> columns.Columns:
        """Each frame's highest score of each kind; NaN where nobody was scored."""
        return columns.kind_columns(self.frames.by_kind)

    def frame_columns(self) -> columns.Columns:
        return columns.frame_columns(self.frames)

    def event_columns(self) -> columns.Columns:
        return columns.event_columns(self.events)

    def track_columns(self) -> columns.Columns:
        return columns.track_columns(self.tracks)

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
