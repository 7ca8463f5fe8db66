"""Read packets past any damage, and put them on one continuous clock."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from statistics import median

import av
from av.packet import Packet
from av.video.stream import VideoStream

from bipoco.video.source import DEFAULT_FPS, Source

MAX_FAILURES_IN_A_ROW = 1000
"""A demuxer that fails this often without a packet in between is stuck."""

MAX_REORDER_FRAMES = 16
MIN_JUMP_S = 1.0

MAX_PAUSE_S = 3600.0
"""In formats whose clock may be set anew at any point, a longer pause is taken for such a setting."""

_AVI_CHUNK_HEADER_BYTES = 8


@dataclass(frozen=True)
class TimedPacket:
    """`time_s` counts from the first packet; packets come in decoding order, so it doesn't always rise."""

    packet: Packet[VideoStream]
    time_s: float | None
    damaged: bool


class Packets:
    """With `fps`, or without timestamps, packets are counted and not timed."""

    def __init__(self, source: Source, fps: float | None) -> None:
        self._source = source
        self.counted_fps = fps or (None if source.has_timestamps else source.declared_fps or DEFAULT_FPS)
        self.position = 0
        self.latest_s = 0.0
        self.shown_from_s, self.shown_until_s = math.inf, -math.inf
        """Leaves out the packets that an MP4 edit list hides."""
        self.ends_in_damage = False
        self.clock_resets_s: list[float] = []
        self._offset_s: float | None = None
        self._count = 0
        self._steps_s = deque[float](maxlen=15)

    def __iter__(self) -> Iterator[TimedPacket]:
        previous_s: float | None = None
        packets = _forgive_joins(self._demux()) if self._source.format == "mpegts" else self._demux()
        for current, following in pairwise(chain(packets, [None])):
            assert current is not None
            if self.counted_fps:
                time_s: float | None = self._count / self.counted_fps
                self._count += 1
            else:
                time_s = self._on_one_clock(current, following, is_first=previous_s is None)
            if time_s is not None:
                if previous_s is not None and time_s != previous_s:
                    self._steps_s.append(abs(time_s - previous_s))
                self.latest_s = time_s if previous_s is None else max(self.latest_s, time_s)
                previous_s = time_s
                if not current.packet.is_discard:
                    self.shown_from_s = min(self.shown_from_s, time_s)
                    self.shown_until_s = max(self.shown_until_s, time_s)
            self.position = max(self.position, (current.packet.pos or 0) + current.packet.size)
            self.ends_in_damage |= following is None and current.packet.is_corrupt
            yield TimedPacket(current.packet, time_s, current.damaged)

    def seek(self, time_s: float) -> bool:
        """Go to a key frame at or before `time_s`, if timestamps locate it. Iterate anew afterwards."""
        source = self._source
        if self.counted_fps or source.clock_may_jump or self._offset_s is None or not source.stream.time_base:
            return False
        try:
            ticks = int((time_s - self._offset_s) / source.stream.time_base)
            source.container.seek(ticks, stream=source.stream)
        except av.FFmpegError:
            return False
        return True

    def _on_one_clock(
        self, current: TimedPacket, following: TimedPacket | None, is_first: bool
    ) -> float | None:
        if current.time_s is None:
            return None
        if self._offset_s is None:
            self._offset_s = -current.time_s
        time_s = current.time_s + self._offset_s
        jump_s = time_s - self.latest_s
        if is_first or abs(jump_s) <= MIN_JUMP_S:
            return time_s
        reorder_s = max(MIN_JUMP_S, MAX_REORDER_FRAMES * median(self._steps_s or [0]))
        if abs(jump_s) <= reorder_s:
            return time_s
        next_s = None if following is None else following.time_s
        if next_s is not None and abs(next_s + self._offset_s - self.latest_s) <= reorder_s:
            return None  # One wild timestamp: the next packet is back in line.
        if jump_s > 0 and not (self._source.clock_may_jump and jump_s > MAX_PAUSE_S):
            return time_s
        time_s = self.latest_s + min(self._steps_s, default=1 / DEFAULT_FPS)
        self._offset_s = time_s - current.time_s
        self.clock_resets_s.append(time_s)
        return time_s

    def _demux(self) -> Iterator[TimedPacket]:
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


def packets_from(source: Source, fps: float | None, time_s: float) -> Iterator[TimedPacket]:
    """Packets from the last key frame at or before `time_s`: by seeking where possible, else by scanning."""
    packets = Packets(source, fps)
    remaining = iter(packets)
    held = list(islice(remaining, 1))  # The first packet sets the clock.
    if packets.seek(time_s):
        held, remaining = [], iter(packets)
    for timed in remaining:
        if timed.time_s is not None and timed.time_s > time_s:
            return chain(held, [timed], remaining)
        if timed.packet.is_keyframe and timed.time_s is not None:
            held.clear()
        held.append(timed)
    return iter(held)
