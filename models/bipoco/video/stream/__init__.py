"""Read a camera's RTSP stream as the same frames that a file gives."""

from bipoco.video.stream.dialling import Trust
from bipoco.video.stream.live import LiveStream, StreamStatus
from bipoco.video.stream.segment import LiveSegment

__all__ = ["LiveSegment", "LiveStream", "StreamStatus", "Trust"]
