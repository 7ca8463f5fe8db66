"""Read from the appearance network's features how much someone looks as if they lie, or fight."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, longer_side
from bipoco.networks.appearance import AppearanceNetwork
from bipoco.networks.poses import Crop
from bipoco.tracking.picture import Picture

PROBES = Path(__file__).parents[1] / "weights" / "probes.npy"
"""(features + 1, 2): for lying and for fighting, a weight for each feature, and a bias."""


@cache
def probe_weights() -> Floats:
    return np.asarray(np.load(PROBES))


def crop_around(box: Floats, body_px: float) -> Crop:
    """The box may hold only a part of a body that was `body_px` long."""
    return Crop(centre(box).astype(np.float64), 1.1 * max(longer_side(box), 0.8 * body_px))


def probe(network: AppearanceNetwork, requests: Sequence[tuple[Picture, Crop]]) -> Floats:
    """(2, requests): lying and fighting, from about 0 to 1."""
    weights = probe_weights()
    return np.asarray((np.array(network.describe(requests)) @ weights[:-1] + weights[-1]).T)
