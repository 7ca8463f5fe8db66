"""A moment or a few seconds of footage with its skeletons, over the picture or on a plain ground."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from bipoco.arrays import Image
from bipoco.errors import InputError
from bipoco.exports.canvas import Canvas
from bipoco.exports.overlay import draw_tracks
from bipoco.exports.zones import draw_zones
from bipoco.results.events import DEFAULT_THRESHOLD
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.video.encoding import encode_jpeg, write_mp4
from bipoco.video.file_view import VideoFile
from bipoco.video.frame import Frame
from bipoco.video.limits import NO_LIMITS
from bipoco.video.reader import VideoReader
from bipoco.zones.settings import Zone

LONGEST_SIDE = 960
"""Small enough to make while someone waits."""

FPS = 15
_CLIP_CRF = 24
_SAME_TIME_S = 1e-3

_TRACKS_REACH_S = 0.3
"""A busy worker scores only some frames. The others show the nearest skeletons."""


@dataclass(frozen=True)
class Excerpt:
    """`size` is the upright picture's. The video's first frame is at `video_start_s` on the tracks' clock."""

    video: VideoFile | None
    tracks: ScoredTracks
    size: tuple[int, int]
    start_s: float
    end_s: float
    video_start_s: float = 0
    fps: float | None = None
    aspect: str | None = None
    rotate: int = 0
    zones: Sequence[Zone] = ()


def still_jpeg(
    frame: Frame | None,
    tracks: ScoredTracks,
    size: tuple[int, int],
    width: int | None,
    zones: Sequence[Zone] = (),
) -> bytes:
    """`tracks` are those of this one frame."""
    return encode_jpeg(_draw(frame, tracks, _canvas(size, width), zones))


def excerpt_jpeg(excerpt: Excerpt, width: int | None) -> bytes:
    """Its first moment."""
    with closing(_frames(replace(excerpt, end_s=np.inf))) as frames:
        for time_s, frame in frames:
            return still_jpeg(frame, _tracks_at(excerpt.tracks, time_s), excerpt.size, width, excerpt.zones)
    raise InputError(f"No frame could be read at {excerpt.start_s:.2f} s.")


def narrowed_jpeg(jpeg: bytes, width: int) -> bytes:
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    if image is None or width >= image.shape[1]:
        return jpeg
    size = _canvas((image.shape[1], image.shape[0]), width).size
    return encode_jpeg(np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8))


def write_excerpts(excerpts: Sequence[Excerpt], out: Path) -> None:
    """One after the other, as H.264 MP4."""
    canvas = _canvas(excerpts[0].size, None)

    def images() -> Iterator[tuple[float, Image]]:
        elapsed_s, latest_s = 0.0, -np.inf
        for excerpt in excerpts:
            with closing(_frames(excerpt)) as frames:
                for time_s, frame in frames:
                    if (clip_s := elapsed_s + max(0, time_s - excerpt.start_s)) - latest_s >= 0.75 / FPS:
                        latest_s = clip_s
                        yield clip_s, _draw(frame, _tracks_at(excerpt.tracks, time_s), canvas, excerpt.zones)
            elapsed_s += excerpt.end_s - excerpt.start_s

    write_mp4(out, images(), canvas.size, FPS, _CLIP_CRF)


def _frames(excerpt: Excerpt) -> Generator[tuple[float, Frame | None], None, None]:
    if excerpt.video is None:
        time_s = excerpt.start_s
        while time_s <= excerpt.end_s:
            yield time_s, None
            time_s += 1 / FPS
        return
    with VideoReader(
        excerpt.video,
        fps=excerpt.fps,
        aspect=excerpt.aspect,
        rotate=excerpt.rotate,
        limits=NO_LIMITS,
        threads=1,
        start_s=max(0, excerpt.start_s - excerpt.video_start_s),
    ) as reader:
        for frame in reader:
            time_s = frame.time_s + excerpt.video_start_s
            if time_s > excerpt.end_s + _SAME_TIME_S:
                return
            if time_s >= excerpt.start_s - _SAME_TIME_S:
                yield time_s, frame


def _tracks_at(tracks: ScoredTracks, time_s: float) -> ScoredTracks:
    apart_s = np.abs(tracks.time_s - time_s)
    if len(tracks) == 0 or apart_s.min() > _TRACKS_REACH_S:
        return tracks[:0]
    return tracks[tracks.frame == tracks.frame[apart_s.argmin()]]


def _canvas(size: tuple[int, int], width: int | None) -> Canvas:
    return Canvas(size, round(width * max(size) / size[0]) if width else LONGEST_SIDE)


def _draw(frame: Frame | None, tracks: ScoredTracks, canvas: Canvas, zones: Sequence[Zone]) -> Image:
    image = canvas.of(frame)
    draw_zones(image, zones)
    draw_tracks(image, tracks, canvas.scale, DEFAULT_THRESHOLD, explain=False)
    return image
