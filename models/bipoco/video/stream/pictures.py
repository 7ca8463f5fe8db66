"""Decode a feed, but only the key frames of a still picture, and leave frames out for a slow reader."""

import math
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from fractions import Fraction
from itertools import chain
from typing import cast

import av
from av.video.frame import VideoFrame

from bipoco.errors import InputError
from bipoco.video.decoding import Decoder
from bipoco.video.deinterlacing import deinterlace
from bipoco.video.limits import VideoLimits
from bipoco.video.packets import TimedPacket
from bipoco.video.stream.feed import Feed, Received
from bipoco.video.stream.stillness import Stillness

THINNED_STEP_S = 0.12
"""About 8 frames a second, at which people can still be followed."""

_RECENT_S = 5.0
_MOST_PACKETS_WITHOUT_A_PICTURE = 500
_LONGEST_SILENCE_S = 1.0

Timed = tuple[float, VideoFrame]


class Pictures:
    """Every picture while the lag is under half of `max_lag_s`, and then some.

    Past `max_lag_s` it jumps to the present. People can be followed through unbroken runs of frames, and
    at less cost than through as many scattered ones.
    """

    def __init__(self, feed: Feed, limits: VideoLimits, max_lag_s: float) -> None:
        self._feed, self._max_lag_s = feed, max_lag_s
        self._context = cast(av.VideoCodecContext, av.CodecContext.create(feed.encoding.decoder_name, "r"))
        self._context.extradata = feed.encoding.extradata or None
        self._decoder = Decoder(self._context, limits, threads=1, reorder_frames=0)
        self._stillness = Stillness()
        self._arrived_s = 0.0
        self._packets_without_a_picture = 0
        self._given_s = deque[float](maxlen=1000)
        self._left_out_at = self._jumped_at = self._woke_at = -math.inf
        self._is_jumping = False

    @property
    def pixel_aspect(self) -> Fraction | None:
        return self._context.sample_aspect_ratio

    @property
    def is_thinning(self) -> bool:
        return time.monotonic() - self._left_out_at < _RECENT_S

    @property
    def fps(self) -> float:
        """Of the pictures that were given, over the latest few seconds of video."""
        given_s = self._given_s.copy()
        first = next((at for at, each in enumerate(given_s) if given_s[-1] - each <= _RECENT_S), 0)
        first = max(first - 1, 0)
        return (
            round((len(given_s) - 1 - first) / (given_s[-1] - given_s[first]), 1) if len(given_s) > 1 else 0
        )

    def __iter__(self) -> Iterator[Timed]:
        """Times rise strictly. Raises InputError for video that is too large or can't be decoded."""
        given_s, asked_at = -math.inf, -math.inf
        for time_s, picture in self._pictures():
            if time_s <= given_s:
                continue
            now = time.monotonic()
            # Where decoding alone is too slow, nothing would ever be recent enough.
            if self._is_wanted(now, time_s - given_s) or now - asked_at > _LONGEST_SILENCE_S:
                self._given_s.append(time_s)
                yield time_s, picture
                given_s, asked_at = time_s, time.monotonic()
            else:
                self._left_out_at = now

    def _is_wanted(self, now: float, step_s: float) -> bool:
        # What ended a still stretch may be a fall, whose frames must not pay for decoding that stretch.
        allowed_s = self._max_lag_s * (2 if now - self._woke_at < 2 * _RECENT_S else 1)
        lag = (now - self._arrived_s) / allowed_s
        self._is_jumping = lag > (0.15 if self._is_jumping else 1)
        # What is jumped over must still be decoded, but only the frames that later ones are built on.
        self._context.skip_frame = "NONREF" if self._is_jumping else "DEFAULT"
        if self._is_jumping:
            self._jumped_at = now
            return False
        return lag <= 0.5 or now - self._jumped_at < 2 * _RECENT_S or step_s >= THINNED_STEP_S - 1e-3

    def _pictures(self) -> Iterator[Timed]:
        packets, held = self._arriving(), list[Received]()
        while True:
            still_from: list[Received] = []
            for time_s, picture in self._decode(chain(held, self._until_still(packets, still_from))):
                self._stillness.see(picture)
                yield time_s, picture
            if not still_from:
                return
            held = yield from self._while_still(still_from[0], packets)
            self._woke_at = time.monotonic()

    def _arriving(self) -> Iterator[Received]:
        for received in self._feed:
            self._arrived_s = received.arrived_s
            yield received

    def _until_still(self, packets: Iterator[Received], still_from: list[Received]) -> Iterator[Received]:
        for received in packets:
            if self._stillness.starts_at(received):
                still_from.append(received)
                return
            yield received

    def _while_still(
        self, key: Received, packets: Iterator[Received]
    ) -> Generator[Timed, None, list[Received]]:
        """Repeats a key frame once the next proves that nothing moved. Returns what is left to decode."""
        held, shown = [key], list(self._decode([key]))
        if not (shown and self._stillness.is_unchanged(shown[0][1])):
            return held
        yield shown[0]
        for received in packets:
            if not self._stillness.may_hold(held[0], received):
                return [*held, received]
            if received.is_key:
                following = list(self._decode([received]))
                if not (following and self._stillness.is_unchanged(following[0][1])):
                    self._stillness.was_misled()
                    return [*held, received]
                yield from ((each.time_s, shown[0][1]) for each in held[1:])
                yield following[0]
                held, shown = [], following
            held.append(received)
        return held

    def _decode(self, packets: Iterable[Received]) -> Iterator[Timed]:
        """They start at a key frame."""
        for decoded in deinterlace(self._decoder.decode(map(self._timed, packets))):
            self._packets_without_a_picture = 0
            if decoded.stamp_s is not None:
                yield decoded.stamp_s, decoded.picture
        self._context.flush_buffers()

    def _timed(self, received: Received) -> TimedPacket:
        self._packets_without_a_picture += 1
        if self._packets_without_a_picture > _MOST_PACKETS_WITHOUT_A_PICTURE:
            raise InputError("The camera's video can't be decoded. Switch off its stream encryption.")
        packet = cast("av.Packet[av.VideoStream]", av.Packet(received.data))
        return TimedPacket(packet, received.time_s, damaged=False)
