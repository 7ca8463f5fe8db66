"""Read one part's frames with some on either side, and add up what the readers of all parts found."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from bipoco.parts.plan import Part
from bipoco.results.result import VideoInfo
from bipoco.video.frame import Frame
from bipoco.video.losses import Losses
from bipoco.video.reader import VideoReader

LEAD_OUT_S = 2.0
"""The tracker and the scorer look no further ahead."""


@dataclass(frozen=True)
class Edge:
    """A frame at which a part begins: the time that this reader gave it, and its own stamp."""

    time_s: float
    stamp_s: float


@dataclass
class PartReading:
    """The part's own frames run from `first` to before `following`. None is the file's start, or its end."""

    size: tuple[int, int]
    step_s: float
    warnings: list[str]
    losses: Losses
    first: Edge | None = None
    following: Edge | None = None
    is_empty: bool = False

    @property
    def own_s(self) -> tuple[float, float]:
        from_s = math.inf if self.is_empty else self.first.time_s if self.first else -math.inf
        return from_s, self.following.time_s if self.following else math.inf


def read_part(reader: VideoReader, part: Part) -> tuple[PartReading, Iterator[Frame]]:
    """The reading is complete when the frames end. `reader` was opened at the part's start."""
    size = reader.width, reader.height
    reading = PartReading(size, 1 / reader.nominal_fps, reader.opening_warnings, reader.losses)
    reading.is_empty = part.from_s is not None

    def frames() -> Iterator[Frame]:
        for frame in reader:
            if (stamp_s := reader.stamp_s) is not None:
                if reading.is_empty and part.from_s is not None and stamp_s >= part.from_s:
                    reading.first, reading.is_empty = Edge(frame.time_s, stamp_s), False
                if reading.following is None and part.until_s is not None and stamp_s >= part.until_s:
                    reading.following = Edge(frame.time_s, stamp_s)
            if reading.following and frame.time_s > reading.following.time_s + LEAD_OUT_S:
                return
            yield frame

    return reading, frames()


@dataclass
class WholeReading:
    """What one reader of the whole file would have found, so far."""

    losses: Losses = field(default_factory=Losses)
    frames: int = 0
    last_s: float = 0.0
    _first: PartReading | None = None
    _lead_s: float = 0.0

    def add(self, reading: PartReading) -> float:
        """Gives what to add to that part's times, whose reader missed earlier stumbles of the clock."""
        self._first = self._first or reading
        shift_s = round(self._lead_s - _lead_s(reading.first), 9) if reading.first else 0.0
        if reading.following:
            self._lead_s = _lead_s(reading.following) + shift_s
        self.losses.add(reading.losses, *reading.own_s, shift_s)
        return shift_s

    def info(self) -> VideoInfo:
        assert self._first
        return self.losses.info(self._first.size, self.frames, (0, self.last_s), self._first.step_s)

    @property
    def warnings(self) -> list[str]:
        assert self._first
        return self._first.warnings + self.losses.describe()


def _lead_s(edge: Edge) -> float:
    return edge.time_s - edge.stamp_s
