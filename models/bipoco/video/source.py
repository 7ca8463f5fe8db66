"""Open a file as video and as nothing else, or say why it is not one."""

import re
from contextlib import ExitStack, suppress
from fractions import Fraction
from typing import Any, Self, cast

import av
from av.container import InputContainer
from av.stream import Discard, Disposition
from av.video.stream import VideoStream

from bipoco.errors import InputError
from bipoco.video.file_view import FileView, VideoFile, open_view
from bipoco.video.structure import bridge_broken_fragments, hide_clusters_before, lacks_mp4_index

TOLERANT_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
"""PyAV 18 refuses a file whose tags aren't UTF-8 unless told otherwise. Later ones have no such option."""

CONTAINERS = (
    *("asf", "avi", "dv", "flv", "gif", "ivf", "live_flv", "matroska", "mov", "mpeg", "mpegts"),
    *("mxf", "nut", "ogg", "rm", "wtv", "yuv4mpegpipe"),
    *("dhav", "hxvs", "ifv", "lvf", "mxg", "nc", "sdr2"),  # camera makers' own
)
RAW_STREAMS = (
    *("av1", "h263", "h264", "hevc", "jpeg_pipe", "m4v", "mjpeg", "mpegvideo", "mpjpeg", "obu"),
    *("vc1", "vvc"),
)
_CLOCK_MAY_JUMP = ("dhav", "live_flv", "mpeg", "mpegts")
_AUDIO_FORMATS = ("aac", "ac3", "aiff", "amr", "flac", "mp3", "wav")
"""Opened only to tell the user that the file holds sound alone."""

_OPEN_OPTIONS = {
    # Playlists and concat lists are formats too. They are not on the list, and no format may open anything.
    "format_whitelist": ",".join(CONTAINERS + RAW_STREAMS + _AUDIO_FORMATS),
    "protocol_whitelist": "none",
    # FFmpeg would otherwise decode the first frames while opening, before their size can be checked.
    "codec_whitelist": "none",
}
_READ_BYTES = 1 << 17
_FILLED_SHARE = 0.95
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image

DEFAULT_FPS = 25.0
_BELIEVABLE_FPS = (1, 240)


class VideoSource:
    """An open file and its main video stream. Matroska leaves out frames before the byte `hide_before`."""

    def __init__(self, video: VideoFile, hide_before: int = 0) -> None:
        with ExitStack() as stack:
            self.file = stack.enter_context(open_view(video))
            bridge_broken_fragments(self.file)
            hide_clusters_before(self.file, hide_before)
            self.container = stack.enter_context(_open_container(self.file))
            self.video_streams = [
                stream for stream in self.container.streams.video if not stream.disposition & _NOT_FOOTAGE
            ]
            if not self.video_streams and lacks_mp4_index(self.file):
                raise InputError(_why_unreadable(self.file))
            self.stream = _main_stream(self.video_streams)
            self.close = stack.pop_all().close
        for other in self.container.streams:
            if other.index != self.stream.index:
                other.discard = Discard.all
        self.format = self.container.format.name.split(",")[0]
        self.has_timestamps = self.format not in RAW_STREAMS
        self.clock_may_jump = self.format in _CLOCK_MAY_JUMP
        self.declared_fps = _declared_fps(self.stream)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def pixel_aspect(self) -> Fraction | None:
        """Some codecs tell only once a frame is decoded."""
        return self.stream.sample_aspect_ratio or self.stream.codec_context.sample_aspect_ratio

    @property
    def claimed_duration_s(self) -> float | None:
        """What the header says, which may be far off."""
        # Matroska keeps each stream's length in a tag; the container's is that of the longest.
        if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.\d+)", self.stream.metadata.get("DURATION", "")):
            return float(tag[1]) * 3600 + float(tag[2]) * 60 + float(tag[3])
        # For a cut AVI, FFmpeg shortens the duration by guesswork but leaves the frame count.
        ticks = self.stream.frames if self.format == "avi" else self.stream.duration
        if ticks and self.stream.time_base:
            return float(ticks * self.stream.time_base)
        return self.container.duration / av.time_base if self.container.duration else None

    def ends_in_other_streams(self) -> bool:
        """Whether sound or data fills the file after the video, as when its clock is late. Reads it all."""
        if len(self.container.streams) == 1:
            return False
        end = 0
        self.file.seek(0)
        with _open_container(self.file) as container, suppress(av.FFmpegError):
            for packet in container.demux():
                end = max(end, (packet.pos or 0) + packet.size)
        return end > _FILLED_SHARE * self.file.size


def has_timestamps(video: VideoFile) -> bool:
    """False for a raw stream. Raises InputError for what is no video."""
    with VideoSource(video) as source:
        return source.has_timestamps


def _open_container(file: FileView) -> InputContainer:
    try:
        options = {"container_options": _OPEN_OPTIONS, "buffer_size": _READ_BYTES, **TOLERANT_METADATA}
        return cast(InputContainer, av.open(file, "r", **options))
    except av.FFmpegError as error:
        raise InputError(_why_unreadable(file)) from error


def _why_unreadable(file: FileView) -> str:
    if file.size == 0:
        return "The file is empty."
    if lacks_mp4_index(file):
        return (
            "This MP4 file has no index (moov box), so its frames can't be found. The recording or the copy "
            "was probably interrupted: export or copy it again."
        )
    head = file.read_at(0, 1024)
    if head.startswith((b"#EXTM3U", b"ffconcat")) or b"<MPD" in head:
        return "The file is a playlist, not a video. Links to other files are never followed."
    return "The file is not a video in a format that BiPOCO can read, or its start is damaged."


def _main_stream(streams: list[VideoStream]) -> VideoStream:
    if not streams:
        raise InputError("The file has no video stream: it holds only audio or other data.")
    decodable = [stream for stream in streams if stream.codec_context is not None]
    if not decodable:
        raise InputError("The video uses a codec that BiPOCO can't decode. Export it as H.264.")
    return max(decodable, key=lambda stream: stream.width * stream.height)


def _declared_fps(stream: VideoStream) -> float | None:
    slowest, fastest = _BELIEVABLE_FPS
    rates = (stream.codec_context.framerate, stream.guessed_rate)
    return next((float(rate) for rate in rates if rate and slowest <= rate <= fastest), None)
