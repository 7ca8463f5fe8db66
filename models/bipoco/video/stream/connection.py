"""The packets of one RTSP session, and the reason why it ended."""

from __future__ import annotations

import time
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import Self

import av
from av.packet import Packet
from av.video.stream import VideoStream

from bipoco.video.stream.dialling import StreamError, Trust, dial

_OPENING_PACKETS = 5


class RtspSession:
    def __init__(self, address: str, timeout_s: float, trust: Trust) -> None:
        self._timeout_s = timeout_s
        self._container = dial(address, timeout_s, trust)
        streams = [stream for stream in self._container.streams.video if stream.codec_context is not None]
        if not streams:
            self._container.close()
            raise StreamError("The stream has no video in a codec that BiPOCO can decode. Choose H.264.")
        self._stream = streams[0]
        self.codec = self._stream.codec_context.codec.canonical_name
        self.decoder_name = self._stream.codec_context.name
        self.extradata = self._stream.codec_context.extradata or b""
        self.ending = "The camera closed the connection."

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._container.close()

    def __iter__(self) -> Iterator[tuple[Packet[VideoStream], float | None]]:
        """Packets and the camera's times for them, until the session ends; `ending` then says how."""
        packets = self._demux()
        opening = list(islice(packets, _OPENING_PACKETS))
        stamps_s = sorted(stamp_s for _, stamp_s in opening[1:] if stamp_s is not None)
        if len(stamps_s) > 1 and opening[0][1] is None:  # FFmpeg's parser loses the first timestamp.
            step_s = min(later - earlier for earlier, later in pairwise(stamps_s))
            opening[0] = opening[0][0], stamps_s[0] - step_s
        return chain(opening, packets)

    def _demux(self) -> Iterator[tuple[Packet[VideoStream], float | None]]:
        tick_s = float(self._stream.time_base or 0)
        heard_s = time.monotonic()
        try:
            for packet in self._container.demux(self._stream):
                if packet.size:
                    heard_s = time.monotonic()
                    yield packet, None if packet.pts is None else packet.pts * tick_s
        except av.FFmpegError as error:
            self.ending = "The connection to the camera broke."
            if isinstance(error, av.ExitError):
                heard_s -= self._timeout_s
        if time.monotonic() - heard_s >= self._timeout_s:
            self.ending = f"The camera sent no video for {self._timeout_s:g} s."
