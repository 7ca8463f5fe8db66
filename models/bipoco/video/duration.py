"""Refuse an overlong video before decoding it, on the evidence of its packets and not of its header."""

import math
from itertools import islice

from bipoco.video.file_view import VideoFile
from bipoco.video.limits import VideoLimits
from bipoco.video.packets import Packets
from bipoco.video.source import VideoSource

_SAMPLE_PACKETS = 250


def check_duration(video: VideoFile, fps: float | None, limits: VideoLimits) -> None:
    """A video that slips through, say because its header claims too little, is refused while it is read."""
    if math.isinf(limits.max_duration_s):
        return
    with VideoSource(video) as source:
        packets = Packets(source, fps)
        remaining = iter(packets)
        if sum(1 for _ in islice(remaining, _SAMPLE_PACKETS)) == _SAMPLE_PACKETS:
            claimed_s = None if packets.counted_fps else source.claimed_duration_s
            by_size_s = packets.latest_s * source.file.size / max(packets.position, 1)
            if (claimed_s or by_size_s) <= limits.max_duration_s:
                return
            if packets.seek(limits.max_duration_s):
                remaining = iter(packets)
        limits.check_duration(packets.latest_s)
        for _ in remaining:
            limits.check_duration(packets.latest_s)
