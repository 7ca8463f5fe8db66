"""Choose who is worth a crop for the appearance network. A box can't tell the floor from a bed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import distance, overlap
from bipoco.networks.appearance import AppearanceNetwork
from bipoco.tracking.appearance import appearances
from bipoco.tracking.attention import CROWD
from bipoco.tracking.budget import Budget
from bipoco.tracking.flow import stir
from bipoco.tracking.picture import Picture
from bipoco.tracks.body import strike
from bipoco.tracks.observations import Observations
from bipoco.tracks.prompts import Subject, probabilities

MEMORY_S, LATELY_S = 4.0, 1.2

SMALLEST_FALLEN, SMALLEST_FALLEN_IN_CROWD, SMALLEST_FIGHTER = 0.08, 0.2, 0.15
"""Shares of the picture's height."""

SMALLEST_RUNNER_PX = 24

RESTING_SPEED, THRASHING_SPEED, RUNNING_SPEED = 0.15, 0.4, 1.15
THRASHING_STIR = 0.1
"""All in body sizes a second."""

MAY_RIDE = 0.4
LEAST_STRIKE, WITHIN_REACH = 0.5, 1.0

UNLIKE = 0.3
"""Under this likeness, a box no longer holds what was detected, and says little about its posture."""

SAME_PLACE = 0.65
"""While a box overlaps the cropped one this much, the crop still describes the person."""

CHANGED_SHARE = 0.15
"""Of a box that keeps its place, the share that must change before it is cropped again."""

SHORTEST_WAIT_S, LONGEST_WAIT_S = 0.7, 10.0
"""Between the crops of someone who stirs in one place. The wait doubles each time."""

OFF_FLOOR_WAIT_S, LEAST_DOUBT = 3.0, 0.03
"""Between the crops of someone who has not gone down, if the last left less doubt than this."""

ALONE_WAIT_S = 1.5
"""Between the crops of someone who thrashes alone. They may be two fighters in one box."""


class Concern(Enum):
    WENT_DOWN = auto()
    RESTS = auto()
    STRIKES = auto()
    THRASHES = auto()
    IS_FAST = auto()


class Sighting(NamedTuple):
    time_s: float
    top: float
    width: float
    height: float
    shift: complex
    stir: float


@dataclass
class _Person:
    recent: list[Sighting] = field(default_factory=list)
    appearance: Floats | None = None
    cropped_box: Floats = field(default_factory=lambda: np.zeros(4))
    cropped_s: float = -np.inf
    wait_s: float = SHORTEST_WAIT_S
    change: float = 0.0

    def has_changed(self, box: Floats, picture: Picture) -> bool:
        if overlap(box, self.cropped_box) < SAME_PLACE:
            return True
        has_settled = self.wait_s == SHORTEST_WAIT_S and picture.is_at_rest
        return self.change > CHANGED_SHARE and (has_settled or picture.time_s - self.cropped_s > self.wait_s)

    def is_known_off_floor(self, picture: Picture) -> bool:
        is_recent = picture.time_s - self.cropped_s < OFF_FLOOR_WAIT_S and not picture.is_at_rest
        if self.appearance is None or not is_recent:
            return False
        shares = probabilities(self.appearance)
        return bool(shares[Subject.ON_FLOOR] + shares[Subject.SITTING_ON_FLOOR] < LEAST_DOUBT)


