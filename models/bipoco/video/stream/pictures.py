"""Decode a feed, and thin its pictures when whoever takes them falls behind."""

import math
import time
from collections.abc import Iterator
from fractions import Fraction
from typing import cast

import av
from av.video.frame import VideoFrame

from bipoco.errors import InputError
from bipoco.video.decoding import Decoder
from bipoco.video.deinterlacing import deinterlace
from bipoco.video.limits import VideoLimits
from bipoco.video.packets import TimedPacket
from bipoco.video.stream.feed import Feed

THINNED_STEP_S = 0.12
"""About 8 frames a second, at which people can still be followed."""

_MOST_PACKETS_WITHOUT_A_PICTURE = 500
_LONGEST_SILENCE_S = 1.0


class Pictures:
    """Every picture while the lag is under half of `max_lag_s`, then some, and none that is past it."""

    def __init__(self, feed: Feed, limits: VideoLimits, max_lag_s: float) -> None:
        self._feed, self._max_lag_s = feed, max_lag_s
        self._context = cast(av.VideoCodecContext, av.CodecContext.create(feed.encoding.decoder_name, "r"))
        self._context.extradata = feed.encoding.extradata or None
        self._decoder = Decoder(self._context, limits, threads=1, reorder_frames=0)
        self._arrived_s = 0.0
        self._packets_without_a_picture = 0

    def __iter__(self) -> Iterator[tuple[float, VideoFrame]]:
        """Times rise strictly. Raises InputError for video that is too large or can't be decoded."""
        given_s, asked_s = -math.inf, -math.inf
        for decoded in deinterlace(self._decoder.decode(self._packets())):
            self._packets_without_a_picture = 0
            if decoded.stamp_s is None or decoded.stamp_s <= given_s:
                continue
            now_s = time.monotonic()
            lag_s = now_s - self._arrived_s
            if (
                lag_s <= self._max_lag_s / 2
                or (lag_s <= self._max_lag_s and decoded.stamp_s - given_s >= THINNED_STEP_S - 1e-3)
                or now_s - asked_s > _LONGEST_SILENCE_S  # Decoding alone is too slow.
            ):
                yield decoded.stamp_s, decoded.picture
                given_s, asked_s = decoded.stamp_s, time.monotonic()

    @property
    def pixel_aspect(self) -> Fraction | None:
        return self._context.sample_aspect_ratio

    def _packets(self) -> Iterator[TimedPacket]:
        for received in self._feed:
            self._arrived_s = received.arrived_s
            self._packets_without_a_picture += 1
            if self._packets_without_a_picture > _MOST_PACKETS_WITHOUT_A_PICTURE:
                raise InputError("The camera's video can't be decoded. Switch off its stream encryption.")
            packet = cast("av.Packet[av.VideoStream]", av.Packet(received.data))
            yield TimedPacket(packet, received.time_s, damaged=False)
