"""A copy of any video that browsers can play."""

from collections.abc import Iterator
from pathlib import Path

from bipoco.arrays import Image
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.video.encoding import even_size, write_mp4
from bipoco.video.file_view import VideoFile
from bipoco.video.limits import NO_LIMITS
from bipoco.video.reader import VideoReader

LONGEST_SIDE = 1280
_QUALITY_CRF = 25


def write_preview(
    video: VideoFile,
    out: str | Path,
    *,
    fps: float | None = None,
    aspect: str | None = None,
    rotate: int = 0,
    on_progress: ProgressCallback = ignore_progress,
) -> None:
    """Write a silent MP4 of a video that has been scored. Each frame plays at its `time_s`."""
    with VideoReader(video, fps=fps, aspect=aspect, rotate=rotate, limits=NO_LIMITS) as reader:
        size = even_size(reader.width, reader.height, min(1, LONGEST_SIDE / max(reader.width, reader.height)))

        def images() -> Iterator[tuple[float, Image]]:
            for frame in reader:
                on_progress(reader.progress)
                yield frame.time_s, frame.rgb(*size)

        write_mp4(Path(out), images(), size, reader.nominal_fps, _QUALITY_CRF)