class Inspector:
    """Fills in `Observations.appearance` for one stream. Give it all rows, in order."""

    def __init__(self, network: AppearanceNetwork) -> None:
        self._network = network
        self._people: dict[int, _Person] = {}
        self._budgets = {
            Concern.WENT_DOWN: Budget(per_s=0.6, most=6),
            Concern.RESTS: Budget(per_s=0.25, most=4),
            Concern.STRIKES: Budget(per_s=0.15, most=2),
            Concern.THRASHES: Budget(per_s=0.7, most=2),
            Concern.IS_FAST: Budget(per_s=0.3, most=3),
        }

    def fill(
        self, rows: Observations, pictures: Mapping[float, Picture], *, turn: int = 0, busy: bool = False
    ) -> None:
        """`turn` puts a sideways picture upright. A busy worker crops only those who may be on the floor."""
        if len(rows) == 0:
            return
        chosen = self._choose(rows, pictures, busy)
        requests = [(pictures[float(rows.time_s[row])], rows.box[row]) for row in chosen]
        measured = dict(zip(chosen, appearances(self._network, requests, turn), strict=True))
        for row, track_id in enumerate(rows.track_id.tolist()):
            person, box = self._people[track_id], rows.box[row]
            in_place = person.appearance is not None and overlap(box, person.cropped_box) >= SAME_PLACE
            if row in measured:
                person.wait_s = min(2 * person.wait_s, LONGEST_WAIT_S) if in_place else SHORTEST_WAIT_S
                person.appearance, person.cropped_box = measured[row], box.copy()
                person.cropped_s, person.change = float(rows.time_s[row]), 0.0
            if in_place or row in measured:
                rows.appearance[row] = person.appearance

    def _choose(self, rows: Observations, pictures: Mapping[float, Picture], busy: bool) -> list[int]:
        rows_of = self._remember(rows, pictures)
        smallest = SMALLEST_FALLEN if len(rows_of) < CROWD else SMALLEST_FALLEN_IN_CROWD
        claims: dict[Concern, list[tuple[float, int]]] = {concern: [] for concern in Concern}
        for track_id, own in rows_of.items():
            person, last = self._people[track_id], own[-1]
            body_px = max(max(each.width, each.height) for each in person.recent)
            picture = pictures[float(rows.time_s[last])]
            share = body_px / picture.size[1]
            speed, stirred = _motion(person.recent, body_px)
            waited_s = person.recent[-1].time_s - person.cropped_s
            if share > smallest and person.has_changed(rows.box[last], picture):
                likeness = float(rows.likeness[last])
                if _has_gone_down(person.recent, body_px, likeness):
                    claims[Concern.WENT_DOWN].append((share, last))
                elif (
                    speed < RESTING_SPEED
                    and (_may_lie(person.recent) or likeness < UNLIKE)
                    and not person.is_known_off_floor(picture)
                ):
                    claims[Concern.RESTS].append((share * min(waited_s, 60), last))
            if busy:
                continue
            may_strike = len(rows_of) > 1 and share > SMALLEST_FIGHTER
            if may_strike and (struck := _striking_row(rows, own, body_px)) is not None:
                claims[Concern.STRIKES].append((share, struck))
            if share > SMALLEST_FIGHTER and stirred > THRASHING_STIR and speed < THRASHING_SPEED:
                alone = len(rows_of) == 1 and waited_s < ALONE_WAIT_S
                wildest = own[int(stir(rows.flow[own]).argmax())]
                claims[Concern.THRASHES] += [] if alone else [(stirred * math.sqrt(share), wildest)]
            # Reflections and other people's legs pass for bicycles.
            rides = speed > RESTING_SPEED and bool(np.any(rows.riding[own] > MAY_RIDE))
            if body_px > SMALLEST_RUNNER_PX and (speed > RUNNING_SPEED or rides) and waited_s > 1.5:
                claims[Concern.IS_FAST].append(((speed + rides) * math.sqrt(share), own[len(own) // 2]))
        chosen: dict[int, int] = {}
        for concern, own_claims in claims.items():
            for _, row in sorted(own_claims, reverse=True)[: 2 if concern is Concern.WENT_DOWN else 1]:
                track_id = int(rows.track_id[row])
                picture = pictures[float(rows.time_s[row])]
                if track_id not in chosen and self._budgets[concern].allows(picture):
                    chosen[track_id] = row
        return list(chosen.values())

    def _remember(self, rows: Observations, pictures: Mapping[float, Picture]) -> dict[int, list[int]]:
        """Gives each person's rows that have a picture."""
        rows_of: dict[int, list[int]] = {}
        since_s = rows.time_s[0] - MEMORY_S
        self._people = {key: each for key, each in self._people.items() if each.recent[-1].time_s > since_s}
        for person in self._people.values():
            person.recent = [each for each in person.recent if each.time_s > since_s]
        columns = rows.track_id, rows.time_s, rows.box, np.nan_to_num(rows.shift), stir(rows.flow)
        for row, (track_id, time_s, box, shift, stirred) in enumerate(
            zip(*(each.tolist() for each in columns), strict=True)
        ):
            person = self._people[track_id] = self._people.get(track_id) or _Person()
            sides = box[2] - box[0], max(box[3] - box[1], 1)
            person.recent.append(Sighting(time_s, box[1], *sides, complex(*shift), stirred))
            if picture := pictures.get(time_s):
                person.change += 1 if picture.relit else picture.changed_share(rows.box[row])
                rows_of.setdefault(track_id, []).append(row)
        return rows_of


def _has_gone_down(recent: list[Sighting], body_px: float, likeness: float) -> bool:
    """Who falls toward the camera stays as tall, but looks different. Who rolls out of bed stays as flat."""
    now = recent[-1]
    if now.width > max(1.7 * min(each.width / each.height for each in recent), 0.9) * now.height:
        return True
    dropped = now.top - min(each.top for each in recent) > 0.2 * body_px
    shorter = now.height < 0.8 * max(each.height for each in recent)
    return dropped and (likeness < UNLIKE or shorter or now.width > 0.7 * now.height)


def _striking_row(rows: Observations, own: list[int], body_px: float) -> int | None:
    """A blow is over in a moment, and only a crop of that moment tells it from a handshake."""
    strikes = strike(rows.pose[own], np.array(body_px))
    row = own[int(strikes.argmax())]
    if strikes.max() < LEAST_STRIKE or stir(rows.flow[own]).max() < THRASHING_STIR / 2:
        return None
    others = rows.box[(rows.time_s == rows.time_s[row]) & (rows.track_id != rows.track_id[row])]
    return row if any(distance(rows.box[row], box) < WITHIN_REACH for box in others) else None


def _may_lie(recent: list[Sighting]) -> bool:
    """Someone who lies toward the camera is taller than wide, so only keeping still makes them suspect."""
    now = recent[-1]
    return now.height < (2.0 if now.time_s - recent[0].time_s > 0.3 else 1.1) * now.width


def _motion(recent: list[Sighting], body_px: float) -> tuple[float, float]:
    """How fast someone has travelled lately, and how much they have stirred."""
    lately = [each for each in recent if each.time_s > recent[-1].time_s - LATELY_S]
    travel = sum(each.shift for each in lately[1:])
    elapsed_s = max(lately[-1].time_s - lately[0].time_s, 0.3)
    speed = math.hypot(travel.real, 1.4 * travel.imag) / body_px / elapsed_s
    return speed, sum(each.stir for each in lately) / max(len(lately), 3)
