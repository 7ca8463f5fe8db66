"""Trajectories from a video, in pixels or, with depth frames, in 3D."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

import cv2
import numpy as np

from bipoco.arrays import Floats, Image, Ints
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco.prototypes.input.depth import DepthFrames, Intrinsics
from bipoco.prototypes.input.flow import WORKING_SIDE, PointTracker, foreground, median_background
from bipoco.prototypes.input.motion import PointMotion
from bipoco.prototypes.input.steadying import View
from bipoco.prototypes.input.supertrajectories import supertrajectories
from bipoco.prototypes.input.trajectories import Trajectories, check_point_count
from bipoco.video.reader import VideoReader

_CLUSTER_FRAMES = 900
_CLUSTER_PIXELS = 7
_MIN_FRAMES = 3
_STILL_PIXELS = 0.4
_BLOCK_FRAMES = 150
_REMEMBERED_EVERY = 10
_REMEMBERED = 45
_DEPTH_JUMP = 0.08
"""A point whose depth changes by this share in one frame has slid onto another surface."""


def track_video(
    reader: VideoReader,
    is_wanted: Callable[[float], bool],
    depth: tuple[DepthFrames, Intrinsics] | None,
    on_progress: ProgressCallback,
) -> tuple[Trajectories, Floats]:
    """Trajectories in the frames whose time is wanted, and the times of all frames."""
    shrink = min(WORKING_SIDE / max(reader.width, reader.height), 1)
    size = max(round(reader.width * shrink), 16), max(round(reader.height * shrink), 16)
    times: list[float] = []

    def wanted_pictures() -> Iterator[tuple[int, Image]]:
        for frame in reader:
            times.append(frame.time_s)
            on_progress(reader.progress)
            if is_wanted(frame.time_s):
                yield frame.index, frame.rgb(*size)

    radius_px = _CLUSTER_PIXELS / shrink
    points = _points(
        wanted_pictures(), size, (reader.width, reader.height), depth, lambda: on_progress(reader.progress)
    )
    parts = [
        PointMotion(np.empty(0, int), np.empty(0, int), np.empty((0, 3 if depth else 2)), np.empty(0, bool))
    ]
    count = 0
    while block := list(islice(points, _CLUSTER_FRAMES)):
        track, frame, position = map(np.concatenate, zip(*block, strict=True))
        if len(track):
            radius = radius_px * float(np.median(position[:, 2])) / depth[1].fx if depth else radius_px
            parts.append(_condensed(track, frame, position, radius))
            count += len(parts[-1])
            check_point_count(count)
    if depth and len(depth[0]) != len(times):
        raise InputError(f"There are {len(depth[0])} depth frames for the video's {len(times)} frames.")
    track, frame, position = map(
        np.concatenate, zip(*((part.track, part.step, part.position) for part in parts), strict=True)
    )
    return Trajectories.from_rows(track, np.array(times)[frame], position), np.array(times)


def _points(
    pictures: Iterator[tuple[int, Image]],
    size: tuple[int, int],
    full_size: tuple[int, int],
    depth: tuple[DepthFrames, Intrinsics] | None,
    on_frame: Callable[[], None],
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """For each picture, its points' tracks, frame numbers and positions."""
    tracker = PointTracker()
    last_track: Ints = np.empty(0, int)
    last_distance: Floats = np.empty(0)
    for index, picture in _foregrounds(pictures if depth else _steadied(pictures)):
        on_frame()
        tracker.advance(picture)
        places = (tracker.points + 0.5) / size
        position: Floats = places * full_size
        if depth:
            distance = depth[0].at(index, places)
            kept = np.isfinite(distance)
            _, before, now = np.intersect1d(
                last_track, tracker.track, assume_unique=True, return_indices=True
            )
            kept[now] &= np.abs(distance[now] / last_distance[before] - 1) <= _DEPTH_JUMP
            tracker.keep(kept)
            last_track, last_distance = tracker.track, distance[kept]
            position = depth[1].lift(position[kept], last_distance)
        yield tracker.track, np.full(len(position), index), position


def _condensed(track: Ints, frame: Ints, position: Floats, radius: float) -> PointMotion:
    """The lowest levels of the clustering, done as the video is read, so that a long one fits in memory."""
    _, member, lengths = np.unique(track, return_inverse=True, return_counts=True)
    order = np.lexsort((frame, track))
    motion = PointMotion(track, frame, position, np.ones(frame[-1] + 1, bool))
    return supertrajectories(motion[order[lengths[member[order]] >= _MIN_FRAMES]], radius)


def _steadied(pictures: Iterator[tuple[int, Image]]) -> Iterator[tuple[int, Image]]:
    """Each in the view of the first, or a shaking background would all be taken for foreground."""
    view = None
    for index, picture in pictures:
        if view is None:
            first, view = picture, View(np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8))
        yield index, view.steadied(picture, first, _STILL_PIXELS)


def _foregrounds(pictures: Iterator[tuple[int, Image]]) -> Iterator[tuple[int, Image]]:
    """The background is renewed for each block of frames, so that it follows the light."""
    remembered: deque[Image] = deque(maxlen=_REMEMBERED)
    while block := list(islice(pictures, _BLOCK_FRAMES)):
        # Drawn by chance, since a regular choice could meet the motion in the same phase each time.
        count = max(len(block) // _REMEMBERED_EVERY, min(len(block), _REMEMBERED // 2 - len(remembered)))
        remembered.extend(block[at][1] for at in np.random.default_rng(0).permutation(len(block))[:count])
        background = median_background(remembered)
        for index, picture in block:
            yield index, foreground(picture, background)
