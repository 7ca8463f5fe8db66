"""Decide who is who at one look of the detector.

People have been followed forwards from the look before. Detections that nobody reached are traced backwards.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
import scipy

from bipoco.arrays import Floats
from bipoco.boxes import area, distance, extent, longer_side, overlap, share_inside
from bipoco.networks.detections import Detections, Thresholds
from bipoco.tracking.background import Background
from bipoco.tracking.follower import Follower, TrackPoint
from bipoco.tracking.picture import Picture
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracking.silhouette import trace_silhouette, whole_silhouette
from bipoco.tracking.tracklet import LARGE_SHARE, Tracklet, followed_part, is_stirring

OTHER_COLOURS_DISTANCE = 0.1
FALL_DISTANCE = 1.0
SAME_BOX_OVERLAP = 0.3
PART_REACH = 0.45
PART_AREA = 0.1
"""In square body sizes. No whole body fits a smaller box."""

Path = list[TrackPoint]


@dataclass
class Association:
    """`pictures` are those after `settled`; the detections are from the last of them."""

    tracklets: list[Tracklet]
    settled: Picture | None
    pictures: list[Picture]
    found: Detections
    thresholds: Thresholds
    background: Background
    settings: TrackerSettings

    def __post_init__(self) -> None:
        self._now = self.pictures[-1]
        self._waiting = list(self.tracklets)
        self._unclaimed = list(range(len(self.found)))
        self._certainty = self.thresholds.certainty(self.found.confidence).tolist()

    def run(self, track_ids: Iterator[int]) -> None:
        """Correct each tracklet's points, surest evidence first, and add newcomers to the tracklets."""
        self._match_by_place(self.thresholds.likely)
        likely = (
            index for index in self._unclaimed if self.found.confidence[index] >= self.thresholds.likely
        )
        paths = {index: self._trace_back(self.found.boxes[index]) for index in likely}
        self._match_by_path(paths)
        self._match_by_silhouette()
        self._match_by_place(0.0)
        self._match_by_colour(paths)
        self._match_fallen(paths)
        for tracklet in self._waiting:
            self._miss(tracklet)
        for tracklet in self.tracklets:
            if tracklet.hits and not tracklet.lost and tracklet.has_sunk:
                self._gather_parts(tracklet)
        for index in self._unclaimed:
            if path := self._newcomer_path(index, paths.get(index)):
                newcomer = Tracklet(
                    next(track_ids), self._own_part(self._with_commotion(path)), self.settings
                )
                newcomer.confirm(self._certainty[index], float(self.found.riding[index]))
                self.tracklets.append(newcomer)
                if path[0].picture is self.pictures[0] and newcomer.is_large:
                    self.background.forget(self._now, path[0].box)

    def _match_by_place(self, least_confidence: float) -> None:
        def apart(tracklet: Tracklet, index: int) -> float:
            box = self.found.boxes[index]
            if tracklet.lost or self.found.confidence[index] < least_confidence:
                return np.inf
            near: float = distance(tracklet.box, box) + 0.07 * (1 - self._certainty[index])
            if near >= self.settings.same_place or not tracklet.was_followed_to(self._now):
                return np.inf
            return near + OTHER_COLOURS_DISTANCE * (not tracklet.resembles(self._now, box))

        for tracklet, index in self._pairs(apart, self.settings.same_place):
            tracklet.correct(self.found.boxes[index])
            self._claim(tracklet, index)

    def _match_by_path(self, paths: dict[int, Path]) -> None:
        def apart(tracklet: Tracklet, index: int) -> float:
            return np.inf if tracklet.lost or index not in paths else _meeting(tracklet, paths[index])[0]

        for tracklet, index in self._pairs(apart, self.settings.same_place):
            path = paths[index]
            at = _meeting(tracklet, path)[1]
            tracklet.points = [
                each for each in tracklet.points if each.picture.time_s <= path[at].picture.time_s
            ]
            tracklet.correct(path[at].box)
            tracklet.points += path[at + 1 :]
            self._claim(tracklet, index)

    def _match_by_silhouette(self) -> None:
        for tracklet in [each for each in self._waiting if each.hits and not each.lost]:
            steady = not tracklet.has_changed_look and (
                tracklet.follower.is_unchanged or not tracklet.is_large
            )
            held = tracklet.was_followed_to(self._now) and steady
            if held or tracklet.settled.riding > 0.5:
                continue
            others = self._rivals(tracklet)
            points = trace_silhouette(
                self.background, tracklet.settled, tracklet.body_px, self.pictures, others
            )
            if not points:
                continue
            boxes = self.found.boxes[self._unclaimed]
            shared = overlap(points[-1].box, boxes) * (points[-1].picture is self._now)
            followed = tracklet.was_followed_to(self._now) and tracklet.is_followed
            before, tracklet.points = tracklet.points, points
            if shared.max(initial=0) > SAME_BOX_OVERLAP:
                tracklet.correct(boxes[shared.argmax()])
                self._claim(tracklet, self._unclaimed[shared.argmax()])
            elif tracklet.has_sunk or (tracklet.is_large and not followed):
                tracklet.outline(points)
            else:
                tracklet.points = before

    def _gather_parts(self, tracklet: Tracklet) -> None:
        """Of someone who lies, the detector often finds only the head or the legs, or both as two people."""
        if not tracklet.was_followed_to(self._now):
            return
        last, body_px = tracklet.points[-1], tracklet.body_px
        if last.detected > 0:
            # A shadow alone doesn't outweigh a sure detection.
            doubtful = last.detected < 1 or area(last.box) < PART_AREA * body_px**2
            whole = whole_silhouette(self.background, last.box, body_px, self._now, self._rivals(tracklet))
            if whole is not None and area(whole) > (1.5 if doubtful else 2.5) * area(last.box):
                tracklet.correct(whole)
                tracklet.outline(tracklet.points)
        reach = PART_REACH * body_px * tracklet.is_outlined * np.array([-1, -0.5, 1, 0.5])
        width, height = extent(self.found.boxes).T
        standing = (height > 1.5 * width) & (height > 0.6 * body_px)
        own = (share_inside(self.found.boxes, last.box + reach) > 0.7) & ~standing
        self._unclaimed = [index for index in self._unclaimed if not own[index]]

    def _rivals(self, tracklet: Tracklet) -> list[Floats]:
        """The boxes of those who could hide someone. A much smaller person in the background can't."""
        others = (other.box for other in self.tracklets if other is not tracklet and not other.lost)
        return [box for box in others if longer_side(box) > 0.5 * tracklet.body_px]

    def _match_by_colour(self, paths: dict[int, Path]) -> None:
        """Probably the same person, but how they got here is unknown, so no motion is made up for them."""

        def apart(tracklet: Tracklet, index: int) -> float:
            if index not in paths or (tracklet.is_outlined and tracklet.has_sunk and not tracklet.lost):
                return np.inf
            near = min(_meeting(tracklet, paths[index])[0], _origin_distance(tracklet, paths[index]))
            alike = near < self.settings.same_person and tracklet.resembles(
                self._now, self.found.boxes[index]
            )
            return near if alike else np.inf

        for tracklet, index in self._pairs(apart, self.settings.same_person):
            tracklet.restart(self._own_part(paths[index], tracklet))
            self._claim(tracklet, index)

    def _match_fallen(self, paths: dict[int, Path]) -> None:
        """Someone large is missing, and someone low has turned up just beneath where they were."""

        def apart(tracklet: Tracklet, index: int) -> float:
            before, box = tracklet.settled.box, self.found.boxes[index]
            if not (tracklet.hits and tracklet.is_large and self._certainty[index] >= 0.75):
                return np.inf
            width, height = extent(box)
            lower = box[1] - before[1] > 0.2 * tracklet.body_px and width > 0.7 * height
            return distance(before, box) if lower else np.inf

        for tracklet, index in self._pairs(apart, FALL_DISTANCE):
            tracklet.restart(self._own_part(self._with_commotion(paths[index]), tracklet))
            self._claim(tracklet, index)

    def _pairs(self, apart: Callable[[Tracklet, int], float], limit: float) -> list[tuple[Tracklet, int]]:
        """The closest one-to-one pairs of waiting tracklets and unclaimed detections, within `limit`."""
        waiting, indices = self._waiting, self._unclaimed
        distances = np.array([[apart(tracklet, index) for index in indices] for tracklet in waiting])
        distances = np.minimum(distances, limit).reshape(len(waiting), len(indices))
        rows, columns = np.nonzero(distances < limit)
        if len(rows) > 1:  # One pair needs no solver, which takes as long to load as two looks.
            rows, columns = scipy.optimize.linear_sum_assignment(distances)
        chosen = zip(rows, columns, strict=True)
        return [(waiting[row], indices[column]) for row, column in chosen if distances[row, column] < limit]

    def _claim(self, tracklet: Tracklet, index: int) -> None:
        tracklet.confirm(self._certainty[index], float(self.found.riding[index]))
        self._waiting.remove(tracklet)
        self._unclaimed.remove(index)

    def _miss(self, tracklet: Tracklet) -> None:
        found_now = (other for other in self.tracklets if other.seen_s == self._now.time_s)
        if any(self._coincide(other.box, tracklet.box) for other in found_now):
            tracklet.points = []  # the box has slid onto someone else
        only_light = tracklet.is_outlined and self.background.shows_through(self._now, tracklet.box)
        tracklet.miss(
            self.pictures, 0.0 if only_light else self.background.foreground_share(self._now, tracklet.box)
        )

    def _trace_back(self, box: Floats) -> Path:
        """The points that led to a detection, oldest first, as far as they can be followed."""
        follower, back = Follower(self._now, box), []
        for picture in filter(None, reversed([self.settled, *self.pictures[:-1]])):
            point = follower.step(picture)
            if not follower.in_picture:
                break
            back.append(point)
        back = [TrackPoint(self._now, box, np.zeros(2), True, 1.0), *followed_part(back, self._now.time_s)]
        shifts = [-point.shift for point in back[1:]] + [np.zeros(2)]
        path = [replace(point, shift=shift, measured=True) for point, shift in zip(back, shifts, strict=True)]
        path[-1].measured = False
        return [point for point in reversed(path) if point.picture is not self.settled]

    def _with_commotion(self, path: Path) -> Path:
        """Someone large who can't be traced further back was there already, if the picture changed there."""
        first, held = path[0], list[TrackPoint]()
        if longer_side(first.box) > LARGE_SHARE * self._now.size[1]:
            earlier = reversed(self.pictures[: self.pictures.index(first.picture)])
            stirred = takewhile(lambda picture: is_stirring(first.box, [picture]), earlier)
            held = [TrackPoint(picture, first.box, np.zeros(2), False, 0.0) for picture in stirred]
        return held[::-1] + path

    def _own_part(self, path: Path, owner: Tracklet | None = None) -> Path:
        """Cut off the start of a path, where it runs through someone who is already tracked."""
        others = (other for other in self.tracklets if other is not owner and not other.lost)
        taken = [point for other in others for point in other.points]
        for index, point in reversed(list(enumerate(path[:-1]))):
            if any(self._coincide(point.box, other.box) for other in taken if other.picture is point.picture):
                return path[index + 1 :]
        return path

    def _coincide(self, first: Floats, second: Floats) -> bool:
        return distance(first, second) < self.settings.same_place / 2

    def _newcomer_path(self, index: int, path: Path | None) -> Path | None:
        """Riders, runners and fighters get little confidence, but a bicycle or motion makes up for it."""
        box, confidence = self.found.boxes[index], self.found.confidence[index]
        tracked = np.reshape([other.box for other in self.tracklets if not other.lost], (-1, 4))
        if confidence < self.thresholds.sure and np.any(share_inside(box, tracked) > 0.7):
            return None  # a head or a leg of someone
        if path and (confidence >= self.thresholds.start or self.found.riding[index] > 0.5):
            return path
        if path and np.hypot(*np.sum([point.shift for point in path], axis=0)) > 0.4 * longer_side(box):
            return path
        if is_stirring(box, self.pictures[-3:]) and not np.any(overlap(box, tracked) > SAME_BOX_OVERLAP):
            large = longer_side(box) > LARGE_SHARE * self._now.size[1]
            return path or (self._trace_back(box) if large else None)
        return None


def _meeting(tracklet: Tracklet, path: Path) -> tuple[float, int]:
    """How near a tracklet's points come to a path traced backwards, and at which point of the path."""
    boxes = {point.picture: point.box for point in tracklet.points}
    together = ((at, point) for at, point in enumerate(path) if point.picture in boxes)
    return min(((distance(boxes[each.picture], each.box), at) for at, each in together), default=(np.inf, 0))


def _origin_distance(tracklet: Tracklet, path: Path) -> float:
    """How near a path comes to where a person last was, if it is carried further back at the same speed."""
    first, last = path[0], path[-1]
    if first is last or tracklet.lost:
        return np.inf
    back_s = tracklet.settled.picture.time_s - last.picture.time_s
    share = back_s / (first.picture.time_s - last.picture.time_s)
    return distance(tracklet.settled.box, last.box + share * (first.box - last.box))
