"""Compare crops of people with the prompts."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, extent, longer_side, widened
from bipoco.networks.appearance import AppearanceNetwork
from bipoco.networks.poses import Crop
from bipoco.tracking.picture import Picture
from bipoco.tracks.prompts import Subject, probabilities

PROMPT_EMBEDDINGS = Path(__file__).parents[1] / "weights" / "prompts.npy"
"""(prompts, embedding), from the appearance network's text tower, and scaled to give logits."""

CROP_MARGIN = 1.4
"""A crop shows enough around someone to tell a floor from a bed."""

DOUBT = (0.2, 0.9)
RESTING_SHARE = 0.1

_Key = tuple[Picture, tuple[int, ...]]


@cache
def _prompt_embeddings() -> Floats:
    return np.asarray(np.load(PROMPT_EMBEDDINGS), np.float32)


def appearances(
    network: AppearanceNetwork, requests: Sequence[tuple[Picture, Floats]], turn: int = 0
) -> list[Floats]:
    """For each box in its picture, a row of `Observations.appearance`. Crops are turned by `turn` first."""

    def logits(keys: list[_Key], crop_of: Callable[[Picture, Floats], Crop]) -> Iterator[tuple[_Key, Floats]]:
        crops = [(picture, crop_of(picture, np.array(box[:4], float)).turned(turn)) for picture, box in keys]
        return zip(keys, (_prompt_embeddings() @ each for each in network.describe(crops)), strict=True)

    keys = [(picture, (*np.rint(box).astype(int).tolist(), turn)) for picture, box in requests]
    new = [(picture, box) for picture, box in dict.fromkeys(keys) if box not in picture.appearances]
    for (picture, box), first in logits(new, _surroundings):
        picture.appearances[box] = first
    for (picture, box), second in logits([key for key in new if _is_doubtful(*key)], _close_up):
        picture.appearances[box] = (picture.appearances[box] + second) / 2
    return [picture.appearances[box] for picture, box in keys]


def _is_doubtful(picture: Picture, box: tuple[int, ...]) -> bool:
    """Someone at rest may not be cropped again for long, so it pays to ask a second time."""
    on_floor = probabilities(picture.appearances[box])[Subject.ON_FLOOR]
    return bool(DOUBT[0] < on_floor < DOUBT[1]) and picture.changed_share(np.array(box[:4])) < RESTING_SHARE


def _surroundings(picture: Picture, box: Floats) -> Crop:
    return Crop(centre(box), max(min(CROP_MARGIN * longer_side(box), 1.1 * max(picture.size)), 8))


def _close_up(picture: Picture, box: Floats) -> Crop:
    edges = widened(box, (CROP_MARGIN - 1) / 2 * longer_side(box)).clip(0, picture.size * 2)
    width, height = extent(edges).clip(min=8)
    return Crop(centre(edges), height, stretch=width / height)
