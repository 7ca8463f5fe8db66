"""A fitted profile: its stored form, and what it can be used with."""

import hashlib
import json
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from bipoco.errors import InputError
from bipoco.profiles.adjusting import SURE_SCORE, Adjuster, log_odds_of
from bipoco.profiles.habits import MAX_CELLS, Habits, Whereabouts
from bipoco.profiles.oddness import Norms, Oddness
from bipoco.profiles.straying import Straying
from bipoco.results.result import ModelInfo
from bipoco.tracks.view import SAME_VIEW, VIEW_LENGTH, view_likeness
from bipoco.video.shape import recorder_aspect

PROFILE_FORMAT = 3
"""Format 2 has no norms, and format 1 no level either."""

LOWEST_LEVEL = -2.0
HIGHEST_LEVEL = float(log_odds_of(np.array(SURE_SCORE)))
LEAST_STRAYING = 1.0
MAX_VIEWS = 12

_SHAPE_TOLERANCE = 0.03

_Cell = Annotated[int, Field(gt=-(2**62), lt=2**62)]
_Count = Annotated[int, Field(gt=0, lt=2**62)]
_View = Annotated[list[float], Field(min_length=VIEW_LENGTH, max_length=VIEW_LENGTH)]


def same_shape(size: tuple[int, int], other: tuple[int, int]) -> bool:
    return _same_aspect(size[0] / size[1], other[0] / other[1])


class Profile(BaseModel):
    """The habits hold for any models. The level belongs to those that scored the footage.

    level: the log odds, of any kind but a fall, over which there is an event
    most_straying: how far someone may stray from the habits before that is an event
    norms: the usual prediction error and stay, against which people are ranked under the threshold
    cells: the five coordinates of each cell of `Habits`, and then its count
    views: the camera's view in each light that the footage shows; none from track files, or from 0.1.0
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: int = PROFILE_FORMAT
    predictor_version: str
    scorer_version: str | None = None
    tracker_version: str | None = None
    networks_version: str | None = None
    video_size: tuple[PositiveInt, PositiveInt]
    clips: PositiveInt
    footage_s: PositiveFloat
    false_alarms_per_hour: PositiveFloat
    warnings: list[str]
    level: float = Field(ge=LOWEST_LEVEL, le=HIGHEST_LEVEL)
    usual_surprise: float
    most_straying: float = Field(ge=LEAST_STRAYING)
    norms: Norms = Norms()
    cells: list[tuple[_Cell, _Cell, _Cell, _Cell, _Cell, _Count]] = Field(min_length=1, max_length=MAX_CELLS)
    views: list[_View] = Field(default=[], max_length=MAX_VIEWS)

    def __repr__(self) -> str:
        return f"<Profile {self.version} of {self.footage_s:.0f} s at {_size_text(self.video_size)}>"

    def to_json(self) -> str:
        """An earlier format is written as it was, so that it keeps its `version`."""
        return self.model_dump_json(exclude={"norms"} if self.format < PROFILE_FORMAT else None)

    @classmethod
    def from_json(cls, text: str) -> Self:
        try:
            stored = json.loads(text)
            if stored["format"] > PROFILE_FORMAT:
                raise InputError(f"This profile has format {stored['format']}; upgrade BiPOCO to use it.")
            return cls.model_validate(_from_format_1(stored) if stored["format"] == 1 else stored)
        except (KeyError, TypeError, json.JSONDecodeError, ValidationError) as error:
            raise InputError(
                "This is not a camera profile from `bipoco calibrate`, or it is damaged."
            ) from error

    @classmethod
    def load(cls, path: str | Path) -> Self:
        return cls.from_json(Path(path).read_text("utf-8-sig", "replace"))

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:12]

    def summary(self) -> dict[str, Any]:
        hidden = {"format", "level", "usual_surprise", "most_straying", "norms", "cells", "views"}
        return self.model_dump(mode="json", exclude=hidden)

    def adjuster(self, model: ModelInfo, size: tuple[int, int]) -> Adjuster:
        """For one stream. Another resolution of the same view is fine, and another shape is refused."""
        aspect = self.video_size[0] / self.video_size[1]
        unsqueezed = recorder_aspect(*self.video_size)
        if not any(_same_aspect(size[0] / size[1], float(each)) for each in (aspect, unsqueezed or aspect)):
            made, given = _size_text(self.video_size), _size_text(size)
            raise InputError(f"The profile is for a {made} picture, so this {given} one is another view.")
        level = self.level if self._has_the_scale_of(model) else 0.0
        whereabouts, straying = Whereabouts(size, aspect), Straying(self.usual_surprise)
        norms = self.norms if model.version == self.predictor_version else Norms(stay_s=self.norms.stay_s)
        oddness = Oddness(norms, self._habits.near_log_height)
        return Adjuster(whereabouts, self._habits, straying, self.most_straying, oddness, level)

    def doubts(self, model: ModelInfo, view: list[float] | None = None) -> list[str]:
        """Warnings for a result that these models made, of that view, with this profile."""
        doubts = []
        if view and self.views and max(view_likeness(view, own) for own in self.views) < SAME_VIEW:
            doubts.append(
                "This doesn't look like the view that the profile was made for, so its events may be wrong. "
                "If the camera was moved, or the light is new to the profile, make the profile again."
            )
        if not self._has_the_scale_of(model):
            doubts.append(
                "The profile was made with another predictor or release. Its usual places and directions "
                "still count, but not its rate of false alarms: make it again for that."
            )
        elif (model.tracker, model.networks) != (self.tracker_version, self.networks_version):
            doubts.append(
                "The profile was made with another tracker or other pose networks, so its rate of false "
                "alarms may not hold. Make it again with these."
            )
        return doubts

    def _has_the_scale_of(self, model: ModelInfo) -> bool:
        return (model.version, model.scorer) == (self.predictor_version, self.scorer_version)

    @cached_property
    def _habits(self) -> Habits:
        table = np.array(self.cells)
        return Habits(table[:, :-1], table[:, -1])


def _from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It added 2.5 times the straying to a raw error, and had a threshold for the sum."""
    allowed = (stored["in_place"]["threshold_error"] - stored["motion_only"]["usual_error"]) / 2.5
    return stored | {"format": 2, "level": 0.0, "most_straying": max(allowed, LEAST_STRAYING)}


def _same_aspect(aspect: float, other: float) -> bool:
    return abs(aspect / other - 1) < _SHAPE_TOLERANCE


def _size_text(size: tuple[int, int]) -> str:
    return f"{size[0]}x{size[1]}"
