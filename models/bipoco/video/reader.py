"""Read a video as upright frames with rising times."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import Self

from bipoco.errors import InputError
from bipoco.video.blindness import ViewMonitor
from bipoco.video.bookmarks import Bookmark, resume
from bipoco.video.browsers import plays_in_browsers
from bipoco.video.bursts import SPAN_S, spread_bursts
from bipoco.video.decoding import Decoded, Decoder
from bipoco.video.deinterlacing import deinterlace
from bipoco.video.duration import check_duration
from bipoco.video.file_view import VideoFile
from bipoco.video.frame import Frame, Scalers
from bipoco.video.geometry import Geometry
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits
from bipoco.video.losses import STEADY_PAUSE_S, Losses, LossFinder
from bipoco.video.packets import Packets, TimedPacket, from_key_frame
from bipoco.video.source import DEFAULT_FPS, VideoSource
from bipoco.video.structure import is_cut_short
from bipoco.video.timing import FrameClock
from bipoco.video_info import Gap, VideoInfo

__all__ = ["Frame", "VideoHeader", "VideoLimits", "VideoReader", "probe_video"]

DECODER_THREADS = min(4, os.cpu_count() or 1)
"""For large pictures. Each thread holds frames of its own, and more would only wait for the models."""

MAX_PACKETS_BEFORE_A_PICTURE = 3000
"""After this many, only the packets that follow a key frame are tried."""

_PACKETS_TRIED_AT_A_KEY_FRAME = 100
_KEY_FRAMES_TRIED = 30

FPS_RANGE = (0.01, 1000.0)

_SKIP_MARGIN_S = 0.5
"""The frames just before a key frame may be stored after it."""


@dataclass(frozen=True)
class VideoHeader:
    """`browser_playable`: browsers show the file itself with the size and times that the reader gives.

    `media_type` is the type to serve such a file as. `lost_start_s` is how long the recording ran before its
    first picture, from which times count.
    """

    width: int
    height: int
    browser_playable: bool
    media_type: str
    lost_start_s: float = 0.0


def probe_video(
    path: VideoFile,
    limits: VideoLimits = DEFAULT_LIMITS,
    *,
    fps: float | None = None,
    aspect: str | None = None,
    rotate: int = 0,
) -> VideoHeader:
    """Decode one frame. Raises InputError, or LimitError, with the reason why the file can't be scored."""
    with VideoReader(path, fps=fps, aspect=aspect, rotate=rotate, limits=limits, threads=1) as reader:
        return reader.header


