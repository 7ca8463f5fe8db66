"""Turn decoded frames into short intervals of snapshots, leaving out frames in which nothing changed."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass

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
    waiting: list[Frame] = []
    for frame in frames:
        if waiting and frame.time_s - waiting[-1].time_s > LONGEST_STEP_S:
            yield from sampler.sample(waiting)
            waiting = []
        waiting.append(frame)
        if frame.time_s - sampler.time_s >= INTERVAL_S:
            yield from sampler.sample(waiting)
            waiting = []
    if waiting:
        yield from sampler.sample(waiting)


class _Sampler:
    def __init__(self, width: int, height: int) -> None:
        self.time_s = -np.inf
        self._picture_size = picture_size(width, height)
        self._thumbnail_size = _with_area(width, height, THUMBNAIL_AREA_PX)
        self._thumbnail: Image | None = None
        self._was_still = False

    def sample(self, frames: list[Frame]) -> Generator[Interval, None, None]:
        if frames[0].time_s - self.time_s > LONGEST_STEP_S:
            self._thumbnail = None
        times_s: list[float] = []
        snapshots: list[Snapshot] = []
        # In a still scene, two looks an interval are enough to notice anyone.
        glances = (frames[len(frames) // 2], frames[-1])
        still = self._was_still and not any(
            self._differs(frame.gray(*self._thumbnail_size)) for frame in glances
        )
        looked_s = self.time_s
        for frame in frames:
            if not still and (frame.time_s - looked_s >= SNAPSHOT_SPACING_S or frame is frames[-1]):
                looked_s = frame.time_s
                snapshot, cut = self._look(frame)
                if snapshot and cut:
                    if times_s:
                        yield Interval(times_s, snapshots, starts_shot=False)
                    yield Interval([frame.time_s], [snapshot], starts_shot=True)
                    times_s, snapshots = [], []
                    continue
                if snapshot:
                    snapshots.append(snapshot)
            times_s.append(frame.time_s)
        self.time_s = frames[-1].time_s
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
