"""Turn decoded frames into short intervals of snapshots, leaving out frames in which nothing changed."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from bipoco.arrays import Image
from bipoco.pose import scene
from bipoco.pose.snapshot import Snapshot
from bipoco.video.reader import Frame

PICTURE_AREA_PX = 960 * 540
"""Larger frames are scaled down to this: the networks would use no more."""

THUMBNAIL_AREA_PX = 256 * 144

SNAPSHOT_SPACING_S = 0.063
"""The least time between snapshots. Usual frame rates give 10 to 15 of them a second."""

INTERVAL_S = 0.46

LONGEST_STEP_S = 1.05
"""Nobody can be followed across a longer gap between frames."""


@dataclass(frozen=True)
class Interval:
    """The frames after the interval before. Without snapshots, nothing changed in them.

    `starts_shot` marks the first picture of the clip, or the first after a cut or a gap.
    """

    frame_times_s: list[float]
    snapshots: list[Snapshot]
    starts_shot: bool


def picture_size(width: int, height: int) -> tuple[int, int]:
    return (
        (width, height) if width * height <= PICTURE_AREA_PX else _with_area(width, height, PICTURE_AREA_PX)
    )


def read_intervals(frames: Iterable[Frame], width: int, height: int) -> Generator[Interval, None, None]:
    sampler = _Sampler(width, height)
    for times_s, candidates in _group_frames(frames):
        yield from sampler.sample(times_s, candidates)


def _group_frames(frames: Iterable[Frame]) -> Iterator[tuple[list[float], list[Frame]]]:
    """Each interval's frame times, and the few frames that may become snapshots. The last is always one."""
    times_s: list[float] = []
    candidates: list[Frame] = []
    started_s = chosen_s = -np.inf
    for frame, following in pairwise(chain(frames, [None])):
        assert frame is not None
        times_s.append(frame.time_s)
        interrupted = following is None or following.time_s - frame.time_s > LONGEST_STEP_S
        last = interrupted or frame.time_s - started_s >= INTERVAL_S
        if last or frame.time_s - chosen_s >= SNAPSHOT_SPACING_S:
            candidates.append(frame)
            chosen_s = frame.time_s
        if last:
            yield times_s, candidates
            times_s, candidates, started_s = [], [], frame.time_s


class _Sampler:
    def __init__(self, width: int, height: int) -> None:
        self._time_s = -np.inf
        self._picture_size = picture_size(width, height)
        self._thumbnail_size = _with_area(width, height, THUMBNAIL_AREA_PX)
        self._thumbnail: Image | None = None
        self._was_still = False

    def sample(self, times_s: list[float], candidates: list[Frame]) -> Iterator[Interval]:
        if times_s[0] - self._time_s > LONGEST_STEP_S:
            self._thumbnail = None
        self._time_s = times_s[-1]
        # In a still scene, two looks an interval are enough to notice anyone.
        glances = (
            frame.gray(*self._thumbnail_size)
            for frame in (candidates[(len(candidates) - 1) // 2], candidates[-1])
        )
        if self._was_still and not any(map(self._differs, glances)):
            candidates = []
        snapshots: list[Snapshot] = []
        for frame in candidates:
            snapshot, cut = self._look(frame)
            if snapshot and cut:
                at = times_s.index(frame.time_s)
                if at:
                    yield Interval(times_s[:at], snapshots, starts_shot=False)
                yield Interval([frame.time_s], [snapshot], starts_shot=True)
                times_s, snapshots = times_s[at + 1 :], []
            elif snapshot:
                snapshots.append(snapshot)
        self._was_still = not snapshots
        if times_s:
            yield Interval(times_s, snapshots, starts_shot=False)

    def _differs(self, thumbnail: Image) -> bool:
        return self._thumbnail is None or scene.differs(self._thumbnail, thumbnail)

    def _look(self, frame: Frame) -> tuple[Snapshot | None, bool]:
        """A snapshot, unless the frame repeats the last one, and whether it starts a shot."""
        before, thumbnail = self._thumbnail, frame.gray(*self._thumbnail_size)
        if not self._differs(thumbnail):
            return None, False
        self._thumbnail = thumbnail
        change = scene.compare(thumbnail if before is None else before, thumbnail)
        camera = change.camera * [1, 1, self._picture_size[0] / self._thumbnail_size[0]]
        snapshot = Snapshot(frame.time_s, frame.rgb(*self._picture_size), change.changed, camera)
        return snapshot, before is None or change.cut


def _with_area(width: int, height: int, area_px: int) -> tuple[int, int]:
    scale = (area_px / (width * height)) ** 0.5
    return max(round(width * scale), 1), max(round(height * scale), 1)
