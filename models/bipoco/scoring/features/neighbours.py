"""Who is near whom, and who is behind whom."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.boxes import centre, extent, share_inside
from bipoco.scoring.features.scale import length, ramp
from bipoco.scoring.grid import Grid
from bipoco.scoring.windows import mean


@dataclass(frozen=True)
class Neighbours:
    """Pairs are made among the M people who are present at once, who are far fewer than all in the grid.

    rows: (T, M), their rows in the grid
    closeness: (T, M, M), 1 within arm's reach and 0 beyond two steps
    nested: (T, M, M), the share of one box that lies in the other
    covered: (P, T), the share of a person's box that lies in a nearer person's
    """

    rows: Ints
    closeness: Floats
    nested: Floats
    covered: Floats

    @classmethod
    def of(cls, grid: Grid) -> Self:
        rows = np.argsort(~grid.present, axis=0, kind="stable")[: max(grid.present.sum(axis=0).max(), 1)].T
        boxes = grid.box[rows, np.arange(len(rows))[:, None]]
        own, other = boxes[:, :, None], boxes[:, None]
        own_px, other_px = extent(own).max(axis=-1), extent(other).max(axis=-1)
        # People of different size in the picture stand at different depths.
        apart = length(centre(own) - centre(other)) / np.maximum(own_px, other_px)
        apart += 0.5 * np.abs(np.log(own_px / other_px))
        closeness = ramp(apart, 1.2, 0.6) * (1 - np.eye(rows.shape[1]))
        nearer = other[..., 3] - own[..., 3] > 0.03 * own_px
        inside = share_inside(own, other)
        covered = _scattered(np.where(nearer, inside, 0).max(axis=2), rows, len(grid.box))
        nested = np.fmax(inside, inside.swapaxes(1, 2))
        return cls(rows, closeness, nested, np.where(grid.present, covered, np.nan))

    def distinct(self) -> Self:
        """Without the pairs that may be one person, found once whole and once in part."""
        return replace(self, closeness=self.closeness * ramp(self.nested, 0.85, 0.6))

    def nearby(self, values: Floats) -> Floats:
        """(P, T), the highest of the others' `values`, each weighted by how close they are."""
        theirs = np.take_along_axis(values.T, self.rows, axis=1)
        return _scattered((self.closeness * theirs[:, None]).max(axis=2), self.rows, len(values))

    def lately_nearby(self, values: Floats) -> Floats:
        return mean(np.where(np.isnan(self.covered), np.nan, self.nearby(values)), -1.2, 0.8)

    def at_grips(self, log_odds: Floats) -> Floats:
        """(P, T), the highest `log_odds` of anyone whose closest neighbour this person is."""
        theirs = np.take_along_axis(log_odds.T, self.rows, axis=1)
        closest = (self.closeness > 0.5) & (self.closeness == self.closeness.max(axis=1, keepdims=True))
        return _scattered(np.where(closest, theirs[:, None], -np.inf).max(axis=2), self.rows, len(log_odds))


def _scattered(values: Floats, rows: Ints, people: int) -> Floats:
    spread = np.zeros((len(rows), people))
    np.put_along_axis(spread, rows, values, axis=1)
    return spread.T
