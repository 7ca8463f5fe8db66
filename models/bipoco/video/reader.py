"""Read a video as upright frames with rising times."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Self

import av

from bipoco.errors import InputError
from bipoco.results.result import Gap, VideoInfo
from bipoco.video.frame import Frame, Scalers
from bipoco.video.geometry import Geometry
from bipoco.video.limits import VideoLimits

__all__ = ["Frame", "VideoHeader", "VideoLimits", "VideoReader", "probe_video"]


@dataclass(frozen=True)
class VideoHeader:
    width: int
    height: int
    browser_playable: bool


def probe_video(path: str | Path, limits: VideoLimits = VideoLimits()) -> VideoHeader:
    with VideoReader(path, limits=limits) as reader:
        return VideoHeader(reader.width, reader.height, False)


class VideoReader:
    def __init__(
        self, path: str | Path, *, fps: float | None = None, limits: VideoLimits = VideoLimits()
    ) -> None:
        self._size = Path(path).stat().st_size
        try:
            self._container = av.open(str(path))
        except av.FFmpegError as error:
            raise InputError("The file is not a video.") from error
        if not self._container.streams.video:
            raise InputError("The file has no video stream.")
        self._stream = self._container.streams.video[0]
        limits.check_size(self._stream.width, self._stream.height)
        self._fps = fps
        self.progress = 0.0
        self.warnings: list[str] = []
        self.gaps: list[Gap] = []
        self._pictures = self._decode()
        self._first = next(self._pictures)
        self._geometry = Geometry.of(self._first, self._stream.sample_aspect_ratio)
        self.width, self.height = self._geometry.width, self._geometry.height
        self._count, self._time_s = 0, 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._container.close()

    def _decode(self) -> Iterator[av.VideoFrame]:
        for packet in self._container.demux(self._stream):
            self.progress = max(self.progress, (packet.pos or 0) / self._size)
            yield from packet.decode()
        self.progress = 1.0

    def __iter__(self) -> Iterator[Frame]:
        scalers = Scalers()
        for index, picture in enumerate(chain([self._first], self._pictures)):
            if self._fps or picture.pts is None:
                self._time_s = index / (self._fps or float(self._stream.guessed_rate or 25))
            else:
                self._time_s = picture.time - self._first.time
            self._count = index + 1
            yield Frame(index, self._time_s, picture, self._geometry, scalers)

    def info(self) -> VideoInfo:
        fps = (self._count - 1) / self._time_s if self._time_s else 25.0
        return VideoInfo(self.width, self.height, self._count, fps, self._count / fps)
