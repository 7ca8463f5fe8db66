"""An unbroken run of a camera's frames."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from av.video.frame import VideoFrame

from bipoco.errors import InputError
from bipoco.video.frame import Frame, Scalers
from bipoco.video.geometry import Geometry
from bipoco.video.stream.feed import Feed

_SAME_TIME_S = 1e-6


class LiveSegment:
    """Like a file, it has one size, its frames count from 0 and start at 0 s, and it ends. Iterate once."""

    def __init__(
        self,
        feed: Feed,
        geometry: Geometry,
        first: tuple[float, VideoFrame],
        rest: Iterator[tuple[float, VideoFrame]],
    ) -> None:
        self.size = geometry.width, geometry.height
        self.warnings = geometry.warnings
        self._feed, self._geometry, self._rest, self._scalers = feed, geometry, rest, Scalers()
        self._origin_s, picture = first
        self._stored_size = picture.width, picture.height
        self.latest = Frame(0, 0.0, picture, geometry, self._scalers)

    def __iter__(self) -> Iterator[Frame]:
        yield self.latest
        last = None
        for index, (time_s, picture) in enumerate(self._rest, 1):
            time_s = round(time_s - self._origin_s, 9)
            if picture is last:  # Frames that share a still picture must share its lock.
                self.latest = replace(self.latest, index=index, time_s=time_s)
            else:
                self.latest, last = Frame(index, time_s, picture, self._geometry, self._scalers), picture
            yield self.latest

    def wall_time(self, time_s: float) -> float:
        """When that moment was filmed, in seconds since the epoch by this machine's clock."""
        return self._feed.wall_clock.at(self._origin_s + time_s)

    def save(self, path: str | Path, start_s: float, end_s: float) -> float:
        """Copy what is still kept of that stretch, from the key frame before it, to a file for VideoReader.

        Gives the time in this segment of the file's first frame. Any thread may save, also after its end.
        """
        start_s, end_s = (self._origin_s + max(0, time_s) + _SAME_TIME_S for time_s in (start_s, end_s))
        first_s = self._feed.save(Path(path), start_s, end_s, self._stored_size)
        if first_s is None:
            raise InputError("That stretch of the stream is no longer kept.")
        return first_s - self._origin_s
