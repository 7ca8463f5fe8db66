"""One frame as a small JPEG."""

import cv2

from bipoco.errors import InputError
from bipoco.video.file_view import VideoFile
from bipoco.video.limits import NO_LIMITS
from bipoco.video.reader import Frame, VideoReader

_JPEG_QUALITY = 85
_SAME_TIME_S = 1e-3


def thumbnail_jpeg(
    video: VideoFile,
    time_s: float,
    *,
    fps: float | None = None,
    aspect: str | None = None,
    rotate: int = 0,
    width: int = 320,
) -> bytes:
    """The frame that a player shows at `time_s`, of a video that has been scored. It is never enlarged."""
    with VideoReader(
        video, fps=fps, aspect=aspect, rotate=rotate, limits=NO_LIMITS, threads=1, start_s=time_s
    ) as reader:
        shown: Frame | None = None
        for frame in reader:
            if shown is not None and frame.time_s > time_s + _SAME_TIME_S:
                break
            shown = frame
        if shown is None:
            raise InputError(f"No frame could be read at {time_s:.2f} s.")
        width = min(width, reader.width)
        image = shown.rgb(width, max(1, round(width * reader.height / reader.width)))
    _, jpeg = cv2.imencode(
        ".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY]
    )
    return jpeg.tobytes()
