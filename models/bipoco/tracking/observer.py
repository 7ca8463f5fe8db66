"""From intervals to observations: the one place where the tracker's questions meet the networks."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import overlap
from bipoco.networks.detections import Detections
from bipoco.networks.loading import Networks
from bipoco.tracking.floor_search import FloorSearch
from bipoco.tracking.inspecting import Inspector
from bipoco.tracking.looks import joined, look, look_within, window_around, with_far_people
from bipoco.tracking.orientation import Orientation
from bipoco.tracking.picture import Picture
from bipoco.tracking.pose_search import PoseSearch, fits
from bipoco.tracking.posing import Poser
from bipoco.tracking.sampling import Interval
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracking.tracker import Tracker
from bipoco.tracks.observations import Observations, Observed


def never() -> bool:
    return False


class Followed(NamedTuple):
    """Observations that still lack their poses, with their pictures by time."""

    observed: Observed
    pictures: dict[float, Picture]


class Observer:
    """Watches one stream. Observations come out at most `longest_unsettled_s` after their frames.

    Give all that `follow` yields to `with_poses`, in order. The two may run on different threads.
    While `is_busy`, it saves on everything but the search for people on the floor.
    """

    def __init__(
        self,
        networks: Networks,
        settings: TrackerSettings,
        is_busy: Callable[[], bool] = never,
        last_down: Sequence[Floats] = (),
    ) -> None:
        self._networks, self._settings, self._is_busy = networks, settings, is_busy
        self._track_ids = count(1)
        self._tracker, self._floor = self._new_tracker(), FloorSearch(networks)
        self._last_down = last_down
        self._poser = Poser(settings)
        self._inspector = Inspector(networks.appearance)
        self.orientation = Orientation(networks)
        self._frame_times_s: list[float] = []
        self._looked_at_all_s = -np.inf

    def follow(self, intervals: Iterable[Interval]) -> Generator[Followed, None, None]:
        for interval in intervals:
            yield from self._step(interval)
        yield from self._settle()

    def live(self, intervals: Iterable[Interval]) -> Iterator[Observed]:
        """With poses. Scoring a piece costs about the same at any length, so each is as long as it may be."""
        held, given_s = list[Observed](), -np.inf
        for interval in intervals:
            held += map(self.with_poses, self._step(interval))
            if held and interval.frame_times_s[-1] - given_s > 0.75 * self._settings.longest_unsettled_s:
                yield Observed.concatenate(held)
                held, given_s = [], held[-1].frame_times_s[-1]
        yield Observed.concatenate([*held, *map(self.with_poses, self._settle())])

    def with_poses(self, followed: Followed) -> Observed:
        busy = self._is_busy()
        searches = self._poser.plan(followed.observed.people, followed.pictures, busy=busy)
        self._answer(list(searches.values()))
        self._poser.fill(followed.observed.people, searches)
        self.orientation.note(followed.observed.people, followed.pictures)
        self._inspector.fill(
            followed.observed.people, followed.pictures, turn=self.orientation.turn or 0, busy=busy
        )
        return followed.observed

    def _step(self, interval: Interval) -> Iterator[Followed]:
        if interval.starts_shot:
            yield from self._settle()
            self._tracker, self._floor = self._new_tracker(), FloorSearch(self._networks, self._last_down)
            self._last_down = ()
        tracker, may_wait = self._tracker, bool(interval.pictures) and not self._frame_times_s
        self._frame_times_s += interval.frame_times_s
        tracker.advance(interval.pictures, busy=self._is_busy())
        self._floor.note(interval.pictures)
        if not (may_wait and tracker.is_in_doubt and not tracker.wants_detections):
            yield from self._settle()

    def _new_tracker(self) -> Tracker:
        return Tracker(self._settings, self._networks.detector.thresholds, self._track_ids)

    def _settle(self) -> Iterator[Followed]:
        if not self._frame_times_s:
            return
        tracker = self._tracker
        pictures = {picture.time_s: picture for picture in tracker.unsettled}
        rows = self._find_people(tracker.unsettled[-1]) if tracker.unsettled else tracker.settle()
        if self._frame_times_s[-1] not in pictures:
            rows = Observations.concatenate([rows, tracker.hold(self._frame_times_s[-1])])
        frame_times_s, self._frame_times_s = np.array(self._frame_times_s), []
        yield Followed(Observed(frame_times_s, rows), pictures)

    def _find_people(self, now: Picture) -> Observations:
        tracker, thresholds = self._tracker, self._networks.detector.thresholds
        found: Detections | None = None
        if self._floor.wants_whole_picture(now):
            found = self._detect(now, whole=True)
            down = self._floor.in_whole_picture(now, found)
        else:
            found = self._detect(now) if tracker.wants_detections or tracker.is_in_doubt else None
            down = self._floor.in_suspect_places(now, tracker.tracklets, found)
        if not down:
            return tracker.settle() if found is None else tracker.update(found)
        found = self._detect(now, whole=True) if found is None else found
        more = Detections(np.array(down), np.full(len(down), thresholds.sure), np.zeros(len(down)))
        rows = tracker.update(joined(found, more, thresholds.start))
        # The tracker must trust these boxes, but the scorer should know how little the detector saw there.
        for box in down:
            confidence = found.confidence[overlap(box, found.boxes) > 0.5].max(initial=0)
            own = (rows.time_s == now.time_s) & (overlap(box, rows.box) > 0.9)
            rows.detected[own] = thresholds.certainty(confidence) * (confidence > 0)
        return rows

    def _detect(self, now: Picture, *, whole: bool = False) -> Detections:
        detector, unexplained, found = self._networks.detector, self._tracker.unexplained(), None
        tracked = [tracklet.box for tracklet in self._tracker.people]
        if not whole and now.time_s - self._looked_at_all_s < self._settings.whole_look_s:
            window = window_around(now, unexplained, tracked)
            found = None if window is None else look_within(detector, now, window)
        if found is None:
            found, self._looked_at_all_s = look(detector, now), now.time_s
        return found if self._is_busy() else with_far_people(detector, now, found, unexplained, tracked)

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
