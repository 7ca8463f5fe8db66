"""Decode packets to pictures, reading on past damage."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import cast

import av
from av.packet import Packet
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from bipoco.video.limits import VideoLimits
from bipoco.video.packets import TimedPacket

DAMAGE_REACH_FRAMES = 24
"""Reordering and threads make a decoder report damage up to this many frames before the hole shows."""

THREADS_ABOVE_PIXELS = 1280 * 720
"""Threads cost memory and CPU time, so they are used only where one is too slow."""

MAX_THREADS = 16
"""Each holds frames of its own: 128 take 3 GB for 4K."""

_TICKS_PER_S = 1_000_000_000
_H264_REORDER_FRAMES = 2
_H264_MOST_HELD_FRAMES = 16
_H264_END_OF_SEQUENCE = b"\0\0\0\1\x0a"
"""Its first four bytes read both as a start code and as a length."""

_SCALABLE_MATRICES = (0, 1, 2, 4, 5, 6, 7, 9)
_UNSTATED = 2


@dataclass(frozen=True)
class Decoded:
    picture: VideoFrame
    stamp_s: float | None
    near_damage: bool
    patched: bool
    """The decoder had to make up part of the picture."""


class Decoder:
    def __init__(
        self,
        context: VideoCodecContext,
        limits: VideoLimits,
        threads: int,
        reorder_frames: int = _H264_REORDER_FRAMES,
    ) -> None:
        self._context = context
        self._limits = limits
        limits.check_size(context.width, context.height)
        # FFmpeg refuses before it allocates, but it counts the padding of its buffers too.
        context.options = {"max_pixels": str(min(limits.max_pixels * 9 // 8 + 2**16, 2**31 - 1))}
        context.thread_type = "AUTO"
        threads = min(threads, MAX_THREADS) if context.width * context.height > THREADS_ABOVE_PIXELS else 1
        if context.name == "h264":
            # A stream need not say that it has B-frames, and the first would be lost in finding out.
            context.reorder_depth = max(context.reorder_depth, reorder_frames)
            if threads > 1:
                # A frame is marked as patched when its thread is done, so hold it back until that is sure.
                threads = max(1, min(threads, _H264_MOST_HELD_FRAMES - context.reorder_depth))
                context.reorder_depth = min(context.reorder_depth + threads, _H264_MOST_HELD_FRAMES)
        context.thread_count = threads
        self._frames_since_damage = DAMAGE_REACH_FRAMES

    def decode(self, packets: Iterable[TimedPacket]) -> Iterator[Decoded]:
        for timed in packets:
            if timed.damaged:
                self._frames_since_damage = 0
            timed.packet.pts = None if timed.time_s is None else _to_ticks(timed.time_s)
            timed.packet.dts = None
            yield from self._send(timed.packet)
        if self._context.name == "h264" and self._context.thread_count > 1:
            # Draining would let go of all held frames at once. Each of these lets go of one.
            for _ in range(self._context.thread_count):
                yield from self._send(cast("Packet[VideoStream]", av.Packet(_H264_END_OF_SEQUENCE)))
        yield from self._send(None)

    def _send(self, packet: Packet[VideoStream] | None) -> Iterator[Decoded]:
        try:
            pictures = self._context.decode(packet)
        except av.FFmpegError:
            self._limits.check_size(self._context.width, self._context.height)
            self._frames_since_damage = 0
            return
        for picture in pictures:
            self._limits.check_size(picture.width, picture.height)
            if picture.colorspace not in _SCALABLE_MATRICES:
                # FFmpeg's scaler refuses the rare ones. Read as the usual one, only their hues are off.
                picture.colorspace = _UNSTATED
            self._frames_since_damage = 0 if picture.is_corrupt else self._frames_since_damage + 1
            stamp_s = None if picture.pts is None else picture.pts / _TICKS_PER_S
            near_damage = self._frames_since_damage < DAMAGE_REACH_FRAMES
            yield Decoded(picture, stamp_s, near_damage, picture.is_corrupt)


def _to_ticks(time_s: float) -> int:
    return max(-(2**62), min(round(time_s * _TICKS_PER_S), 2**62))
