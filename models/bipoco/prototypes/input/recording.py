"""One recording, from whichever kind of file."""

import dataclasses
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.prototypes.input.depth import DepthFrames, Intrinsics
from bipoco.prototypes.input.field import Field, read_field
from bipoco.prototypes.input.footage import track_video
from bipoco.prototypes.input.tables import is_trajectory_file, read_table
from bipoco.prototypes.input.trajectories import Trajectories
from bipoco.results.result import Gap, VideoInfo
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits
from bipoco.video.reader import VideoReader

MAX_VIDEO_S = 1800.0
"""Refused from the header, where the limit on points would only show after minutes of tracking."""

_MIN_FRAMES = 8
_MIN_SAMPLES_A_CYCLE = 4


@dataclass(frozen=True)
class Source:
    """A video, CSV or Qualisys TSV file, or a stretch of one on the file's own clock.

    `fps` replaces a video's timestamps. `depth` (see `DepthFrames`) and `intrinsics` lift a video to 3D.
    `aspect`, such as "16:9", and `rotate`, in degrees clockwise, are for a video that doesn't state them.
    `name` stands for the file in messages.
    """

    path: Path
    start_s: float | None = None
    end_s: float | None = None
    fps: float | None = None
    name: str | None = None
    depth: Path | None = None
    intrinsics: Intrinsics | None = None
    aspect: str | None = None
    rotate: int = 0

    @property
    def span_s(self) -> tuple[float, float]:
        return (
            -math.inf if self.start_s is None else self.start_s,
            math.inf if self.end_s is None else self.end_s,
        )


@dataclass(frozen=True)
class MotionRecording:
    """`frame_times_s` covers the whole file, the motion only `span_s`. A table has no `video`.

    A video that was read as a `field` has no trajectories.
    """

    name: str
    trajectories: Trajectories
    frame_times_s: Floats
    span_s: tuple[float, float] = (-math.inf, math.inf)
    video: VideoInfo | None = None
    intrinsics: Intrinsics | None = None
    warnings: list[str] = dataclasses.field(default_factory=list)
    gaps: list[Gap] = dataclasses.field(default_factory=list)
    field: Field | None = None

    def within(self, start_s: float, end_s: float) -> Self:
        points = self.trajectories
        return replace(
            self,
            trajectories=points[(points.time_s >= start_s) & (points.time_s <= end_s)],
            span_s=(max(start_s, self.span_s[0]), min(end_s, self.span_s[1])),
            field=self.field and self.field.between(start_s, end_s),
        )

    def check_covers(self, lasts_s: float, cycle_s: float) -> None:
        """Raises unless the recording is long enough, and dense enough, to show such a motion."""
        if self.duration_s < lasts_s / 2:
            raise InputError(
                f"Too short: the recording lasts {self.duration_s:.3g} s, "
                f"and half of the motion takes {lasts_s / 2:.3g} s."
            )
        interval_s = self.field.interval_s if self.field else self.trajectories.interval_s
        if interval_s > (needed_s := cycle_s / _MIN_SAMPLES_A_CYCLE):
            raise InputError(
                f"The recording has a position only every {interval_s:.3g} s; this motion "
                f"needs one every {needed_s:.3g} s. Check that its times are in seconds."
            )

    @property
    def times_s(self) -> Floats:
        """The frames within the span."""
        return self.frame_times_s[
            (self.frame_times_s >= self.span_s[0]) & (self.frame_times_s <= self.span_s[1])
        ]

    @property
    def duration_s(self) -> float:
        return float(np.ptp(self.times_s))

    @property
    def picture_size(self) -> float | None:
        """The diagonal, where positions are pixels of a video; the same scene may come in another size."""
        return math.hypot(self.video.width, self.video.height) if self.video and not self.intrinsics else None


Input = Path | Source | MotionRecording


def input_name(given: Input) -> str:
    return (given.name or Path(given.path).name) if isinstance(given, Source) else given.name


def is_plain_video(given: Input) -> bool:
    """Whether the input is a video without depth, and can be read as a field."""
    if isinstance(given, MotionRecording):
        return given.field is not None
    source = given if isinstance(given, Source) else Source(given)
    path = Path(source.path)
    return source.depth is None and path.is_file() and not is_trajectory_file(path)


def load_recording(
    given: Input,
    limits: VideoLimits = DEFAULT_LIMITS,
    on_progress: ProgressCallback = ignore_progress,
    *,
    as_field: bool = False,
) -> MotionRecording:
    """`as_field` holds only for a video without depth."""
    if isinstance(given, MotionRecording):
        return given
    source = given if isinstance(given, Source) else Source(given)
    if not source.span_s[0] < source.span_s[1]:
        raise InputError("The stretch must end after it starts.")
    if (source.depth is None) != (source.intrinsics is None):
        raise InputError("Depth frames and camera intrinsics go together; give both or neither.")
    path = Path(source.path)
    if not path.is_file():
        raise InputError("There is no such file.")
    recording = (
        _load_table(source, on_progress)
        if is_trajectory_file(path)
        else _load_video(source, limits, on_progress, as_field)
    )
    if len(recording.times_s) < _MIN_FRAMES:
        first_s, last_s = recording.frame_times_s[[0, -1]]
        raise InputError(
            f"Too short: {len(recording.times_s)} frames are to be used, and {_MIN_FRAMES} are the least. "
            f"The file runs from {first_s:g} to {last_s:g} s."
        )
    return recording


def _load_table(source: Source, on_progress: ProgressCallback) -> MotionRecording:
    if source.depth or source.fps or source.aspect or source.rotate:
        raise InputError(
            "Depth frames, fps, aspect and rotate are for video; a table has its own positions and times."
        )
    points, times_s = read_table(Path(source.path), on_progress)
    return MotionRecording(input_name(source), points, times_s).within(*source.span_s)


def _load_video(
    source: Source, limits: VideoLimits, on_progress: ProgressCallback, as_field: bool
) -> MotionRecording:
    start_s, end_s = source.span_s
    depth = (DepthFrames(source.depth), source.intrinsics) if source.depth and source.intrinsics else None
    if source.end_s is None:
        longest_s = min(limits.max_duration_s, max(start_s, 0) + MAX_VIDEO_S)
        limits = replace(limits, max_duration_s=longest_s)

    def is_wanted(time_s: float) -> bool:
        return start_s <= time_s <= end_s

    points, field = Trajectories(np.empty(0, int), np.empty(0), np.empty((0, 2))), None
    with VideoReader(
        Path(source.path), fps=source.fps, aspect=source.aspect, rotate=source.rotate, limits=limits
    ) as reader:
        if as_field and not depth:
            field, times_s = read_field(reader, is_wanted, on_progress)
        else:
            points, times_s = track_video(reader, is_wanted, depth, on_progress)
        about = reader.info(), source.intrinsics, reader.warnings, reader.gaps
    return MotionRecording(input_name(source), points, times_s, source.span_s, *about, field)
