"""Tell whether a file can be shown in a browser as it is, with overlays drawn in step."""

from itertools import islice

import av
import numpy as np
from av.video.stream import VideoStream

from bipoco.video.bursts import BURST_STEP_S
from bipoco.video.continuity import DAY_S
from bipoco.video.decoding import Decoded
from bipoco.video.geometry import Geometry
from bipoco.video.source import VideoSource

_MP4_CODECS = {"h264", "aac", "mp3", "mp3float"}
_WEBM_CODECS = {"vp8", "vp9", "opus", "vorbis"}
_SAME_TIME_S = 0.02
_LONGER_SOUND_S = 5.0
_INDEX_ROWS_READ = 100_000


def plays_in_browsers(source: VideoSource, first: Decoded, geometry: Geometry) -> bool:
    """Errs towards no: the price is only a preview."""
    container, stream, picture = source.container, source.stream, first.picture
    if source.format == "mov" and stream.frames:  # Fragmented files have no count, and seek badly.
        codecs = _MP4_CODECS
    elif source.format == "matroska" and container.duration and b"webm" in source.file.read_at(0, 64):
        codecs = _WEBM_CODECS
    else:
        return False
    played = [stream, *container.streams.audio]
    start_s = float((stream.start_time or 0) * (stream.time_base or 0))
    duration_s = (container.duration or 0) / av.time_base
    return (
        all(each.codec_context is not None and each.codec_context.name in codecs for each in played)
        and len(source.video_streams) == 1
        and picture.format.name in ("yuv420p", "yuvj420p")
        and not picture.interlaced_frame
        and not first.near_damage
        and not geometry.is_mirrored
        and geometry.stored_size(geometry.width, geometry.height) == (picture.width, picture.height)
        and abs(start_s) < _SAME_TIME_S
        and duration_s < min((source.claimed_duration_s or 0) + _LONGER_SOUND_S, DAY_S)
        and not _has_bursts(stream)
    )


def _has_bursts(stream: VideoStream) -> bool:
    """By the file's index. The reader evens them out, and a browser would not."""
    ticks = [entry.timestamp for entry in islice(stream.index_entries, _INDEX_ROWS_READ)]
    close = np.diff(ticks) * float(stream.time_base or 0) < BURST_STEP_S
    return bool((close[1:] & close[:-1]).any() and not close.all())
