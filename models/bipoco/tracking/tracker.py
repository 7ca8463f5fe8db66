"""Follow everyone through one shot. Pictures and detections come in as data; no network is called here."""

from collections.abc import Iterator, Sequence

import numpy as np

from bipoco.arrays import Image
from bipoco.networks.detections import Detections, Thresholds
from bipoco.tracking.association import Association
from bipoco.tracking.attention import Attention
from bipoco.tracking.background import Background
from bipoco.tracking.flow import flow_around
from bipoco.tracking.picture import Picture
from bipoco.tracking.settings import TrackerSettings
from bipoco.tracking.tracklet import Tracklet
from bipoco.tracks.observations import Observations

FEW_PEOPLE = 4

_SLACK_S = 0.15
"""Frames don't fall exactly on the sampling grid."""


class Tracker:
    """After `advance`, call `update` if it `wants_detections`, else `settle` unless it `is_in_doubt`."""

    def __init__(self, settings: TrackerSettings, thresholds: Thresholds, track_ids: Iterator[int]) -> None:
        self._settings, self._thresholds, self._track_ids = settings, thresholds, track_ids
        self._attention = Attention(settings)
        self._background: Background | None = None
        self._settled: Picture | None = None
        self._wait_s = 0.0
        self.tracklets: list[Tracklet] = []
        self.unsettled: list[Picture] = []

    def advance(self, pictures: Sequence[Picture], *, busy: bool = False) -> None:
        for picture in pictures:
            if picture.relit and self._background and self._settled:
                boxes = [each.box for each in self.people]
                self._background.relight([self._settled, *self.unsettled], picture, boxes)
            self.unsettled.append(picture)
            for tracklet in self.tracklets:
                tracklet.advance(picture, self._background)
        if pictures:
            self._wait_s = self._attention.wait_s(self.tracklets, pictures[-1], busy=busy)

    @property
    def wants_detections(self) -> bool:
        """For the last of the `unsettled` pictures."""
        return (
            bool(self.unsettled) and self._attention.waited_s(self.unsettled[-1]) + _SLACK_S >= self._wait_s
        )

    @property
    def is_in_doubt(self) -> bool:
        """Whether the unsettled pictures should wait for the next detections."""
        return bool(self.unsettled) and self._wait_s <= self._settings.longest_unsettled_s

    @property
    def people(self) -> list[Tracklet]:
        return [tracklet for tracklet in self.tracklets if not tracklet.lost]

    def unexplained(self) -> Image:
        return self._attention.unexplained(self.tracklets, self.unsettled[-1])

    def update(self, detections: Detections) -> Observations:
        now = self.unsettled[-1]
        self._background = self._background or Background(now)
        Association(
            self.tracklets,
            self._settled,
            self.unsettled,
            detections,
            self._thresholds,
            self._background,
            self._settings,
        ).run(self._track_ids)
        self._attention.looked(self.tracklets, now)
        observations = self._hand_on()
        remembered_s = now.time_s - self._settings.lost_for_s
        self.tracklets = [each for each in self.tracklets if not each.lost or each.seen_s > remembered_s]
        crowded = len(self.people) > FEW_PEOPLE
        for tracklet in self.tracklets:
            tracklet.in_crowd = crowded
        return observations

    def settle(self) -> Observations:
        """Hand on what was followed, without the detector."""
        for tracklet in self.tracklets:
            if tracklet.lost:
                tracklet.points = []
        return self._hand_on()

    def hold(self, time_s: float) -> Observations:
        """Everyone in a picture that has not changed."""
        present = self.people
        rows = Observations.blank(len(present))
        rows.time_s[:], rows.shift[:], rows.flow[:] = time_s, 0, 0
        for row, tracklet in enumerate(present):
            point = tracklet.settled
            rows.track_id[row], rows.box[row], rows.likeness[row] = tracklet.id, point.box, point.likeness
            if self._background and self._settled:
                rows.foreground[row] = self._background.foreground_share(self._settled, point.box)
        return rows

    def _hand_on(self) -> Observations:
        if not self.unsettled or self._background is None:
            return Observations.empty()
        points = [
            (tracklet.id, point) for tracklet in self.tracklets for point in tracklet.settle(self._background)
        ]
        points.sort(key=lambda each: (each[1].picture.time_s, each[0]))
        before = dict(zip(self.unsettled, [self._settled, *self.unsettled], strict=False))
        rows = Observations.blank(len(points))
        for row, (track_id, point) in enumerate(points):
            rows.time_s[row], rows.track_id[row], rows.box[row] = point.picture.time_s, track_id, point.box
            rows.shift[row] = point.shift if point.measured else np.nan
            rows.detected[row], rows.riding[row] = point.detected, point.riding
            rows.likeness[row] = point.likeness
            rows.foreground[row] = self._background.foreground_share(point.picture, point.box)
            rows.flow[row] = flow_around(
                point.box, point.shift * point.measured, before[point.picture], point.picture
            )
        boxes = [each.settled.box for each in self.people]
        self._background.learn(self.unsettled, boxes)
        self._settled, self.unsettled = self.unsettled[-1], []
        return rows
