"""Where each person is in relation to a zone. Lengths are in heights of the picture."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.tracks.skeleton import HIPS, KNEES
from bipoco.zones import polygons

EDGE_BODY_HEIGHTS = 0.06
"""About a foot's length. Whoever is no further into a zone only brushes its edge."""

_JUST_INSIDE = 1e-4
_BODY_POINTS = np.stack(np.meshgrid(*[np.linspace(0.15, 0.85, 5)] * 2), axis=-1).reshape(-1, 2)
_UPRIGHT_SHAPE = 1.5
_STANDING_THIGH = 0.18
_BESIDE_BODY_HEIGHTS = 0.5


@dataclass(frozen=True)
class Bodies:
    """box: (N, 4), x0, y0, x1, y1
    height: (N,), standing height
    standing: (N,), on straight legs, as opposed to sitting, kneeling or lying
    aspect: the picture's width
    """

    box: Floats
    height: Floats
    standing: Bools
    aspect: float

    @classmethod
    def of(cls, tracks: ScoredTracks, size: tuple[int, int]) -> Self:
        width, tall = (tracks.box[:, 2:] - tracks.box[:, :2]).T
        height = np.fmax(tracks.height_px, 1)
        thigh = (tracks.observed[:, KNEES, 1] - tracks.observed[:, HIPS, 1]).mean(axis=1) / height
        legs_seen = (tracks.confidence[:, [*HIPS, *KNEES]] > 0).all(axis=1)
        standing = (tall > _UPRIGHT_SHAPE * width) & legs_seen & (thigh > _STANDING_THIGH)
        return cls(tracks.box.astype(float) / size[1], height / size[1], standing, size[0] / size[1])

    @property
    def centre(self) -> Floats:
        return (self.box[:, :2] + self.box[:, 2:]) / 2

    @property
    def feet(self) -> Floats:
        """Feet that are cut off by the picture's edge count as just inside it."""
        feet = np.column_stack([self.centre[:, 0], self.box[:, 3]])
        return np.asarray(feet.clip(_JUST_INSIDE, np.array([self.aspect, 1]) - _JUST_INSIDE))

    @property
    def flat(self) -> Bools:
        width, tall = (self.box[:, 2:] - self.box[:, :2]).T
        return np.asarray(width > tall)

    def standing_depth(self, area: polygons.Corners) -> Floats:
        """(N,), how far their feet are into the area: 1 is past brushing its edge; outside is negative."""
        shares = np.array(area)
        corners = shares * [self.aspect, 1]
        following = np.roll(corners, -1, axis=0)
        # Nobody can brush an edge that is the picture's own.
        on_border = ((shares == np.roll(shares, -1, axis=0)) & np.isin(shares, (0, 1))).any(axis=1)
        feet = self.feet
        distance = polygons.distance_to_edges(feet, corners[~on_border], following[~on_border])
        thickness = polygons.area(corners) / np.linalg.norm(following - corners, axis=1).sum()
        edge = np.minimum(EDGE_BODY_HEIGHTS * self.height, thickness / 2)
        return np.asarray(np.where(polygons.inside(feet, corners), distance, -distance) / edge)

    def share_lying_in(self, area: polygons.Corners) -> Floats:
        """(N,), how much of each body is in the area. None of it, for someone who stands in front of it."""
        corners = np.array(area) * [self.aspect, 1]
        points = self.box[:, None, :2] + _BODY_POINTS * (self.box[:, None, 2:] - self.box[:, None, :2])
        share = polygons.inside(points, corners).mean(axis=1)
        return np.where(self.standing & ~polygons.inside(self.feet, corners), 0, share)

    def beside(self, area: polygons.Corners) -> Bools:
        """(N,), whether they could fall into the area from where they are."""
        corners = np.array(area) * [self.aspect, 1]
        distance = polygons.distance_to_edges(self.centre, corners, np.roll(corners, 1, axis=0))
        return (distance < _BESIDE_BODY_HEIGHTS * self.height) | polygons.inside(self.centre, corners)
