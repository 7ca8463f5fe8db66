"""Where people usually are in a view, how large they look there, and which way they move."""

from typing import Self

import numpy as np
import scipy

from bipoco.arrays import Floats, Ints
from bipoco.profiles.trails import Trails, window_starts
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.tracks.body import find_root
from bipoco.tracks.track import Track

CELL_SIZE = np.array([0.25, 0.05, 0.1, 0.4, 0.25])
"""x and y in picture heights, log height, and velocity in body heights a second.

Upward in the picture mostly means further away, so y is cut finer than x.
"""

MAX_CELLS = 10_000
_NEIGHBOURS = 24
_VELOCITY_SPAN_S = 0.8


class Whereabouts:
    """Describes the people of one stream, from its past alone."""

    def __init__(self, size: tuple[int, int], aspect: float) -> None:
        """`aspect` is that of the profile's picture, which 0.1.0 left squeezed if the recorder did."""
        self._unit_px = np.array([size[0] / aspect, size[1]])
        self._trails = Trails(2 * _VELOCITY_SPAN_S)

    def describe(self, tracks: ScoredTracks) -> Floats:
        """(N, 5), in cells; NaN for someone of whom no joint is seen."""
        features = np.full((len(tracks), len(CELL_SIZE)), np.nan)
        seen = np.flatnonzero(tracks.confidence.any(axis=1))
        tracks = tracks[seen]
        height_px = np.maximum(tracks.height_px, 1)
        root = find_root(
            Track(0, tracks.time_s, np.nan_to_num(tracks.observed), tracks.confidence, height_px)
        )
        height = height_px / self._unit_px[1]
        for rows, time_s, place in self._trails.extend(tracks.time_s, tracks.track_id, root / self._unit_px):
            first, new = window_starts(time_s, _VELOCITY_SPAN_S), slice(-len(rows), None)
            pace = (place - place[first]) / np.maximum(time_s - time_s[first], 0.2)[:, None]
            velocity = pace[new] / height[rows, None]
            features[seen[rows]] = np.column_stack([place[new], np.log(height[rows]), velocity])
        features /= CELL_SIZE
        return features


def speed_of(features: Floats) -> Floats:
    """In body heights a second."""
    return np.asarray(np.hypot(*(features * CELL_SIZE)[:, 3:].T))


def log_height_of(features: Floats) -> Floats:
    """Of the height in picture heights."""
    return np.asarray(features[:, 2] * CELL_SIZE[2])


class Habits:
    """A kernel density over the cells that people were seen in.

    cells: (C, 5)
    counts: (C,)
    """

    def __init__(self, cells: Ints, counts: Ints) -> None:
        self.cells, self.counts = cells, counts
        # The root keeps one person who stands for minutes from outweighing everyone who walks by.
        self._weights = np.sqrt(counts) / np.sqrt(counts).sum()
        self._tree = scipy.spatial.KDTree(cells)

    @classmethod
    def fit(cls, features: Floats) -> Self:
        cells, counts = np.unique(np.rint(features).astype(np.int64), axis=0, return_counts=True)
        kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_CELLS])
        return cls(cells[kept], counts[kept])

    @property
    def near_log_height(self) -> float:
        """A quarter of the people seen were at least this large."""
        heights = log_height_of(self.cells.astype(np.float64))
        order = np.argsort(heights)
        seen = np.cumsum(self.counts[order], dtype=np.float64)
        return float(heights[order[np.searchsorted(seen, 0.75 * seen[-1])]])

    def surprise(self, features: Floats) -> Floats:
        """(N,), the negative log density, from a long-tailed kernel on the nearest cells."""
        ranks = np.arange(min(_NEIGHBOURS, len(self.cells))) + 1
        distance, nearest = self._tree.query(features, k=ranks)
        surprise: Floats = -np.log((self._weights[nearest] * (1 + distance**2 / 4) ** -4).sum(axis=1))
        return surprise
