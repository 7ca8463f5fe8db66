"""Tell from packets' sizes when a large picture stands still, so that its packets can wait undecoded."""

import math
import time

import cv2
import numpy as np
from av.video.frame import VideoFrame

from bipoco.arrays import Image
from bipoco.video.frame import Scalers
from bipoco.video.stream.feed import Received

LEAST_PIXELS = 1280 * 720
"""Smaller pictures cost little to decode."""

LONGEST_HOLD_S = 4.2
"""Motion that no packet's size betrays is found at the next key frame, so at most this much later."""

_SMALL_SHARE = 0.1
"""Of a key frame's size."""

_GROWTH, _GROWTH_BYTES = 1.25, 60
_MISLED_FOR_S = 600
_THUMBNAIL = (256, 144)
_CHANGED_LEVELS = 12
_CLOCK_PIXELS = 30
"""Of a thumbnail. The digits of a clock in the picture change no more."""


class Stillness:
    def __init__(self) -> None:
        self._scalers = Scalers()
        self._key: Received | None = None
        self._key_thumbnail: Image | None = None
        self._may_be_still = self._keys_match = False
        self._largest = self._still_bytes = 0.0
        self._latest_s = -math.inf
        self._not_before = 0.0

    def see(self, picture: VideoFrame) -> None:
        """Give it each picture that was decoded in the usual way."""
        if picture.key_frame and picture.width * picture.height >= LEAST_PIXELS and self._may_be_still:
            self._keys_match = self.is_unchanged(picture)

    def starts_at(self, packet: Received) -> bool:
        """Give it each packet that is to be decoded. True for a key frame that follows a still stretch."""
        is_reordered, self._latest_s = packet.time_s < self._latest_s, packet.time_s
        if is_reordered:  # B-frames may lean on frames from before their key frame.
            self._not_before = math.inf
        if not packet.is_key:
            self._largest = max(self._largest, len(packet.data))
            return False
        before, self._key = self._key, packet
        largest, self._largest = self._largest, 0
        self._still_bytes = largest * _GROWTH + _GROWTH_BYTES
        self._may_be_still = (
            before is not None
            and packet.time_s - before.time_s <= LONGEST_HOLD_S
            and 0 < largest < _SMALL_SHARE * len(packet.data)
            and time.monotonic() > self._not_before
        )
        self._keys_match &= self._may_be_still
        return self._keys_match

    def may_hold(self, key: Received, packet: Received) -> bool:
        is_small = packet.is_key or len(packet.data) <= self._still_bytes
        return is_small and 0 < packet.time_s - key.time_s <= LONGEST_HOLD_S

    def is_unchanged(self, key: VideoFrame) -> bool:
        """Since the key frame that it was last asked about."""
        before = self._key_thumbnail
        self._key_thumbnail = np.array(self._scalers.scale(key, *_THUMBNAIL, "gray").to_ndarray(), np.uint8)
        if before is None or key.interlaced_frame:
            return False
        return bool(np.sum(cv2.absdiff(before, self._key_thumbnail) > _CHANGED_LEVELS) <= _CLOCK_PIXELS)

    def was_misled(self) -> None:
        """Something moved and the packets stayed small, as at a constant bit rate."""
        self._not_before = max(self._not_before, time.monotonic() + _MISLED_FOR_S)