class VideoReader:
    """Iterate once; `warnings` and `gaps` are complete at the end.

    `fps` replaces the file's timestamps. `aspect`, such as "16:9", replaces the picture's shape, and `rotate`
    then turns it clockwise. `start_s` skips, undecoded, to a key frame before that time, and `start_at`
    to a bookmark: frames keep their times, but their indexes count from there.
    """

    def __init__(
        self,
        path: VideoFile,
        *,
        fps: float | None = None,
        aspect: str | None = None,
        rotate: int = 0,
        limits: VideoLimits = DEFAULT_LIMITS,
        threads: int = DECODER_THREADS,
        start_s: float = 0.0,
        start_at: Bookmark | None = None,
    ) -> None:
        if fps is not None and not FPS_RANGE[0] <= fps <= FPS_RANGE[1]:
            raise InputError(f"The frame rate must lie between {FPS_RANGE[0]:g} and {FPS_RANGE[1]:g}.")
        with ExitStack() as stack:
            self._source = source = stack.enter_context(VideoSource(path))
            decoder = Decoder(source.stream.codec_context, limits, threads)
            check_duration(path, fps, limits)
            self._packets = Packets(source, fps)
            self.nominal_fps = self._packets.counted_fps or source.declared_fps or DEFAULT_FPS
            self._first: Decoded | None = None
            self._decoded = decoder.decode(self._until_hopeless(self._evened(self._packets)))
            self._first = first = self._first_picture()
            self._origin_s = first.stamp_s or 0.0
            self._geometry = Geometry.of(first.picture, source.pixel_aspect, aspect, rotate)
            lost_start_s = self._origin_s - self._packets.shown_from_s
            if start_at or start_s > _SKIP_MARGIN_S:
                skipping, packets = self._skip(path, fps, start_at or start_s, stack)
                decoder = Decoder(skipping.stream.codec_context, limits, threads)
                self._first, self._decoded = None, decoder.decode(packets)
            self._close = stack.pop_all().close
        self.width, self.height = self._geometry.width, self._geometry.height
        as_stored = fps is None and not rotate and lost_start_s <= 0
        playable = as_stored and plays_in_browsers(source, first, self._geometry)
        media_type = "video/mp4" if source.format == "mov" else "video/webm"
        self.header = VideoHeader(self.width, self.height, playable, media_type, max(lost_start_s, 0))
        self.opening_warnings = _opening_warnings(source, fps, lost_start_s) + self._geometry.warnings
        self.rotate, self._limits = rotate, limits
        self._clock = FrameClock(self.nominal_fps)
        self.losses = Losses()
        self.monitor: ViewMonitor | None = None
        """With one, `warnings` also tell where the picture is frozen, covered or turned."""
        self.stamp_s: float | None = None
        """The latest frame's own time, on the clock of the packets and of bookmarks."""
        self._count, self._start_s, self._last_s, self._finished = 0, 0.0, 0.0, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()
        # The generator refers back to the reader, and would hold the decoder's frames until a collection.
        self._decoded = iter(())

    def __iter__(self) -> Iterator[Frame]:
        scalers, finder, resets_s = Scalers(), LossFinder(self.losses), self._packets.clock.resets_s
        decoded = chain([self._first] if self._first else [], self._decoded)
        for frame, stamp_s in self._clock.run(deinterlace(decoded)):
            if self._first and not self._count:
                self._origin_s = stamp_s
            time_s = round(stamp_s - self._origin_s, 9)
            self._start_s = self._start_s if self._count else time_s
            self._limits.check_duration(time_s)
            finder.observe(frame, time_s, self._clock)
            self.losses.resets_s += [each - self._origin_s for each in resets_s[len(self.losses.resets_s) :]]
            self.stamp_s = frame.stamp_s
            self._count, self._last_s = self._count + 1, time_s
            upright = Frame(self._count - 1, time_s, frame.picture, self._geometry, scalers)
            if self.monitor:
                self.monitor.watch(upright)
                self.losses.add_blind(self.monitor, time_s)
            yield upright
        self._finish()

    @property
    def progress(self) -> float:
        return 1.0 if self._finished else min(self._packets.position / self._source.file.size, 1.0)

    @property
    def gaps(self) -> list[Gap]:
        return self.losses.gaps

    @property
    def warnings(self) -> list[str]:
        return self.opening_warnings + self.losses.describe()

    def info(self) -> VideoInfo:
        size, span_s = (self.width, self.height), (self._start_s, self._last_s)
        return self.losses.info(size, self._count, span_s, self._clock.step_s)

    def _skip(
        self, path: VideoFile, fps: float | None, to: Bookmark | float, stack: ExitStack
    ) -> tuple[VideoSource, Iterator[TimedPacket]]:
        if isinstance(to, Bookmark):
            source, self._packets, packets = resume(path, fps, to, stack)
            return source, self._evened(packets)
        source = stack.enter_context(VideoSource(path))
        self._packets, from_s = Packets(source, fps), self._origin_s + to - _SKIP_MARGIN_S
        # Bursts are evened out as in a whole reading only after a run-up.
        return source, from_key_frame(self._evened(self._packets.near(from_s - 2 * SPAN_S)), from_s)

    def _evened(self, packets: Iterable[TimedPacket]) -> Iterator[TimedPacket]:
        return iter(packets) if self._packets.counted_fps else spread_bursts(packets, self.nominal_fps)

    def _until_hopeless(self, packets: Iterable[TimedPacket]) -> Iterator[TimedPacket]:
        """Decoding is dear and reading is not, so look for a key frame to the end of the file."""
        packets_left, key_frames_left = MAX_PACKETS_BEFORE_A_PICTURE, _KEY_FRAMES_TRIED
        for timed in packets:
            if self._first is None:
                if timed.packet.is_keyframe and packets_left < _PACKETS_TRIED_AT_A_KEY_FRAME:
                    if not key_frames_left:
                        return
                    packets_left, key_frames_left = _PACKETS_TRIED_AT_A_KEY_FRAME, key_frames_left - 1
                if not packets_left:
                    continue
                packets_left -= 1
            yield timed

    def _first_picture(self) -> Decoded:
        first = next(self._decoded, None)
        if first is None:
            raise InputError("No frame of the video could be decoded: it is damaged, encrypted or empty.")
        if self._source.format == "jpeg_pipe" and not self._packets.latest_s:
            raise InputError("The file is a still picture, not a video.")
        return first

    def _finish(self) -> None:
        self._finished = True
        step_s = self._clock.step_s
        end_s, expected_end_s = self._last_s + step_s, self._packets.shown_until_s - self._origin_s + step_s
        claimed_s = 0.0 if self._packets.counted_fps else self._source.claimed_duration_s or 0.0
        if self._ends_early(end_s, claimed_s):
            self.losses.cut_at_s = end_s
            if claimed_s <= self._limits.max_duration_s:
                expected_end_s = max(expected_end_s, claimed_s)
        if expected_end_s - end_s > 1.5 * step_s:
            self.losses.add_gap(end_s, expected_end_s)

    def _ends_early(self, end_s: float, claimed_s: float) -> bool:
        """A claimed duration is believed only if bytes are missing, or left unread, to go with it."""
        if self._packets.ends_in_damage or is_cut_short(self._source.file):
            return True
        unread_share = 1 - self._packets.position / self._source.file.size
        if claimed_s <= end_s + STEADY_PAUSE_S or unread_share <= 0.5 * (1 - end_s / claimed_s):
            return False
        return not self._source.ends_in_other_streams()


def _opening_warnings(source: VideoSource, fps: float | None, lost_start_s: float) -> list[str]:
    warnings = []
    if lost_start_s > STEADY_PAUSE_S:
        warnings.append(f"The first {lost_start_s:.2f} s can't be decoded; times count from the end of them.")
    if fps is None and not source.has_timestamps:
        warnings.append(
            f"This raw stream has no timestamps; {source.declared_fps or DEFAULT_FPS:g} frames a second were "
            "assumed. A wrong rate makes people seem faster or slower: give the true one as fps."
        )
    if len(source.video_streams) > 1:
        warnings.append(
            f"The file has {len(source.video_streams)} video streams; only the largest was read "
            f"(stream {source.stream.index})."
        )
    return warnings
