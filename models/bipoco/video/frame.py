"""A decoded frame, converted only when someone looks at it."""

import threading
from dataclasses import dataclass, field

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter

from bipoco.arrays import Image
from bipoco.video.geometry import Geometry


class Scalers(threading.local):
    """Setting a scaler up costs more than using it, so each thread keeps one for each kind of output."""

    def __init__(self) -> None:
        self.by_output: dict[tuple[int, int, str], VideoReformatter] = {}


@dataclass(frozen=True, eq=False)
class Frame:
    index: int
    time_s: float
    picture: VideoFrame
    geometry: Geometry
    scalers: Scalers
    lock: threading.Lock = field(default_factory=threading.Lock)

    def gray(self, width: int, height: int) -> Image:
        return self._convert(width, height, "gray")

    def rgb(self, width: int, height: int) -> Image:
        return self._convert(width, height, "rgb24")

    def _convert(self, width: int, height: int, pixel_format: str) -> Image:
        output = (*self.geometry.stored_size(width, height), pixel_format)
        scaler = self.scalers.by_output.setdefault(output, VideoReformatter())
        with self.lock:
            scaled = scaler.reformat(self.picture, *output, dst_color_range="JPEG", threads=1)
        return self.geometry.upright(np.asarray(scaled.to_ndarray(), np.uint8))
