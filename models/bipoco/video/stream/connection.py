"""One RTSP session, and the reason why it failed or ended, in words that never hold the address."""

from __future__ import annotations

import errno
import time
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import Self

import av
from av.container import InputContainer
from av.packet import Packet
from av.video.stream import VideoStream

from bipoco.errors import BipocoError

_OPTIONS = {
    # UDP loses packets under load, and needs ports that a container doesn't have.
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    # A camera may redirect, but to no other protocol.
    "protocol_whitelist": "rtsp,rtsps,tcp,tls",
    # The session's description says all that is needed, so don't wait for frames or decode any.
    "probesize": "32",
    "codec_whitelist": "none",
}
_OPENING_PACKETS = 5
_NO_ROUTE = (errno.EHOSTUNREACH, errno.ENETUNREACH)


class StreamError(BipocoError):
    """The camera gives no video at present."""


class LoginError(StreamError):
    """The camera turned down the user name or password."""


class Connection:
    def __init__(self, address: str, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._container = _open(address, timeout_s)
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


def _open(address: str, timeout_s: float) -> InputContainer:
    started_s = time.monotonic()
    try:
        return av.open(
            address,
            "r",
            "rtsp",
            container_options=_OPTIONS,
            metadata_errors="replace",
            timeout=(2 * timeout_s, timeout_s),
        )
    except av.FFmpegError as error:
        failure = _explain(error, timed_out=time.monotonic() - started_s >= timeout_s)
    raise failure  # Not in the handler: FFmpeg's error names the address, and would be chained to this one.


def _explain(error: av.FFmpegError, timed_out: bool) -> StreamError:
    if isinstance(error, av.HTTPUnauthorizedError):
        return LoginError("The camera refused the user name or password.")
    if isinstance(error, av.HTTPForbiddenError):
        return LoginError("The camera doesn't let this user watch. Check the user's rights and password.")
    if isinstance(error, av.HTTPNotFoundError | av.HTTPBadRequestError):
        return StreamError("The camera has no stream at this path.")
    if isinstance(error, ConnectionRefusedError):
        return StreamError("The connection was refused. Check the port, and that RTSP is switched on.")
    if timed_out or isinstance(error, av.ExitError | TimeoutError) or error.errno in _NO_ROUTE:
        return StreamError("The camera doesn't answer. Check its address, its power and the network.")
    if error.errno == errno.EIO:
        return StreamError("The camera's host name wasn't found, or its TLS handshake failed.")
    return StreamError(f"No RTSP video came from this address ({error.strerror}).")
