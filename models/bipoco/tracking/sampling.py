"""Turn frames into short intervals of pictures, leaving out frames in which nothing changed."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from bipoco.arrays import Image
from bipoco.tracking import scene
from bipoco.tracking.picture import Picture, Pixels, brightened
from bipoco.tracking.settings import TrackerSettings

THUMBNAIL_AREA_PX = 256 * 144
COARSEST_THUMBNAIL = 8
"""Camera pixels to one of a thumbnail's, so that a far person in a large picture still shows."""

DIM_LEVEL, LARGEST_GAIN = 150, 3
"""A scene whose bright parts are far under this grey level is brightened. More gain would show its noise."""

LONGEST_GAP_S = 10.0
"""A shorter gap between frames starts no shot. A busy worker leaves frames out, and a smart codec sends few.

Searching a new shot is the tracker's costliest work, so on a busy worker it would cause the next gap.
"""


@dataclass(frozen=True)
class Interval:
    """The frames after the interval before. Without pictures, nothing changed in them.

    `starts_shot` marks the first picture of the clip, or the first after a cut or a long gap.
    """

    frame_times_s: list[float]
    pictures: list[Picture]
    starts_shot: bool = False


def read_intervals(
    frames: Iterable[Pixels], size: tuple[int, int], settings: TrackerSettings
) -> Generator[Interval, None, None]:
    sampler = _Sampler(size, settings)
    for times_s, candidates in _group_frames(frames, settings):
        yield from sampler.sample(times_s, candidates)


def _group_frames(
    frames: Iterable[Pixels], settings: TrackerSettings
) -> Iterator[tuple[list[float], list[Pixels]]]:
    """Each interval's frame times, and the few frames that may become pictures. The last is always one.

    The choice hangs on the frames' times alone, so any part of a recording is sampled as the whole is.
    """
    times_s: list[float] = []
    candidates: list[Pixels] = []
    last: Pixels | None = None
    last_slot = -1

    def with_last() -> list[Pixels]:
        return candidates if last is None or last in candidates else [*candidates, last]

    for frame in frames:
        if times_s and frame.time_s - times_s[-1] > settings.longest_step_s:
            yield times_s, with_last()
            times_s, candidates = [], []
        # The offset keeps frames that come at just the sample rate off the borders between slots.
        slot = int(frame.time_s * settings.sample_rate_hz + 0.25)
        times_s.append(frame.time_s)
        if slot != last_slot:
            candidates.append(frame)
        if (
            last is None
            or slot // settings.samples_per_interval != last_slot // settings.samples_per_interval
        ):
            yield times_s, candidates
            times_s, candidates = [], []
        last, last_slot = frame, slot
    if times_s:
        yield times_s, with_last()


class _Sampler:
    def __init__(self, size: tuple[int, int], settings: TrackerSettings) -> None:
        self._size, self._settings = size, settings
        scale = max((THUMBNAIL_AREA_PX / (size[0] * size[1])) ** 0.5, 1 / COARSEST_THUMBNAIL)
        self._thumbnail_size = max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
        self._thumbnail: Image | None = None
        self._time_s = -np.inf
        self._was_still = False
        self._gain = 1.0

    def sample(self, times_s: list[float], candidates: list[Pixels]) -> Iterator[Interval]:
        if times_s[0] - self._time_s > LONGEST_GAP_S:
            self._thumbnail = None
        self._time_s = times_s[-1]
        # In a still scene, one glance an interval is enough to notice anyone.
        if self._was_still and not self._differs(candidates[-1]):
            candidates = []
        pictures: list[Picture] = []
        for frame in candidates:
            picture, cut = self._picture(frame)
            if picture and cut:
                at = times_s.index(frame.time_s)
                if at:
                    yield Interval(times_s[:at], pictures)
                yield Interval([frame.time_s], [picture], starts_shot=True)
                times_s, pictures = times_s[at + 1 :], []
            elif picture:
                pictures.append(picture)
        came_to_rest, self._was_still = not pictures and not self._was_still, not pictures
        if came_to_rest and candidates and candidates[-1].time_s in times_s:
            # One picture of the scene at rest shows where and how everyone ended up.
            unchanged = np.zeros(self._thumbnail_size[::-1], np.uint8)
            pictures = [Picture(candidates[-1], self._size, unchanged, gain=self._gain)]
        if times_s:
            yield Interval(times_s, pictures)

    def _differs(self, frame: Pixels) -> bool:
        thumbnail = brightened(frame.gray(*self._thumbnail_size), self._gain)
        return self._thumbnail is None or scene.differs(self._thumbnail, thumbnail)

    def _picture(self, frame: Pixels) -> tuple[Picture | None, bool]:
        """A picture, unless the frame repeats the last one, and whether it starts a shot."""
        before, gray = self._thumbnail, frame.gray(*self._thumbnail_size)
        if before is not None and not scene.differs(before, brightened(gray, self._gain)):
            return None, False
        earlier_gain, self._gain = self._gain, _gain_for(gray, self._gain)
        self._thumbnail = thumbnail = brightened(gray, self._gain)
        change = scene.compare(thumbnail if before is None else before, thumbnail)
        scale = self._size[0] / self._thumbnail_size[0]
        camera = None if change.camera is None else change.camera * [1, 1, scale]
        starts_shot = before is None or change.cut
        relit = not starts_shot and (change.relit or self._gain != earlier_gain)
        return Picture(frame, self._size, change.changed, camera, relit, self._gain), starts_shot


def _gain_for(gray: Image, present: float) -> float:
    """Every threshold on pixels assumes a lit scene. The gain keeps its value unless it is far off."""
    mean, spread = cv2.meanStdDev(gray)
    wanted = min(max(DIM_LEVEL / max(mean.item() + 2 * spread.item(), 1), 1), LARGEST_GAIN)
    return present if 1 / 1.4 < wanted / present < 1.4 else float(round(wanted))
