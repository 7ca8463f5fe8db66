"""Stay connected to a camera, and hand out its frames in unbroken segments."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from av.video.frame import VideoFrame

from bipoco.errors import InputError
from bipoco.video.address import check_address
from bipoco.video.bursts import spread_bursts
from bipoco.video.frame import Frame
from bipoco.video.geometry import Geometry
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits
from bipoco.video.packets import TimedPacket
from bipoco.video.shape import check_shape
from bipoco.video.source import DEFAULT_FPS
from bipoco.video.stream.clock import StreamClock
from bipoco.video.stream.connection import RtspSession
from bipoco.video.stream.dialling import CertificateError, LoginError, StreamError, Trust
from bipoco.video.stream.feed import Encoding, Feed, Received
from bipoco.video.stream.pictures import Pictures
from bipoco.video.stream.segment import LiveSegment

FIRST_RETRY_S = 0.25
LONGEST_RETRY_S = 5.0

LOGIN_RETRIES_S = (30, 120, 600, 2100)
"""Cameras lock an account after a few wrong passwords, often for 30 minutes, and each try extends that."""

_RATE_OVER_S = 5.0
_CONNECTING = "Connecting to the camera."
_WAITING = "Connected, and waiting for the camera's next key frame."
_CLOSED = "The camera is no longer watched."


@dataclass(frozen=True)
class StreamStatus:
    """`reason` says why no pictures come, and `failed` that this is more than a wait for the first.

    `fps` counts the frames that were taken, and `camera_fps` those that arrived, also before a key frame.
    `lag_s` is how long the oldest frame that was not yet taken has waited.
    `new_certificate` is the fingerprint of a certificate that was refused.
    """

    connected: bool
    reason: str | None
    failed: bool
    fps: float
    camera_fps: float
    lag_s: float
    is_thinning: bool = False
    new_certificate: str | None = None


class LiveStream:
    """Connects at once, on a thread of its own, and again for ever until it is closed.

    Iterating gives a segment for each unbroken run: one ends when the connection does, when nothing comes for
    `stall_s`, or when the picture changes size. Frames are thinned to stay within `max_lag_s`, and
    its `save` reaches back `keep_s`. All but iterating may be done from any thread.
    The iterating thread calls `on_caught_up` before it waits for the camera.
    """

    def __init__(
        self,
        url: str,
        *,
        aspect: str | None = None,
        rotate: int = 0,
        limits: VideoLimits = DEFAULT_LIMITS,
        keep_s: float = 40.0,
        max_lag_s: float = 2.0,
        stall_s: float = 5.0,
        trust: Trust | None = None,
        on_caught_up: Callable[[], None] = lambda: None,
    ) -> None:
        self._address = check_address(url)
        check_shape(aspect, rotate)
        self._aspect, self.rotate, self._limits = aspect, rotate, limits
        self._keep_s, self._max_lag_s, self._stall_s = keep_s, max_lag_s, stall_s
        self._trust, self._on_caught_up = trust or Trust(), on_caught_up
        self._changed = threading.Condition()
        self._closed = False
        self._feed: Feed | None = None
        self._pictures: Pictures | None = None
        self._segment: LiveSegment | None = None
        self._splits = 0
        self._new_certificate: str | None = None
        self._reason: str | None = _CONNECTING
        self._arrivals = _Rate()
        threading.Thread(target=self._stay_connected, name="camera", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the iteration at once. The connection is dropped with the next packet, or at its timeout."""
        with self._changed:
            self._closed, self._reason = True, _CLOSED
            if self._feed:
                self._feed.end(_CLOSED)
            self._changed.notify_all()

    def split(self) -> None:
        """End the segment, and give the next frame to a new one."""
        self._splits += 1

    def __iter__(self) -> Iterator[LiveSegment]:
        feed = None
        while feed := self._feed_after(feed):
            self._pictures = pictures = Pictures(feed, self._limits, self._max_lag_s)
            delivered = self._deliver(feed, pictures)
            for _, alike in groupby(delivered, lambda each: (each[1].width, each[1].height, self._splits)):
                first = next(alike)
                geometry = Geometry.of(first[1], pictures.pixel_aspect, self._aspect, self.rotate)
                self._segment = LiveSegment(feed, geometry, first, alike)  # noqa: B031
                yield self._segment

    @property
    def status(self) -> StreamStatus:
        reason, feed, pictures, arriving = (
            self._reason,
            self._feed,
            self._pictures,
            self._arrivals.per_second(),
        )
        if reason is not None or feed is None or pictures is None:
            failed = reason not in (_CONNECTING, _WAITING)
            return StreamStatus(
                False, reason, failed, 0, 0 if failed else arriving, 0, False, self._new_certificate
            )
        lag_s = round(feed.waiting_s, 2)
        return StreamStatus(True, None, False, pictures.fps, arriving, lag_s, pictures.is_thinning)

    @property
    def is_thinning(self) -> bool:
        """Whether frames have lately been left out."""
        return self._pictures is not None and self._pictures.is_thinning

    @property
    def latest(self) -> Frame | None:
        """The newest frame that was taken."""
        return self._segment.latest if self._segment else None

    def _feed_after(self, done: Feed | None) -> Feed | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._feed is not done)
            return None if self._closed else self._feed

    def _deliver(self, feed: Feed, pictures: Pictures) -> Iterator[tuple[float, VideoFrame]]:
        try:
            for picture in pictures:
                with self._changed:
                    if self._closed:
                        return
                    if not feed.ending:
                        self._reason = None
                yield picture
        except InputError as error:
            feed.end(str(error))

    def _stay_connected(self) -> None:
        retry_s, refusals = FIRST_RETRY_S, 0
        while not self._closed:
            started_s, wait_s = time.monotonic(), retry_s
            try:
                with RtspSession(self._address, self._stall_s, self._trust) as connection:
                    self._new_certificate, refusals = None, 0
                    self._receive(connection)
                if time.monotonic() - started_s > LONGEST_RETRY_S + self._stall_s:
                    wait_s = retry_s = FIRST_RETRY_S
            except StreamError as error:
                self._new_certificate = error.fingerprint if isinstance(error, CertificateError) else None
                self._report(str(error))
                if isinstance(error, LoginError):
                    wait_s, refusals = LOGIN_RETRIES_S[min(refusals, len(LOGIN_RETRIES_S) - 1)], refusals + 1
            with self._changed:
                self._changed.wait_for(lambda: self._closed, wait_s)
            retry_s = min(2 * retry_s, LONGEST_RETRY_S)

    def _receive(self, connection: RtspSession) -> None:
        encoding = Encoding(connection.codec, connection.decoder_name, connection.extradata)
        feed = Feed(encoding, self._keep_s, self._max_lag_s, self._on_caught_up)
        with self._changed:
            if self._closed:
                return
            self._feed = feed
            self._reason = _WAITING if self._reason == _CONNECTING else self._reason
            self._changed.notify_all()
        try:
            for timed in spread_bursts(self._timed(connection, feed), DEFAULT_FPS, reorder=0, span_s=0):
                assert timed.time_s is not None
                feed.add(
                    Received(bytes(timed.packet), timed.time_s, timed.packet.is_keyframe, time.monotonic())
                )
        finally:
            feed.end(connection.ending)
            self._report(feed.ending)

    def _timed(self, connection: RtspSession, feed: Feed) -> Iterator[TimedPacket]:
        """From the first key frame on."""
        clock, started = StreamClock(), False
        for packet, stamp_s in connection:
            if feed.ending:
                return
            self._arrivals.count()
            if started := started or packet.is_keyframe:
                time_s = clock.time_of(stamp_s, time.monotonic())
                feed.wall_clock.observe(time_s, time.time())
                yield TimedPacket(packet, time_s, damaged=False)
            else:
                self._report(_WAITING)

    def _report(self, reason: str | None) -> None:
        with self._changed:
            self._reason = _CLOSED if self._closed else reason


class _Rate:
    def __init__(self) -> None:
        self._times_s = deque[float](maxlen=2000)

    def count(self) -> None:
        self._times_s.append(time.monotonic())

    def per_second(self) -> float:
        times_s, now_s = self._times_s.copy(), time.monotonic()
        recent = sum(now_s - time_s < _RATE_OVER_S for time_s in times_s)
        return round(recent / min(_RATE_OVER_S, max(now_s - times_s[0], 1)), 1) if recent else 0.0
