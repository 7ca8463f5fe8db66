"""One connection's packets: those that wait to be decoded, and the recent ones that clips are cut from."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av

from bipoco.video.stream.clock import WallClock

MAX_BYTES = 96 << 20
"""For each of the two: 40 s at 20 Mbit/s."""

_TICK = Fraction(1, 90_000)


@dataclass(frozen=True)
class Received:
    data: bytes
    time_s: float
    is_key: bool
    arrived_s: float
    """On the monotonic clock."""


@dataclass(frozen=True)
class Encoding:
    codec: str
    decoder_name: str
    extradata: bytes


class _Backlog:
    """The packets of the last `reach_s`, and those back to the key frame that they need."""

    def __init__(self, reach_s: float) -> None:
        self.packets = deque[Received]()
        self._keys = deque[Received]()
        self._reach_s, self._bytes = reach_s, 0

    def add(self, packet: Received) -> None:
        self.packets.append(packet)
        self._bytes += len(packet.data)
        if packet.is_key:
            self._keys.append(packet)
        for key in [key for key in self._keys if key.arrived_s < packet.arrived_s - self._reach_s][-1:]:
            while self.packets[0] is not key:
                self.pop()
        while self._bytes > MAX_BYTES:
            self.pop()

    def pop(self) -> Received:
        packet = self.packets.popleft()
        self._bytes -= len(packet.data)
        if packet.is_key:
            self._keys.popleft()
        return packet


class Feed:
    """One thread adds packets, one iterates over them, and any may save."""

    def __init__(
        self,
        encoding: Encoding,
        keep_s: float,
        max_lag_s: float,
        on_caught_up: Callable[[], None] = lambda: None,
    ) -> None:
        self.encoding, self._on_caught_up = encoding, on_caught_up
        self.wall_clock = WallClock()
        self.ending: str | None = None
        self._changed = threading.Condition()
        self._kept, self._unread = _Backlog(keep_s), _Backlog(max_lag_s)

    def add(self, packet: Received) -> None:
        with self._changed:
            self._kept.add(packet)
            self._unread.add(packet)
            self._changed.notify_all()

    def end(self, reason: str) -> None:
        """The first reason stands."""
        with self._changed:
            self.ending = self.ending or reason
            self._changed.notify_all()

    def __iter__(self) -> Iterator[Received]:
        while True:
            if not self._unread.packets:
                self._on_caught_up()
            with self._changed:
                self._changed.wait_for(lambda: self._unread.packets or self.ending)
                if not self._unread.packets:
                    return
                packet = self._unread.pop()
            yield packet

    @property
    def waiting_s(self) -> float:
        """The age of the oldest packet that waits."""
        with self._changed:
            return time.monotonic() - self._unread.packets[0].arrived_s if self._unread.packets else 0.0

    def save(self, path: Path, start_s: float, end_s: float, size: tuple[int, int]) -> float | None:
        """Copy packets to a NUT file, which takes any codec. Gives the first one's time, if there is one."""
        with self._changed:
            packets = list(self._kept.packets)
        keys = [place for place, packet in enumerate(packets) if packet.is_key and packet.time_s <= end_s]
        if not keys:
            return None
        first = max((place for place in keys if packets[place].time_s <= start_s), default=keys[0])
        last = max(place for place, packet in enumerate(packets) if packet.time_s <= end_s)
        first_s = packets[first].time_s
        self._write(path, [each for each in packets[first : last + 1] if each.time_s >= first_s], size)
        return first_s

    def _write(self, path: Path, packets: list[Received], size: tuple[int, int]) -> None:
        shown = [round((packet.time_s - packets[0].time_s) / _TICK) for packet in packets]
        decoded = [tick + place for place, tick in enumerate(sorted(shown))]
        delay = max(due - tick for due, tick in zip(decoded, shown, strict=True))
        with path.open("wb") as file, av.open(file, "w", format="nut") as output:
            stream = output.add_mux_stream(
                self.encoding.codec, width=size[0], height=size[1], time_base=_TICK
            )
            for received, tick, due in zip(packets, shown, decoded, strict=True):
                packet = av.Packet((self.encoding.extradata if received.is_key else b"") + received.data)
                packet.stream, packet.time_base, packet.is_keyframe = stream, _TICK, received.is_key
                packet.pts, packet.dts = tick + delay, due
                output.mux(packet)
