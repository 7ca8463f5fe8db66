"""The sentences that each crop of a person is compared with, by what they describe."""

from enum import Enum, auto

import numpy as np

from bipoco.arrays import Floats


class Subject(Enum):
    ON_FLOOR = auto()
    SITTING_ON_FLOOR = auto()
    CROUCHING = auto()
    IN_BED = auto()
    SEATED = auto()
    UPRIGHT = auto()
    RUNNING = auto()
    RIDING = auto()
    FIGHTING = auto()
    FRIENDLY = auto()
    NOBODY = auto()


_SENTENCES = {
    Subject.ON_FLOOR: (
        "a person lying on the floor",
        "a person who has fallen on the floor",
        "a person collapsed on the ground",
        "a person lying face down on the floor",
        "a person lying on a mat on the floor",
        "a person lying on the carpet",
        "the legs of a person lying on the floor",
    ),
    Subject.SITTING_ON_FLOOR: ("a person sitting on the floor",),
    Subject.CROUCHING: (
        "a person kneeling on the floor",
        "a person squatting",
        "a person bending over to pick something up",
        "a person praying on a prayer mat",
        "a person doing push-ups",
        "a person doing yoga",
        "a person tying their shoes",
    ),
    Subject.IN_BED: (
        "a person lying in bed",
        "a person lying on top of a bed",
        "an old person lying on a mattress on a bed frame",
        "a person sleeping in a bed under a blanket",
        "a person lying on a sofa",
    ),
    Subject.SEATED: (
        "a person sitting on a bed",
        "a person sitting on a sofa",
        "a person sitting on a chair",
        "a person sitting at a table",
        "a person in a wheelchair",
        "a person reclining in an armchair",
    ),
    Subject.UPRIGHT: (
        "a person standing",
        "a person walking",
        "a close-up of a person",
        "a person walking, seen from above",
        "a group of people",
        "the back of a person's head",
        "security camera footage of people walking",
        "a person doing housework",
    ),
    Subject.RUNNING: ("a person running", "a person jogging"),
    Subject.RIDING: ("a person riding a bicycle", "a person riding a motorcycle"),
    Subject.FIGHTING: (
        "people fighting",
        "a man punching another man",
        "a man kicking another man",
        "a man pushing another man",
        "people wrestling",
    ),
    Subject.FRIENDLY: ("two people hugging", "two people shaking hands", "two people talking"),
    Subject.NOBODY: (
        "an empty floor",
        "an empty room",
        "an empty bed",
        "a chair",
        "a pile of clothes on the floor",
        "a bag on the floor",
        "a dog",
        "a cat",
        "a car on a road",
        "an empty street",
        "a blurry picture of a wall",
        "an object lying on the ground",
        "a cluttered desk",
        "a shadow on the floor",
        "a rug on the floor",
        "a blanket and pillows",
    ),
}

PROMPTS = tuple(sentence for sentences in _SENTENCES.values() for sentence in sentences)
"""In the order of the columns of `Observations.appearance` and of the rows of `weights/prompts.npy`.

Stored observations have these columns, so a change needs a new format.
"""

_STARTS = np.cumsum([0, *map(len, _SENTENCES.values())])[:-1]


def columns_of(subject: Subject) -> list[int]:
    return [PROMPTS.index(sentence) for sentence in _SENTENCES[subject]]


def probabilities(appearance: Floats) -> dict[Subject, Floats]:
    """Zero-shot classification. The last axis of `appearance` is that of the prompts."""
    odds = np.exp(appearance - appearance.max(axis=-1, keepdims=True), dtype=np.float32)
    shares = np.add.reduceat(odds, _STARTS, axis=-1) / odds.sum(axis=-1, keepdims=True)
    return dict(zip(_SENTENCES, np.moveaxis(shares, -1, 0), strict=True))
