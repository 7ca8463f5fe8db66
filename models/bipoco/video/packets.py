"""Read packets past any damage, with their times on one continuous clock."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import av
from av.packet import Packet
from av.video.stream import VideoStream

from bipoco.video.continuity import MAX_REORDER_FRAMES, Continuity
from bipoco.video.pauses import PAUSE_S
from bipoco.video.source import DEFAULT_FPS, VideoSource

MAX_FAILURES_IN_A_ROW = 1000
"""A demuxer that fails this often without a packet in between is stuck."""

_LEAST_SKIPPED_BYTES = 2048
_AVI_CHUNK_HEADER_BYTES = 8


@dataclass(frozen=True)
class TimedPacket:
    """`time_s` counts from the first packet; packets come in decoding order, so it doesn't always rise."""

    packet: Packet[VideoStream]
    time_s: float | None
    damaged: bool


class Packets:
    """With `fps`, or without timestamps, packets are counted and not timed."""

    def __init__(self, source: VideoSource, fps: float | None) -> None:
        self._source = source
        self.counted_fps = fps or (None if source.has_timestamps else source.declared_fps or DEFAULT_FPS)
        self.position = 0
        self.shown_from_s, self.shown_until_s = math.inf, -math.inf
        """Leaves out the packets that an MP4 edit list hides."""
        self.ends_in_damage = False
        self.clock = Continuity(source.clock_may_jump)
        self._count = 0
        self._bytes_per_s = _ByteRate()

    def __iter__(self) -> Iterator[TimedPacket]:
        return self._timed(self.demux())

    def _timed(self, packets: Iterator[TimedPacket]) -> Iterator[TimedPacket]:
        self.clock.resume()
        packets = _forgive_joins(packets) if self._source.format == "mpegts" else packets
        for current, following in _with_following(packets):
            packet, damaged, latest_s = current.packet, current.damaged, self.clock.latest_s
            if self.counted_fps:
                time_s: float | None = self._count / self.counted_fps
                self._count += 1
            elif current.time_s is None:
                time_s = None
            else:
                time_s = self.clock.time_of(current.time_s, (each.time_s for each in following))
                damaged |= time_s is not None and self._skipped_bytes(packet, time_s - latest_s)
            if time_s is not None and not packet.is_discard:
                self.shown_from_s = min(self.shown_from_s, time_s)
                self.shown_until_s = max(self.shown_until_s, time_s)
            self._bytes_per_s.add(packet.size, self.clock.latest_s - latest_s)
            self.position = max(self.position, (packet.pos or 0) + packet.size)
            self.ends_in_damage |= not following and packet.is_corrupt
            yield TimedPacket(packet, time_s, damaged)

    @property
    def latest_s(self) -> float:
        return max(self._count - 1, 0) / self.counted_fps if self.counted_fps else self.clock.latest_s

    def near(self, time_s: float) -> Iterator[TimedPacket]:
        """From some way before `time_s`: by seeking where possible, else from the start."""
        remaining = iter(self)
        first = list(islice(remaining, 1))  # The first packet sets the clock.
        return iter(self) if time_s > 0 and self.seek(time_s) else chain(first, remaining)

    def continuing(
        self, demuxed: Iterator[TimedPacket], count: int, offset_s: float
    ) -> Iterator[TimedPacket]:
        """Time packets from `demux()` as if `count` had gone before, and had left the clock's offset so."""
        self._count, self.clock.offset_s = count, offset_s
        return self._timed(demuxed)

    def seek(self, time_s: float) -> bool:
        """Go to a key frame at or before `time_s`, if timestamps locate it. Iterate anew afterwards."""
        source, offset_s = self._source, self.clock.offset_s
        if self.counted_fps or source.clock_may_jump or offset_s is None or not source.stream.time_base:
            return False
        try:
            source.container.seek(int((time_s - offset_s) / source.stream.time_base), stream=source.stream)
        except av.FFmpegError:
            return False
        self._bytes_per_s = _ByteRate()
        return True

    def _skipped_bytes(self, packet: Packet[VideoStream], wait_s: float) -> bool:
        """Some demuxers pass over damage without a word. Unlike a pause, it takes up room in the file."""
        if wait_s <= PAUSE_S or not self._bytes_per_s.value:
            return False
        skipped = (packet.pos or 0) - self.position
        return skipped > _LEAST_SKIPPED_BYTES + 0.25 * self._bytes_per_s.value * wait_s

    def demux(self) -> Iterator[TimedPacket]:
        """Packets with the file's own timestamps."""
        stream = self._source.stream
        tick_s = float(stream.time_base or 0)
        avi_index = _AviIndex(stream) if self._source.format == "avi" else None
        failures = 0
        while failures < MAX_FAILURES_IN_A_ROW:
            try:
                for packet in self._source.container.demux(stream):
                    if not packet.size:
                        continue
                    ticks, skipped = avi_index.place(packet) if avi_index else (packet.pts, False)
                    damaged = skipped or failures > 0 or packet.is_corrupt
                    failures = 0
                    yield TimedPacket(packet, None if ticks is None else ticks * tick_s, damaged)
                return
            except av.FFmpegError:
                failures += 1
        self.ends_in_damage = True


