"""A fitted profile: its stored form, and how it changes a person's score."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)
from scipy.special import expit

from bipoco.arrays import Floats
from bipoco.calibration import Calibration
from bipoco.errors import InputError
from bipoco.profiles.habits import MAX_CELLS, Habits, describe_rows
from bipoco.results.result import ModelInfo
from bipoco.results.scored_tracks import ScoredTracks

PROFILE_FORMAT = 1

SURE_SCORE = 0.65
"""What scores over this without a profile is an event with one too: noisy footage can't hide a fall."""

_MAX_SURPRISE = 4.0
_SURPRISE_WEIGHT = 2.5
_SHAPE_TOLERANCE = 0.03

_Cell = Annotated[int, Field(gt=-(2**62), lt=2**62)]
_Count = Annotated[int, Field(gt=0, lt=2**62)]


def with_surprise(raw_error: Floats, surprise: Floats, usual_surprise: float, calm_error: float) -> Floats:
    """Being out of place adds to the error, though hardly for someone who just stands there."""
    moving = expit(3 * (raw_error - calm_error))
    error: Floats = raw_error + _SURPRISE_WEIGHT * moving * (surprise - usual_surprise).clip(0, _MAX_SURPRISE)
    return error


def same_shape(size: tuple[int, int], other: tuple[int, int]) -> bool:
    return abs(size[0] * other[1] / (size[1] * other[0]) - 1) < _SHAPE_TOLERANCE


class Profile(BaseModel):
    """Either of two errors can raise an alarm, so that a few strays in the footage don't dull the second.

    in_place: for the raw error plus the surprise of finding someone there, that large, moving that way
    motion_only: for the raw error alone
    cells: the five coordinates of each cell of `Habits`, and then its count
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: int = PROFILE_FORMAT
    predictor_version: str
    video_size: tuple[PositiveInt, PositiveInt]
    clips: PositiveInt
    footage_s: PositiveFloat
    false_alarms_per_hour: PositiveFloat
    warnings: list[str]
    usual_surprise: float
    calm_error: float
    in_place: Calibration
    motion_only: Calibration
    cells: list[tuple[_Cell, _Cell, _Cell, _Cell, _Cell, _Count]] = Field(min_length=1, max_length=MAX_CELLS)

    @model_validator(mode="after")
    def _check_threshold(self) -> Self:
        if not all(each.threshold_error > each.usual_error for each in (self.in_place, self.motion_only)):
            raise ValueError("each threshold must be above its usual error")
        return self

    def to_json(self) -> str:
        return self.model_dump_json()

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            stored = json.loads(text)
            if stored["format"] > PROFILE_FORMAT:
                raise InputError(f"This profile has format {stored['format']}; upgrade BiPOCO to use it.")
            return cls.model_validate(stored)
        except (KeyError, TypeError, json.JSONDecodeError, ValidationError) as error:
            raise InputError(
                "This is not a camera profile from `bipoco calibrate`, or it is damaged."
            ) from error

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.from_json(Path(path).read_text("utf-8-sig", "replace"))

    def summary(self) -> dict[str, Any]:
        shown = {"predictor_version", "video_size", "clips", "footage_s", "false_alarms_per_hour", "warnings"}
        return self.model_dump(mode="json", include=shown)

    def check(self, predictor_version: str, video_size: tuple[int, int]) -> None:
        """Refuse a use that would give wrong scores. Another resolution of the same view is fine."""
        if predictor_version != self.predictor_version:
            raise InputError(
                f"The profile was made with predictor {self.predictor_version}, and {predictor_version} "
                "is in use. Make it again from footage scored with this one."
            )
        if not same_shape(video_size, self.video_size):
            made, given = ("x".join(map(str, size)) for size in (self.video_size, video_size))
            raise InputError(f"The profile is for a {made} picture, so this {given} one is another view.")

    def score(self, tracks: ScoredTracks, video_size: tuple[int, int]) -> Floats:
        """(N,), 0 to 1, for rows that carry the default scores; NaN where they are unscored."""
        features = describe_rows(tracks, video_size[1])
        placed = ~np.isnan(features).any(axis=1)
        surprise = np.zeros(len(tracks))
        surprise[placed] = self._habits.surprise(features[placed])
        error = with_surprise(tracks.raw_error, surprise, self.usual_surprise, self.calm_error)
        margin = np.maximum(self.motion_only.score(tracks.raw_error) - 0.5, tracks.score - SURE_SCORE)
        # Motion alone fades out quickly below its threshold, and leaves the ranking there to `in_place`.
        by_motion = 0.5 + np.minimum(margin, 2 * margin)
        return np.asarray(np.maximum(self.in_place.score(error), by_motion), np.float32)

    @cached_property
    def _habits(self) -> Habits:
        table = np.array(self.cells)
        return Habits(table[:, :-1], table[:, -1])

    @property
    def version(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:12]

    def adjuster(self, model: ModelInfo, size: tuple[int, int]) -> Callable[[ScoredTracks], ScoredTracks]:
        self.check(model.version, size)

        def adjust(tracks: ScoredTracks) -> ScoredTracks:
            score = self.score(replace(tracks, raw_error=2.88 + 0.825 * tracks.raw_error), size)
            return replace(tracks, score=score, by_kind=tracks.by_kind * (score / tracks.score)[:, None])

        return adjust
