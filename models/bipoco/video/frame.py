"""A decoded frame, converted only when someone looks at it."""

import threading
from dataclasses import dataclass, field

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Colorspace, VideoReformatter

from bipoco.arrays import Image
from bipoco.video.geometry import Geometry

_SCALERS_KEPT = 16


class Scalers(threading.local):
    """Setting a scaler up costs more than using it, so each thread keeps one for each kind of output."""

    def __init__(self) -> None:
        self._by_output: dict[tuple[int, int, str], VideoReformatter] = {}

    def scale(self, picture: VideoFrame, width: int, height: int, pixel_format: str) -> VideoFrame:
        stored_format, resized = picture.format.name, (width, height) != (picture.width, picture.height)
        if resized and pixel_format == "rgb24" and stored_format in ("yuv420p", "yuvj420p"):
            # FFmpeg's fast way to RGB keeps the size, so two steps take half the time of one.
            picture = self.scale(picture, width, height, stored_format)
        output = (width, height, pixel_format)
        if output not in self._by_output:
            if len(self._by_output) == _SCALERS_KEPT:
                self._by_output.clear()
            self._by_output[output] = VideoReformatter()
        # Grey is the stored brightness. Converting it to another matrix's would take three times as long.
        matrix = Colorspace.ITU601 if pixel_format == "gray" else None
        return self._by_output[output].reformat(
            picture,
            *output,
            src_colorspace=matrix,
            dst_colorspace=matrix,
            interpolation="AREA",
            dst_color_range="JPEG" if pixel_format in ("gray", "rgb24") else None,
            threads=1,
        )


@dataclass(frozen=True, eq=False)
class Frame:
    """Stays valid after later frames are read, and may be used from any thread.

    Images are upright, with values from 0 to 255, and the caller's to draw on.
    """

    index: int
    time_s: float
    _picture: VideoFrame
    _geometry: Geometry
    _scalers: Scalers
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def is_key(self) -> bool:
        return self._picture.key_frame

    def some_pixels(self) -> Image:
        """A sparse grid of the stored bytes, with the noise that scaling would smooth away."""
        plane = self._picture.planes[0]
        rows = np.frombuffer(plane, np.uint8).reshape(-1, abs(plane.line_size))  # type: ignore[call-overload]
        step = max(plane.height // 90, 1)
        return np.array(rows[: plane.height : step, : plane.width : step], np.uint8)

    def gray(self, width: int, height: int) -> Image:
        """(height, width)"""
        return self._convert(width, height, "gray")

    def rgb(self, width: int, height: int) -> Image:
        """(height, width, 3)"""
        return self._convert(width, height, "rgb24")

    def _convert(self, width: int, height: int, pixel_format: str) -> Image:
        with self._lock:  # PyAV changes the picture's colour tags while it scales.
            scaled = self._scalers.scale(
                self._picture, *self._geometry.stored_size(width, height), pixel_format
            )
        image = np.asarray(scaled.to_ndarray(), np.uint8)
        return self._geometry.upright(image.copy() if scaled is self._picture else image)
