from dataclasses import replace

import numpy as np
import pytest

from bipoco.results.kinds import KINDS, Kind
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.rules import Rules

TELEVISION = [[0.7, 0.1], [0.9, 0.1], [0.9, 0.4], [0.7, 0.4]]
CORNER = [[0, 0], [0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        (Rules(), [0.9, 0.9]),
        (Rules(ignore=[TELEVISION]), [np.nan, 0.9]),
        (Rules(ignore=[CORNER]), [0.9, np.nan]),
        (Rules(kinds=[Kind.FALL, Kind.FIGHT]), [0.2, 0.2]),
    ],
)
def test_rules_leave_out_places_and_kinds(rules, expected):
    ids, points = np.arange(2), np.zeros((2, 17, 2))
    tracks = ScoredTracks(ids, ids, ids, points, points[..., 0], points, points[..., 0], ids, ids, ids)
    boxes = np.array([[750, 100, 850, 150], [100, 200, 200, 450.0]])
    tracks = replace(tracks, by_kind=np.tile([0.2, 0.9] + [0] * (len(KINDS) - 2), (2, 1)), box=boxes)
    np.testing.assert_allclose(rules.apply(tracks, (1000, 500)).score, expected)
