"""The classifier: from features to the log odds of each kind. A scorer file holds all that it has learned.

Each head is one way to raise a kind, and needs several conditions at once: a fall is going down, and ending
on the floor, and staying there. A condition is a weighted sum of a few features, and the weakest decides.
"""

import hashlib
import json
from collections.abc import Mapping
from enum import StrEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from bipoco.arrays import Floats
from bipoco.errors import ModelError
from bipoco.scoring.features.scale import Features
from bipoco.tracks.prompts import PROMPTS

SHIPPED_SCORER = Path(__file__).parents[1] / "weights" / "shipped.scorer"
SCORER_FORMAT = 1

FEATURES_REVISION = 9
"""Raise it when a feature changes, or anything else that gives other scores for the same coefficients."""

APPEARANCE = f"siglip2-base-{hashlib.sha256(repr(PROMPTS).encode()).hexdigest()[:6]}"
"""The network and the prompts that probes are fitted to."""

LOG_ODDS_UNIT = 2.0


class Head(StrEnum):
    FELL = "fell"
    COLLAPSED = "collapsed"
    """A fall by its motion alone, for someone who ends where the picture says little."""
    VANISHED = "vanished"
    """A sudden drop, after which little or nothing is left to see."""
    ON_FLOOR = "on_floor"
    """Raises a fall once it has held for some seconds."""
    FAST = "fast"
    BICYCLE = "bicycle"
    WHEELS = "wheels"
    """Tells riders from runners. It raises no event by itself."""
    FIGHT = "fight"
    UNUSUAL = "unusual"


class Condition(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    bias: float
    weights: dict[str, float]


class HeadWeights(BaseModel):
    """`typical` has each feature's mean where the head should pass. A later fit keeps those passing."""

    model_config = ConfigDict(allow_inf_nan=False)

    conditions: dict[str, Condition]
    typical: dict[str, float] = {}

    def log_odds(self, features: Mapping[str, Floats]) -> Floats:
        """A soft minimum, which is near the log odds that all conditions hold."""
        sums = [
            each.bias + sum(weight * features[name] for name, weight in each.weights.items())
            for each in self.conditions.values()
        ]
        return np.asarray(-np.logaddexp.reduce(-np.array(sums), axis=0))


Heads = dict[Head, HeadWeights]


class Classifier(BaseModel):
    """`poses_only` is for tracks that another program found. `name` is that of the file."""

    format: int = SCORER_FORMAT
    name: str = "shipped"
    features: int = FEATURES_REVISION
    appearance: str = APPEARANCE
    with_pictures: Heads
    poses_only: Heads

    @classmethod
    @cache
    def shipped(cls) -> Self:
        return cls.load(SHIPPED_SCORER)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > SCORER_FORMAT:
                raise ModelError(f"{path} has format {stored['format']}; upgrade BiPOCO to use it.")
            for field, own in (("features", FEATURES_REVISION), ("appearance", APPEARANCE)):
                if stored[field] != own:
                    raise ModelError(
                        f"{path} was fitted for other networks or features ({field} {stored[field]}, "
                        f"where this release has {own}). Run `bipoco fit` on its labels again."
                    )
            return cls.model_validate(stored)
        except OSError as error:
            raise ModelError(f"Could not read the scorer: {error}") from error
        except (KeyError, TypeError, ValueError, ValidationError) as error:
            raise ModelError(f"{path} is not a scorer from `bipoco fit`, or it is damaged.") from error

    def to_json(self) -> str:
        return self.model_dump_json(indent=1) + "\n"

    @cached_property
    def version(self) -> str:
        return f"{self.name}-{hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:6]}"

    def log_odds(self, features: Features, *, has_pictures: bool) -> dict[Head, Floats]:
        """Minus infinity for a head that this sort of input doesn't have."""
        heads = self.with_pictures if has_pictures else self.poses_only
        never = np.full(next(iter(features.values())).shape, -np.inf)
        return {head: heads[head].log_odds(features) if head in heads else never for head in Head}


def score_of(log_odds: Floats) -> Floats:
    """0.5 at even odds. It nears 0 and 1 slowly, so that even extremes keep their order in float32."""
    excess = log_odds.clip(-1e3, 1e3) / LOG_ODDS_UNIT
    return np.asarray(0.5 + 0.5 * excess / np.sqrt(1 + excess**2), np.float32)
