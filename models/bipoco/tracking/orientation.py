"""Notice a picture that lies on its side: nobody stands upright in it until it is turned."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import extent
from bipoco.networks.loading import Networks
from bipoco.networks.poses import Crop
from bipoco.tracking.budget import Budget
from bipoco.tracking.picture import Picture
from bipoco.tracks.observations import Observations
from bipoco.tracks.skeleton import HIPS, SHOULDERS

UPRIGHT_PROBE = Path(__file__).parents[1] / "weights" / "upright.npy"
"""A weight for each number of a whole picture's embedding, and a bias: about 1 if it is upright, else 0."""

SURELY_UPRIGHT, MARGIN = 0.7, 0.17
MOVING_SHARE = 0.005
SPACING_S = 0.7

UPRIGHT_POSES = 4
"""After this many poses of people who stand upright, the picture is taken to be upright for good."""


def sideways_warning(turn: int, rotate: int) -> str:
    """`rotate` is the setting in use."""
    return (
        "People stand sideways in this picture, so events will be missed. "
        f"Set `rotate` to {(rotate + turn) % 360}."
    )


def whole_picture(size: tuple[int, int], turn: int) -> Crop:
    """Turned clockwise by that many degrees."""
    return Crop(np.array(size) / 2, size[1], stretch=size[0] / size[1]).turned(turn)


@cache
def _probe() -> Floats:
    return np.asarray(np.load(UPRIGHT_PROBE), np.float32)


class Orientation:
    """`turn` is the degrees, clockwise, that would put the picture upright, once that is known."""

    def __init__(self, networks: Networks) -> None:
        self.turn: int | None = None
        self._networks = networks
        self._upright_poses, self._walked = 0, 0.0
        self._budget, self._tried_s = Budget(per_s=1 / 120, most=3), -np.inf

    def note(self, rows: Observations, pictures: Mapping[float, Picture]) -> None:
        if (self._upright_poses >= UPRIGHT_POSES and not self.turn) or not pictures:
            return
        width, height = extent(rows.box).T
        trunk = rows.pose[:, HIPS, 1].mean(axis=1) - rows.pose[:, SHOULDERS, 1].mean(axis=1)
        upright = (height > 1.2 * width) & (trunk > 0.15 * height)
        self._upright_poses += int(upright.sum())
        if self.turn:
            # In a sideways picture the fallen look upright too, but they don't walk.
            self._walked += float(np.nansum(np.abs(rows.shift[upright, 0]) / height[upright]))
            self.turn = self.turn if self._walked < 1 else None
            return
        now = pictures[max(pictures)]
        # The detector misses many who stand sideways, so any motion will do.
        in_doubt = not upright.any() and (now.changed.mean() > MOVING_SHARE or np.any(width > 2 * height))
        if in_doubt and now.time_s - self._tried_s > SPACING_S and self._budget.take(now.time_s):
            self._tried_s = now.time_s
            self._try_turning(now)

    def _try_turning(self, picture: Picture) -> None:
        """Turned, someone who lies can't be told from someone who stands. Their room can."""
        if (as_it_is := self._uprightness(picture, 0)) > SURELY_UPRIGHT:
            self._upright_poses = UPRIGHT_POSES
            return
        uprightness, turn = max((self._uprightness(picture, turn), turn) for turn in (90, 270))
        if uprightness > as_it_is + MARGIN:
            detector = self._networks.detector
            (found,) = detector.detect([np.rot90(picture.halved(picture.overview_level), -turn // 90).copy()])
            width, height = extent(found.boxes).T
            if np.any((found.confidence >= detector.thresholds.start) & (height > width)):
                self.turn = turn

    def _uprightness(self, picture: Picture, turn: int) -> float:
        (embedding,) = self._networks.appearance.describe([(picture, whole_picture(picture.size, turn))])
        return float(embedding @ _probe()[:-1] + _probe()[-1])
