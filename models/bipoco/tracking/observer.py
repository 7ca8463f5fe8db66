"""From intervals to observations: the one place where the tracker's questions meet the networks."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from bipoco.boxes import overlap
from bipoco.networks.detections import Detections
from bipoco.networks.loading import Networks
from bipoco.tracking.inspecting import Inspector
from bipoco.tracking.looks import look, look_within, window_around, with_far_people
from bipoco.tracking.lying import with_lying_people
from bipoco.tracking.picture import Picture
from bipoco.tracking.pose_search import PoseSearch, fits
from bipoco.tracking.posing import Poser
from bipoco.tracking.sampling import Interval
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracking.tracker import Tracker
from bipoco.tracks.observations import Observations, Observed


class Followed(NamedTuple):
    """Observations that still lack their poses, with their pictures by time."""

    observed: Observed
    pictures: dict[float, Picture]


class Observer:
    """Watches one stream. Observations come out at most `longest_unsettled_s` after their frames.

    Give all that `follow` yields to `with_poses`, in order. The two may run on different threads.
    """

    def __init__(self, networks: Networks, settings: TrackerSettings) -> None:
        self._networks, self._settings = networks, settings
        self._track_ids = count(1)
        self._tracker = self._new_tracker()
        self._poser = Poser(settings)
        self._inspector = Inspector(networks.appearance)
        self._frame_times_s: list[float] = []
        self._looked_at_all_s = -np.inf

    def follow(self, intervals: Iterable[Interval]) -> Generator[Followed, None, None]:
        for interval in intervals:
            if interval.starts_shot:
                yield from self._settle()
                self._tracker = self._new_tracker()
            tracker, may_wait = self._tracker, bool(interval.pictures) and not self._frame_times_s
            self._frame_times_s += interval.frame_times_s
            tracker.advance(interval.pictures)
            if not (may_wait and tracker.is_in_doubt and not tracker.wants_detections):
                yield from self._settle(starts_shot=interval.starts_shot)
        yield from self._settle()

    def with_poses(self, followed: Followed) -> Observed:
        searches = self._poser.plan(followed.observed.people, followed.pictures)
        self._answer(list(searches.values()))
        self._poser.fill(followed.observed.people, searches)
        self._inspector.fill(followed.observed.people, followed.pictures)
        return followed.observed

    def _new_tracker(self) -> Tracker:
        return Tracker(self._settings, self._networks.detector.thresholds, self._track_ids)

    def _settle(self, *, starts_shot: bool = False) -> Iterator[Followed]:
        if not self._frame_times_s:
            return
        tracker = self._tracker
        pictures = {picture.time_s: picture for picture in tracker.unsettled}
        if tracker.wants_detections or tracker.is_in_doubt:
            rows = tracker.update(self._look(starts_shot=starts_shot))
        else:
            rows = tracker.settle()
        if self._frame_times_s[-1] not in pictures:
            rows = Observations.concatenate([rows, tracker.hold(self._frame_times_s[-1])])
        frame_times_s, self._frame_times_s = np.array(self._frame_times_s), []
        yield Followed(Observed(frame_times_s, rows), pictures)

    def _look(self, *, starts_shot: bool) -> Detections:
        tracker, detector, now = self._tracker, self._networks.detector, self._tracker.unsettled[-1]
        unexplained, found = tracker.unexplained(), None
        tracked = [tracklet.box for tracklet in tracker.tracklets if not tracklet.lost]
        if not starts_shot and now.time_s - self._looked_at_all_s < self._settings.whole_look_s:
            window = window_around(now, unexplained, tracked)
            found = None if window is None else look_within(detector, now, window)
        if found is None:
            found, self._looked_at_all_s = look(detector, now), now.time_s
        if starts_shot:
            found = with_lying_people(self._networks, now, found)
        return with_far_people(detector, now, found, unexplained, tracked)

    def _answer(self, searches: Sequence[PoseSearch]) -> None:
        if self._networks.pose is None:
            self._answer_from_detections(searches)
            return
        while asking := [search for search in searches if search.crops]:
            poses = self._networks.pose.estimate([(search.picture, search.crops[0]) for search in asking])
            for search, pose in zip(asking, poses, strict=True):
                search.consider(pose)

    def _answer_from_detections(self, searches: Sequence[PoseSearch]) -> None:
        pictures = dict.fromkeys(search.picture for search in searches)
        found_in = {picture: look(self._networks.detector, picture) for picture in pictures}
        for search in searches:
            found = found_in[search.picture]
            if len(found) and found.poses is not None:
                pose = found.poses[overlap(search.box, found.boxes).argmax()]
                search.pose = pose if fits(pose, search.box) else None
