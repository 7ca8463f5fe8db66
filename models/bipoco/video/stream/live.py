"""Stay connected to a camera, and hand out its frames as takes."""

import threading
import time
from collections import deque
from collections.abc import Iterator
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
from bipoco.video.stream.connection import Connection, LoginError, StreamError
from bipoco.video.stream.feed import Encoding, Feed, Received
from bipoco.video.stream.pictures import Pictures
from bipoco.video.stream.take import Take

FIRST_RETRY_S = 0.25
LONGEST_RETRY_S = 5.0

LOGIN_RETRY_S = 30.0
"""Cameras lock an account after a few wrong passwords in quick succession."""

_RATE_OVER_S = 5.0
_CONNECTING = "Connecting to the camera."
_WAITING = "Connected, and waiting for the camera's next key frame."
_CLOSED = "The camera is no longer watched."


@dataclass(frozen=True)
class StreamStatus:
    """`reason` says why no pictures come, and `failed` that this is more than a wait for the first.

    `fps` counts the frames that were taken, and `camera_fps` those that arrived.
    `lag_s` is how long the oldest frame that was not yet taken has waited.
    """

    connected: bool
    reason: str | None
    failed: bool
    fps: float
    camera_fps: float
    lag_s: float


class LiveStream:
    """Connects at once, on a thread of its own, and again for ever until it is closed.

    Iterating gives a take for each unbroken run: one ends when the connection does, when nothing comes for
    `stall_s`, or when the picture changes size. Frames are thinned to stay within `max_lag_s`, and
    `Take.save` reaches back `keep_s`. All but iterating may be done from any thread.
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
    ) -> None:
        self._address = check_address(url)
        check_shape(aspect, rotate)
        self._aspect, self._rotate, self._limits = aspect, rotate, limits
        self._keep_s, self._max_lag_s, self._stall_s = keep_s, max_lag_s, stall_s
        self._changed = threading.Condition()
        self._closed = False
        self._feed: Feed | None = None
        self._take: Take | None = None
        self._reason: str | None = _CONNECTING
        self._arrivals, self._deliveries = _Rate(), _Rate()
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

    def __iter__(self) -> Iterator[Take]:
        feed = None
        while feed := self._feed_after(feed):
            pictures = Pictures(feed, self._limits, self._max_lag_s)
            for _, alike in groupby(self._deliver(feed, pictures), lambda each: _size(each[1])):
                first = next(alike)
                geometry = Geometry.of(first[1], pictures.pixel_aspect, self._aspect, self._rotate)
                self._take = Take(feed, geometry, first, alike)  # noqa: B031
                yield self._take

    @property
    def status(self) -> StreamStatus:
        reason, feed = self._reason, self._feed
        if reason is not None or feed is None:
            return StreamStatus(False, reason, reason not in (_CONNECTING, _WAITING), 0.0, 0.0, 0.0)
        rates = self._deliveries.per_second(), self._arrivals.per_second()
        return StreamStatus(True, None, False, *rates, round(feed.waiting_s, 2))

    @property
    def latest(self) -> Frame | None:
        """The newest frame that was taken."""
        return self._take.latest if self._take else None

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
                self._deliveries.count()
                yield picture
        except InputError as error:
            feed.end(str(error))

    def _stay_connected(self) -> None:
        retry_s = FIRST_RETRY_S
        while not self._closed:
            started_s = time.monotonic()
            try:
                with Connection(self._address, self._stall_s) as connection:
                    self._receive(connection)
                if time.monotonic() - started_s > LONGEST_RETRY_S + self._stall_s:
                    retry_s = FIRST_RETRY_S
            except StreamError as error:
                self._report(str(error))
                retry_s = LOGIN_RETRY_S if isinstance(error, LoginError) else retry_s
            with self._changed:
                self._changed.wait_for(lambda: self._closed, retry_s)
            retry_s = min(2 * retry_s, LONGEST_RETRY_S)

    def _receive(self, connection: Connection) -> None:
        encoding = Encoding(connection.codec, connection.decoder_name, connection.extradata)
        feed = Feed(encoding, self._keep_s, self._max_lag_s)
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

    def _timed(self, connection: Connection, feed: Feed) -> Iterator[TimedPacket]:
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

    def _report(self, reason: str | None) -> None:
        with self._changed:
            self._reason = _CLOSED if self._closed else reason


def _size(picture: VideoFrame) -> tuple[int, int]:
    return picture.width, picture.height


class _Rate:
    def __init__(self) -> None:
        self._times_s = deque[float](maxlen=2000)

    def count(self) -> None:
        self._times_s.append(time.monotonic())

    def per_second(self) -> float:
        times_s, now_s = self._times_s.copy(), time.monotonic()
        recent = sum(now_s - time_s < _RATE_OVER_S for time_s in times_s)
        return round(recent / min(_RATE_OVER_S, max(now_s - times_s[0], 1)), 1) if recent else 0.0
