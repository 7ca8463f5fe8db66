"""One frame as a small JPEG."""

from bipoco.errors import InputError
from bipoco.video.encoding import encode_jpeg
from bipoco.video.file_view import VideoFile
from bipoco.video.limits import NO_LIMITS
from bipoco.video.reader import Frame, VideoReader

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
    return encode_jpeg(image)
