"""Read a camera's RTSP stream as the same frames that a file gives."""

from bipoco.video.stream.live import LiveStream, StreamStatus
from bipoco.video.stream.take import Take

__all__ = ["LiveStream", "StreamStatus", "Take"]
