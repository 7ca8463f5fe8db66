"""Follow everyone through a clip, and call the detector when it is needed."""

from collections.abc import Callable
from itertools import count

from bipoco.networks.detections import Detections
from bipoco.networks.poses import PoseNetwork
from bipoco.pose.attention import Attention
from bipoco.pose.intervals import Interval
from bipoco.pose.linking import Linker
from bipoco.pose.person import Person
from bipoco.pose.sighting import Sighting
from bipoco.pose.snapshot import Snapshot

LOST_FOR_S = 2.5
"""How long someone who was lost can still get their track id back."""


class Tracker:
    def __init__(self, detect: Callable[[Snapshot], Detections], keypoints: PoseNetwork) -> None:
        self._keypoints = keypoints
        self._detect = detect
        self._people: list[Person] = []
        self._track_ids = count(1)
        self._attention = Attention()
        self._unsettled: list[Snapshot] = []
        self._settled: Snapshot | None = None

    @property
    def is_settled(self) -> bool:
        """Whether every sighting so far has been handed on."""
        return not self._unsettled

    def update(self, interval: Interval) -> list[Sighting]:
        sightings: list[Sighting] = []
        if interval.starts_shot:
            sightings += self.finish()
            self._people, self._attention, self._settled = [], Attention(), None
        for snapshot in interval.snapshots:
            self._unsettled.append(snapshot)
            for person in self._people:
                person.advance(snapshot)
        if self._unsettled:
            moving = self._attention.is_anyone_moving(self._people)
            if self._attention.is_needed(self._people, self._unsettled) or (
                moving and not interval.snapshots
            ):
                sightings += self._look()
            elif not moving:
                sightings += self._settle_unseen()
        if not interval.snapshots:
            sightings += [
                person.hold(interval.frame_times_s[-1]) for person in self._people if not person.lost
            ]
        return sightings

    def finish(self) -> list[Sighting]:
        return self._look() if self._attention.is_anyone_moving(self._people) else self._settle_unseen()

    def _look(self) -> list[Sighting]:
        now = self._unsettled[-1]
        linker = Linker(self._people, self._settled, self._unsettled, self._detect(now), self._keypoints)
        linker.link(self._track_ids)
        self._attention.looked(self._people, now)
        sightings = self._settle()
        self._people = [p for p in self._people if not p.lost or now.time_s - p.seen_s < LOST_FOR_S]
        return sightings

    def _settle_unseen(self) -> list[Sighting]:
        """Settle without the detector, since nobody has moved."""
        for person in self._people:
            if person.lost:
                person.steps = []
        return self._settle()

    def _settle(self) -> list[Sighting]:
        if self._unsettled:
            self._settled, self._unsettled = self._unsettled[-1], []
        return [sighting for person in self._people for sighting in person.settle()]
