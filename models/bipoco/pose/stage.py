"""The pose stage: decoding, tracking and keypoints, each on its own thread."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Self

from bipoco.networks.detections import Detections, Detector
from bipoco.networks.loading import Networks
from bipoco.networks.poses import PoseNetwork
from bipoco.networks.threads import run_ahead
from bipoco.pose.intervals import Interval, read_intervals
from bipoco.pose.occlusion import mark_hidden
from bipoco.pose.posing import Poser
from bipoco.pose.sighting import Sighting
from bipoco.pose.snapshot import Snapshot
from bipoco.pose.tracker import Tracker
from bipoco.settings import ModelSettings
from bipoco.video.reader import VideoReader


@dataclass(frozen=True)
class Stretch:
    """Some consecutive frames, and all the sightings in them."""

    frame_times_s: list[float]
    sightings: list[Sighting]


@dataclass(frozen=True)
class PoseStage:
    detector: Detector
    keypoints: PoseNetwork

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        networks = Networks.load(settings)
        assert networks.pose
        return cls(networks.detector, networks.pose)

    def run(self, reader: VideoReader, on_alive: Callable[[], None]) -> Generator[Stretch, None, None]:
        """Close the generator before the reader, to stop the threads that read from it.

        `on_alive` is called often, on the caller's thread, and may raise to stop the work.
        """
        poser = Poser(self.keypoints, on_alive)
        intervals = run_ahead(
            read_intervals(reader, reader.width, reader.height), self.detector.batch_size + 1
        )
        with closing(intervals), closing(run_ahead(self._track(intervals), depth=2)) as stretches:
            for stretch in stretches:
                on_alive()
                mark_hidden(stretch.sightings)
                poser.add_poses(stretch.sightings)
                for sighting in stretch.sightings:
                    sighting.snapshot = None  # lets the pictures go
                yield stretch

    def _track(self, intervals: Iterator[Interval]) -> Generator[Stretch, None, None]:
        ahead = _DetectionsAhead(self.detector)
        tracker = Tracker(ahead.detect, self.keypoints)
        stretch = Stretch([], [])
        while batch := list(islice(intervals, self.detector.batch_size)):
            ahead.expect([interval.snapshots[-1] for interval in batch if interval.snapshots])
            for interval in batch:
                stretch.frame_times_s.extend(interval.frame_times_s)
                stretch.sightings.extend(tracker.update(interval))
                if tracker.is_settled:
                    yield stretch
                    stretch = Stretch([], [])
        if stretch.frame_times_s:
            stretch.sightings.extend(tracker.finish())
            yield stretch


class _DetectionsAhead:
    """Fills a batch with the snapshots that the tracker may ask for next.

    The tracker sees only those that it does ask for, so the batch size can't change the result.
    """

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._expected: list[Snapshot] = []
        self._found: dict[Snapshot, Detections] = {}

    def expect(self, snapshots: list[Snapshot]) -> None:
        self._expected = snapshots

    def detect(self, snapshot: Snapshot) -> Detections:
        if snapshot not in self._found:
            later = [other for other in self._expected if other.time_s > snapshot.time_s]
            batch = [snapshot, *later][: self._detector.batch_size]
            self._found = dict(
                zip(batch, self._detector.detect([each.picture for each in batch]), strict=True)
            )
        return self._found[snapshot]
