"""Release 0.1.0 learned from recorders' squeezed pictures as they were stored, without stretching them."""

import math
from dataclasses import replace
from pathlib import Path

from bipoco.prototypes.input.recording import Input, MotionRecording, Source, is_plain_video
from bipoco.video.limits import VideoLimits
from bipoco.video.reader import probe_video
from bipoco.video.shape import recorder_aspect, stretched


def in_learned_shape(given: Input, diagonal_px: float, limits: VideoLimits) -> Input:
    """The video, left squeezed if the model's pictures were. Their diagonal is all that the model keeps."""
    squared = round(diagonal_px**2)
    sizes = ((math.isqrt(squared - height**2), height) for height in range(1, math.isqrt(squared)))
    squeezed = {
        stretched(width, height, aspect): f"{width}:{height}"
        for width, height in sizes
        if width**2 + height**2 == squared and (aspect := recorder_aspect(width, height))
    }
    if not squeezed or isinstance(given, MotionRecording) or not is_plain_video(given):
        return given
    source = given if isinstance(given, Source) else Source(given)
    if source.aspect or source.rotate:
        return source
    header = probe_video(Path(source.path), limits, fps=source.fps)
    return replace(source, aspect=squeezed.get((header.width, header.height)))
