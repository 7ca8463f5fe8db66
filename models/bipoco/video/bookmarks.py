"""Come back to one key frame of a file, with its clock as it stood, without reading all before it."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import chain

import av

from bipoco.errors import InputError
from bipoco.video.file_view import VideoFile
from bipoco.video.packets import Packets, TimedPacket
from bipoco.video.source import VideoSource

_RUN_UP_BYTES = 1 << 16
"""In a stream format, the demuxer needs a header or two to find its feet."""


@dataclass(frozen=True)
class Bookmark:
    """A key frame's place in the file, how many packets come before it, its timestamp and its time."""

    position: int
    size: int
    number: int
    ticks: int | None
    time_s: float

    @classmethod
    def at(cls, timed: TimedPacket, number: int) -> "Bookmark | None":
        packet = timed.packet
        if not packet.is_keyframe or timed.damaged or packet.pos is None or timed.time_s is None:
            return None
        return cls(
            packet.pos, packet.size, number, packet.dts if packet.pts is None else packet.pts, timed.time_s
        )


def resume(
    video: VideoFile, fps: float | None, bookmark: Bookmark, stack: ExitStack
) -> tuple[VideoSource, Packets, Iterator[TimedPacket]]:
    """Packets from the bookmark on; `stack` closes their source. A seek counts if it leads to that packet."""
    for seek in (True, False):
        source = stack.enter_context(VideoSource(video, hide_before=bookmark.position if seek else 0))
        with suppress(av.FFmpegError):
            if seek:
                _seek(source, bookmark)
        packets = Packets(source, fps)
        demuxed = packets.demux()
        if found := _find(demuxed, bookmark):
            offset_s = bookmark.time_s - (found.time_s or 0)
            return source, packets, packets.continuing(chain([found], demuxed), bookmark.number, offset_s)
    raise InputError("The video is not the one that was cut into parts.")


def _seek(source: VideoSource, bookmark: Bookmark) -> None:
    if source.format == "matroska":
        return  # What comes before is hidden.
    if source.format == "flv":
        source.container.seek(bookmark.position, unsupported_byte_offset=True)
    elif source.clock_may_jump or not source.has_timestamps or bookmark.ticks is None:
        source.container.seek(max(0, bookmark.position - _RUN_UP_BYTES), unsupported_byte_offset=True)
    else:
        source.container.seek(bookmark.ticks, stream=source.stream)


def _find(packets: Iterator[TimedPacket], bookmark: Bookmark) -> TimedPacket | None:
    for timed in packets:
        if (timed.packet.pos, timed.packet.size) == (bookmark.position, bookmark.size):
            return timed
        if (timed.packet.pos or 0) > bookmark.position:
            break
    return None
