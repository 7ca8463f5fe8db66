"""Trajectories from a video, in pixels or, with depth frames, in 3D."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from bipoco.arrays import Bools, Floats, Image
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco.prototypes.depth import DepthFrames, Intrinsics
from bipoco.prototypes.flow import WORKING_SIDE, PointTracker, foreground, median_background
from bipoco.prototypes.trajectories import Trajectories, check_point_count
from bipoco.video.reader import VideoReader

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

    tracker, count = PointTracker(), 0
    parts = [Trajectories(np.empty(0, int), np.empty(0), np.empty((0, 3 if depth else 2)))]
    for index, picture in _foregrounds(wanted_pictures()):
        on_progress(reader.progress)
        tracker.advance(picture)
        places = (tracker.points + 0.5) / size
        position: Floats = places * (reader.width, reader.height)
        if depth:
            distance = depth[0].at(index, places)
            kept = np.isfinite(distance) & ~_jumped(parts[-1], tracker, distance)
            tracker.keep(kept)
            position = depth[1].lift(position[kept], distance[kept])
        parts.append(Trajectories(tracker.track, np.full(len(position), times[index]), position))
        count += len(position)
        check_point_count(count)
    if depth and len(depth[0]) != len(times):
        raise InputError(f"There are {len(depth[0])} depth frames for the video's {len(times)} frames.")
    columns = zip(*((part.track, part.time_s, part.position) for part in parts), strict=True)
    return Trajectories.from_rows(*map(np.concatenate, columns)), np.array(times)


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


def _jumped(previous: Trajectories, tracker: PointTracker, distance: Floats) -> Bools:
    jumped = np.zeros(len(distance), bool)
    _, before, now = np.intersect1d(previous.track, tracker.track, assume_unique=True, return_indices=True)
    jumped[now] = np.abs(distance[now] / previous.position[before, 2] - 1) > _DEPTH_JUMP
    return jumped
