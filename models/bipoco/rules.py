"""A camera's own rules on what counts."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bipoco.arrays import Bools, Floats
from bipoco.results.kinds import KINDS, SCORED_KINDS, Kind
from bipoco.results.scored_tracks import ScoredTracks

Polygon = Sequence[Sequence[float]]
"""Corners as x and y, in shares of the upright picture."""


@dataclass(frozen=True)
class Rules:
    """Nobody is scored while the middle of their box is in an `ignore` polygon. Only `kinds` are scored."""

    ignore: Sequence[Polygon] = ()
    kinds: Collection[Kind] = SCORED_KINDS

    def __post_init__(self) -> None:
        object.__setattr__(self, "kinds", tuple(kind for kind in SCORED_KINDS if kind in self.kinds))

    def apply(self, tracks: ScoredTracks, size: tuple[int, int]) -> ScoredTracks:
        middle = (tracks.box[:, :2] + tracks.box[:, 2:]) / 2 / size
        by_kind, error = tracks.by_kind.copy(), tracks.prediction_error.copy()
        by_kind[:, [kind not in self.kinds for kind in KINDS]] = np.nan
        for polygon in self.ignore:
            ignored = _inside(middle, np.array(polygon, float))
            by_kind[ignored] = error[ignored] = np.nan
        return replace(tracks, by_kind=by_kind, score=np.fmax.reduce(by_kind, axis=1), prediction_error=error)


NO_RULES = Rules()


def _inside(points: Floats, corners: Floats) -> Bools:
    """A ray to the right from a point inside crosses an odd number of edges."""
    x, y = points.T[..., None]
    (x0, y0), (x1, y1) = corners.T, np.roll(corners, 1, axis=0).T
    crosses = ((y0 > y) != (y1 > y)) & (((x - x0) * (y1 - y0) < (y - y0) * (x1 - x0)) == (y1 > y0))
    return np.asarray(crosses.sum(axis=1) % 2 == 1)
