"""The video with its tracks and scores drawn in, to hand to a colleague."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from bipoco.arrays import Image
from bipoco.errors import InputError
from bipoco.exports.chart import DARK
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.events import Event
from bipoco.results.result import Result
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import iter_tracks
from bipoco.video.encoding import even_size, write_mp4
from bipoco.video.file_view import VideoFile
from bipoco.video.limits import NO_LIMITS
from bipoco.video.overlay import draw_tracks
from bipoco.video.reader import VideoReader
from bipoco.video.strip import ScoreStrip

LONGEST_SIDE = (640, 1920)
"""Smaller pictures are enlarged, so that the drawing can be read; larger ones are reduced."""

EVENT_MARGIN_S = 2.0
_CANVAS_FPS = 50
_QUALITY_CRF = 21
_SAME_TIME_S = 5e-5
_LEAST_WIDTH = 240


def frames_around(result: Result, event: Event) -> tuple[int, int]:
    """The first and last frame of an event with what led up to it and what followed."""
    time_s = result.frames.time_s
    first = np.searchsorted(time_s, event.start_s - EVENT_MARGIN_S)
    return int(first), int(np.searchsorted(time_s, event.end_s + EVENT_MARGIN_S, "right")) - 1


def write_annotated(
    video: VideoFile | None,
    result: Result,
    tracks_path: Path | IO[bytes],
    out: str | Path,
    *,
    start_frame: int = 0,
    end_frame: int | None = None,
    fps: float | None = None,
    aspect: str | None = None,
    rotate: int = 0,
    on_progress: ProgressCallback = ignore_progress,
) -> None:
    """Write frames `start_frame` to `end_frame`, inclusive, as H.264 MP4.

    `fps`, `aspect` and `rotate` are those that the video was scored with.
    Without a video, the picture is blank.
    """
    count = len(result.frames)
    first, last = start_frame, count - 1 if end_frame is None else min(end_frame, count - 1)
    if not 0 <= first <= last:
        raise InputError(f"There are no such frames: the recording has frames 0 to {count - 1}.")
    shown = (result.video.width, result.video.height)
    size = even_size(*shown, float(np.clip(max(shown), *LONGEST_SIDE)) / max(shown))
    width, scale = max(size[0], _LEAST_WIDTH), np.divide(size, shown)
    tracks = _TracksByFrame(iter_tracks(tracks_path, first, last))
    strip = ScoreStrip(result, first, last, width, tracks.are_people)
    time_s = result.frames.time_s

    def images(pictures: Iterator[tuple[int, Image]]) -> Iterator[tuple[float, Image]]:
        for index, picture in pictures:
            on_progress((index - first) / (last - first + 1))
            draw_tracks(picture, tracks.at(index), scale, result.threshold)
            padded = picture if width == size[0] else np.pad(picture, ((0, 0), (0, width - size[0]), (0, 0)))
            yield float(time_s[index] - time_s[first]), np.vstack([padded, strip.at(index)])

    pictures = (
        _blanks(result, first, last, size)
        if video is None
        else _frames(
            partial(VideoReader, video, fps=fps, aspect=aspect, rotate=rotate), result, first, last, size
        )
    )
    with closing(pictures):
        write_mp4(
            Path(out), images(pictures), (width, size[1] + strip.height), result.video.fps, _QUALITY_CRF
        )


def _frames(
    open_video: Callable[..., VideoReader], result: Result, first: int, last: int, size: tuple[int, int]
) -> Generator[tuple[int, Image], None, None]:
    """After a skip the reader doesn't know the indexes, so frames are matched by their times."""
    time_s = result.frames.time_s
    latest = first - 1
    with open_video(limits=NO_LIMITS, start_s=float(time_s[first])) as reader:
        for frame in reader:
            index = int(np.searchsorted(time_s, frame.time_s + _SAME_TIME_S)) - 1
            if index > last:
                break
            if index > latest:
                latest = index
                yield index, frame.rgb(*size)
    if latest < first:
        raise InputError("The video doesn't have the frames of this result.")


def _blanks(
    result: Result, first: int, last: int, size: tuple[int, int]
) -> Generator[tuple[int, Image], None, None]:
    blank = np.full((size[1], size[0], 3), DARK.unscored, np.uint8)
    for index in range(first, last + 1, max(1, round(result.video.fps / _CANVAS_FPS))):
        yield index, blank.copy()


class _TracksByFrame:
    """Holds one piece of the tracks file at a time, so frames must be asked for in rising order."""

    def __init__(self, pieces: Iterator[ScoredTracks]) -> None:
        self._pieces = (piece for piece in pieces if len(piece))
        self._piece = next(self._pieces, ScoredTracks.empty())
        self.are_people = self._piece.observed.shape[1] > 1

    def at(self, index: int) -> ScoredTracks:
        while len(self._piece) and self._piece.frame[-1] < index:
            self._piece = next(self._pieces, ScoredTracks.empty())
        start, stop = np.searchsorted(self._piece.frame, [index, index + 1])
        return self._piece[start:stop]
