"""Take a closer look at whoever went down or thrashes about. A box can't tell lying from a crouch."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from bipoco.networks.appearance import AppearanceNetwork
from bipoco.networks.poses import Crop
from bipoco.tracking.flow import stir
from bipoco.tracking.picture import Picture
from bipoco.tracking.probes import crop_around, probe
from bipoco.tracks.observations import Observations

MEMORY_S = 2.0
SMALLEST_FALLEN, SMALLEST_FALLEN_IN_CROWD, SMALLEST_FIGHTER = 0.08, 0.25, 0.15
"""Shares of the picture's height."""

CROWD = 6
MOST_FALLEN = 2
CHANGED_SHARE = 0.02

THRASHING_STIR, THRASHING_SPEED = 0.1, 0.3
"""Someone thrashes who stirs more, and travels less, than this. Both are in body sizes a second."""

THRASHING_S = 1.2
FIGHT_SPACING_S = 0.7


class Sighting(NamedTuple):
    time_s: float
    top: float
    width: float
    height: float
    shift: complex
    stir: float


class Inspector:
    """For one stream. Give it all rows, in order."""

    def __init__(self, network: AppearanceNetwork) -> None:
        self._network = network
        self._recent: dict[int, list[Sighting]] = {}
        self._fight_asked_s = -np.inf

    def fill(self, rows: Observations, pictures: Mapping[float, Picture]) -> None:
        if len(rows) and (asked := self._plan(rows, pictures)):
            rows.lying[list(asked)], rows.fighting[list(asked)] = probe(self._network, list(asked.values()))

    def _plan(self, rows: Observations, pictures: Mapping[float, Picture]) -> dict[int, tuple[Picture, Crop]]:
        """The rows worth a look. Each is the last in which its person moved."""
        rows_of = self._remember(rows)
        smallest = SMALLEST_FALLEN if len(rows_of) < CROWD else SMALLEST_FALLEN_IN_CROWD
        sizes_px: dict[int, float] = {}
        fallen, thrashing = dict[int, float](), dict[int, float]()
        for track_id, own in rows_of.items():
            for row in reversed(own):
                picture = pictures.get(float(rows.time_s[row]))
                if picture and picture.changed_share(rows.box[row]) > CHANGED_SHARE:
                    recent = self._recent[track_id]
                    body_px = sizes_px[row] = max(max(each.width, each.height) for each in recent)
                    share = body_px / picture.size[1]
                    if share > smallest and _has_gone_down(recent, body_px, float(rows.likeness[own[-1]])):
                        fallen[row] = share
                    if share > SMALLEST_FIGHTER and (vigour := _thrashing(recent, body_px)):
                        thrashing[row] = vigour * math.sqrt(share)
                    break
        chosen = sorted(fallen, key=lambda row: -fallen[row])[:MOST_FALLEN]
        if thrashing and rows.time_s[-1] - self._fight_asked_s > FIGHT_SPACING_S:
            chosen.append(max(thrashing, key=lambda row: thrashing[row]))
            self._fight_asked_s = rows.time_s[-1]
        return {
            row: (pictures[float(rows.time_s[row])], crop_around(rows.box[row], sizes_px[row]))
            for row in chosen
        }

    def _remember(self, rows: Observations) -> dict[int, list[int]]:
        """Gives each person's rows."""
        rows_of: dict[int, list[int]] = {}
        since_s = rows.time_s[0] - MEMORY_S
        self._recent = {
            track_id: [each for each in recent if each.time_s > since_s]
            for track_id, recent in self._recent.items()
            if recent[-1].time_s > since_s
        }
        columns = rows.track_id, rows.time_s, rows.box, np.nan_to_num(rows.shift), stir(rows.flow)
        for row, (track_id, time_s, box, shift, stirred) in enumerate(
            zip(*(each.tolist() for each in columns), strict=True)
        ):
            sides = box[2] - box[0], max(box[3] - box[1], 1)
            self._recent.setdefault(track_id, []).append(
                Sighting(time_s, box[1], *sides, complex(*shift), stirred)
            )
            rows_of.setdefault(track_id, []).append(row)
        return rows_of


def _has_gone_down(recent: list[Sighting], body_px: float, likeness: float) -> bool:
    """Who falls toward the camera stays as tall, but looks different."""
    now = recent[-1]
    if now.width > max(1.7 * min(each.width / each.height for each in recent), 0.9) * now.height:
        return True
    dropped = now.top - min(each.top for each in recent) > 0.2 * body_px
    return dropped and (likeness < 0.3 or now.height < 0.8 * max(each.height for each in recent))


def _thrashing(recent: list[Sighting], body_px: float) -> float:
    """How much someone stirs on the spot, or 0."""
    lately = [each for each in recent if each.time_s > recent[-1].time_s - THRASHING_S]
    stirred = sum(each.stir for each in lately) / max(len(lately), 3)
    travel = abs(sum(each.shift for each in lately)) / body_px
    return stirred if stirred > THRASHING_STIR and travel < THRASHING_SPEED * THRASHING_S else 0.0
