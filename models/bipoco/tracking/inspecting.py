"""See whether someone who went down looks as if they lie. Their box can't tell that from a crouch."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, longer_side
from bipoco.networks.appearance import AppearanceNetwork
from bipoco.networks.poses import Crop
from bipoco.tracking.picture import Picture
from bipoco.tracks.observations import Observations

LYING_PROBE = Path(__file__).parents[1] / "weights" / "lying_probe.npy"
"""A weight for each of the network's features, and then a bias."""

MEMORY_S = 2.5
SMALLEST_SHARE, SMALLEST_SHARE_IN_CROWD = 0.08, 0.25
"""Of the picture's height."""

CROWD = 6
MOST_AT_ONCE = 2
STIRS = 0.02
"""The share of a box that must have changed."""


class Sighting(NamedTuple):
    time_s: float
    top: float
    width: float
    height: float


class Inspector:
    """For one stream. Give it all rows, in order."""

    def __init__(self, network: AppearanceNetwork) -> None:
        self._network, self._probe = network, np.load(LYING_PROBE)
        self._recent: dict[int, list[Sighting]] = {}

    def fill(self, rows: Observations, pictures: Mapping[float, Picture]) -> None:
        """Write `lying` into the last row in which each such person stirred."""
        rows_of: dict[int, list[int]] = {}
        columns = rows.track_id.tolist(), rows.time_s.tolist(), rows.box.tolist()
        for row, (track_id, time_s, (left, top, right, bottom)) in enumerate(zip(*columns, strict=True)):
            rows_of.setdefault(track_id, []).append(row)
            self._recent.setdefault(track_id, []).append(Sighting(time_s, top, right - left, max(bottom - top, 1)))
        self._forget(before_s=rows.time_s.max(initial=-np.inf) - MEMORY_S)

        share = SMALLEST_SHARE if len(rows_of) < CROWD else SMALLEST_SHARE_IN_CROWD
        asked: dict[int, tuple[Picture, Crop]] = {}
        for track_id, own in rows_of.items():
            recent = self._recent.get(track_id, [])
            body_px = max((max(each.width, each.height) for each in recent), default=0)
            if recent and _has_gone_down(recent, body_px, float(rows.likeness[own[-1]])):
                for row in reversed(own):
                    picture, box = pictures.get(float(rows.time_s[row])), rows.box[row]
                    if picture and body_px > share * picture.size[1] and picture.changed_share(box) > STIRS:
                        asked[row] = picture, crop_around(box, body_px)
                        break
        chosen = sorted(asked, key=lambda row: -asked[row][1].side_px)[:MOST_AT_ONCE]
        for row, features in zip(chosen, self._network.describe([asked[row] for row in chosen]), strict=True):
            rows.lying[row] = features @ self._probe[:-1] + self._probe[-1]

    def _forget(self, before_s: float) -> None:
        self._recent = {
            track_id: [each for each in recent if each.time_s > before_s]
            for track_id, recent in self._recent.items()
            if recent[-1].time_s > before_s
        }


def _has_gone_down(recent: list[Sighting], body_px: float, likeness: float) -> bool:
    """Who falls toward the camera stays as tall, but looks different."""
    now = recent[-1]
    if now.width > max(1.7 * min(each.width / each.height for each in recent), 0.9) * now.height:
        return True
    dropped = now.top - min(each.top for each in recent) > 0.2 * body_px
    return dropped and (likeness < 0.3 or now.height < 0.8 * max(each.height for each in recent))


def crop_around(box: Floats, body_px: float) -> Crop:
    """The box may hold only a part of a body that was `body_px` long."""
    return Crop(centre(box).astype(np.float64), 1.1 * max(longer_side(box), 0.8 * body_px))