class _ByteRate:
    def __init__(self) -> None:
        self._bytes, self._time_s = 0, 0.0

    def add(self, size: int, step_s: float) -> None:
        if step_s <= PAUSE_S:
            self._bytes, self._time_s = self._bytes + size, self._time_s + max(step_s, 0)

    @property
    def value(self) -> float | None:
        return self._bytes / self._time_s if self._time_s else None


def _with_following(packets: Iterator[TimedPacket]) -> Iterator[tuple[TimedPacket, deque[TimedPacket]]]:
    following = deque(islice(packets, MAX_REORDER_FRAMES))
    while following:
        following.extend(islice(packets, 1))
        yield following.popleft(), following


def _forgive_joins(packets: Iterator[TimedPacket]) -> Iterator[TimedPacket]:
    """Where two transport streams were joined, a packet just before the key frame only looks broken."""
    due: int | None = None
    for number, timed in enumerate(packets):
        if timed.damaged and due is None:
            due = number + 2
        elif timed.packet.is_keyframe:
            due = None
        yield replace(timed, damaged=number == due)
        if number == due:
            due = None


class _AviIndex:
    """AVI has no timestamps: FFmpeg counts chunks, and loses count in damage. The index knows better."""

    def __init__(self, stream: VideoStream) -> None:
        self._stream = stream
        self._lost_ticks = 0
        self._row: int | None = None

    def place(self, packet: Packet[VideoStream]) -> tuple[int | None, bool]:
        """The packet's time in ticks, and whether chunks were skipped before it."""
        if packet.dts is None or packet.pos is None:
            return None, False
        entries = self._stream.index_entries
        if self._row is None:
            self._row = max(0, entries.search_timestamp(packet.dts, any_frame=True))
        chunk_position = packet.pos - _AVI_CHUNK_HEADER_BYTES
        while self._row < len(entries) and entries[self._row].pos < chunk_position:
            self._row += 1
        lost_before = self._lost_ticks
        if self._row < len(entries) and entries[self._row].pos == chunk_position:
            self._lost_ticks = entries[self._row].timestamp - packet.dts
        return packet.dts + self._lost_ticks, self._lost_ticks > lost_before


def from_key_frame(packets: Iterator[TimedPacket], time_s: float) -> Iterator[TimedPacket]:
    """Drop those before the last key frame at or before `time_s`."""
    held: list[TimedPacket] = []
    for timed in packets:
        if timed.time_s is not None and timed.time_s > time_s:
            return chain(held, [timed], packets)
        if timed.packet.is_keyframe and timed.time_s is not None:
            held.clear()
        held.append(timed)
    return iter(held)
