"""Where people usually are in a view, how large they look there, and which way they move."""

from typing import Self

import numpy as np
from scipy.spatial import KDTree

from bipoco.arrays import Floats, Ints
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.tracks.body import find_root
from bipoco.tracks.track import Track

CELL_SIZE = np.array([0.25, 0.05, 0.1, 0.4, 0.25])
"""x and y in picture heights, log height, and velocity in body heights a second.

Upward in the picture mostly means further away, so y is cut finer than x.
"""

MAX_CELLS = 10_000
_NEIGHBOURS = 24
_VELOCITY_REACH_S = 0.4


def describe_rows(tracks: ScoredTracks, picture_height: int) -> Floats:
    """(N, 5), in cells; NaN for someone whose joints are never seen."""
    features = np.full((len(tracks), len(CELL_SIZE)), np.nan)
    order = np.lexsort((tracks.time_s, tracks.track_id))
    for rows in np.split(order, np.flatnonzero(np.diff(tracks.track_id[order])) + 1):
        person = tracks[rows]
        seen = person.confidence.any(axis=1)
        if not seen.any():
            continue
        time_s, height_px = person.time_s, np.maximum(person.height_px, 1)
        root = find_root(Track(0, time_s, np.nan_to_num(person.observed), person.confidence, height_px))
        times = (time_s + np.array([[-1], [0], [1]]) * _VELOCITY_REACH_S).clip(time_s[0], time_s[-1])
        before, now, after = np.stack([np.interp(times, time_s[seen], axis) for axis in root[seen].T], -1)
        velocity = (after - before) / (np.maximum(times[2] - times[0], 0.2) * height_px)[:, None]
        features[rows] = np.column_stack([now / picture_height, np.log(height_px / picture_height), velocity])
    features /= CELL_SIZE
    return features


class Habits:
    """A kernel density over the cells that people were seen in.

    cells: (C, 5)
    counts: (C,)
    """

    def __init__(self, cells: Ints, counts: Ints) -> None:
        self.cells, self.counts = cells, counts
        # The root keeps one person who stands for minutes from outweighing everyone who walks by.
        self._weights = np.sqrt(counts) / np.sqrt(counts).sum()
        self._tree = KDTree(cells)

    @classmethod
    def fit(cls, features: Floats) -> Self:
        cells, counts = np.unique(np.rint(features).astype(np.int64), axis=0, return_counts=True)
        kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_CELLS])
        return cls(cells[kept], counts[kept])

    def surprise(self, features: Floats) -> Floats:
        """(N,), the negative log density, from a long-tailed kernel on the nearest cells."""
        ranks = np.arange(min(_NEIGHBOURS, len(self.cells))) + 1
        distance, nearest = self._tree.query(features, k=ranks)
        surprise: Floats = -np.log((self._weights[nearest] * (1 + distance**2 / 4) ** -4).sum(axis=1))
        return surprise
