"""The video with its tracks and scores drawn in, to hand to a colleague."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.errors import InputError
from bipoco.exports.canvas import Canvas
from bipoco.exports.overlay import draw_tracks
from bipoco.exports.strip import ScoreStrip
from bipoco.exports.zones import draw_zones
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.results.events import Event
from bipoco.results.result import Result
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import iter_tracks
from bipoco.video.encoding import write_mp4
from bipoco.video.file_view import VideoFile
from bipoco.video.frame import Frame
from bipoco.video.limits import NO_LIMITS
from bipoco.video.pauses import without_pauses
from bipoco.video.reader import VideoReader
from bipoco.zones.settings import Zone

EVENT_MARGIN_S = 2.0
_CANVAS_FPS = 50
_QUALITY_CRF = 21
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
    zones: Sequence[Zone] = (),
    on_progress: ProgressCallback = ignore_progress,
) -> None:
    """Write frames `start_frame` to `end_frame`, inclusive, as H.264 MP4. Pauses are cut short.

    `fps`, `aspect` and `rotate` are those that the video was scored with.
    Without a video, the picture is blank.
    """
    count = len(result.frames)
    first, last = start_frame, count - 1 if end_frame is None else min(end_frame, count - 1)
    if not 0 <= first <= last:
        raise InputError(f"There are no such frames: the recording has frames 0 to {count - 1}.")
    canvas = Canvas((result.video.width, result.video.height))
    width = max(canvas.size[0], _LEAST_WIDTH)
    tracks = _TracksByFrame(iter_tracks(tracks_path, first, last))
    played_s = without_pauses(result.frames.time_s)
    strip = ScoreStrip(result, played_s, first, last, width, tracks.are_people)

    def images(frames: Iterator[tuple[int, Frame | None]]) -> Iterator[tuple[float, Image]]:
        for index, frame in frames:
            on_progress((index - first) / (last - first + 1))
            picture = canvas.of(frame)
            draw_zones(picture, zones)
            draw_tracks(picture, tracks.at(index), canvas.scale, result.threshold)
            if width > canvas.size[0]:
                picture = np.pad(picture, ((0, 0), (0, width - canvas.size[0]), (0, 0)))
            yield float(played_s[index] - played_s[first]), np.vstack([picture, strip.at(index)])

    frames: Generator[tuple[int, Frame | None], None, None]
    if video is None:
        step = max(1, round(result.video.fps / _CANVAS_FPS))
        frames = ((index, None) for index in range(first, last + 1, step))
    else:
        open_video = partial(VideoReader, video, fps=fps, aspect=aspect, rotate=rotate, limits=NO_LIMITS)
        frames = _frames(open_video, result.frames.time_s, first, last)
    with closing(frames):
        size = width, canvas.size[1] + strip.height
        write_mp4(Path(out), images(frames), size, result.video.fps, _QUALITY_CRF)


def _frames(
    open_video: Callable[..., VideoReader], time_s: Floats, first: int, last: int
) -> Generator[tuple[int, Frame], None, None]:
    """After a skip the reader doesn't know the indexes, so frames are matched by their times."""
    between_s = (time_s[:-1] + time_s[1:]) / 2
    latest = first - 1
    with open_video(start_s=float(time_s[first])) as reader:
        for frame in reader:
            index = int(np.searchsorted(between_s, frame.time_s))
            if index > last:
                break
            if index > latest:
                latest = index
                yield index, frame
    if latest < first:
        raise InputError("The video doesn't have the frames of this result.")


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
