"""How a predictor is built and trained. Importing this loads neither torch nor ONNX Runtime."""

from enum import StrEnum
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from bipoco.arrays import Ints
from bipoco.tracks.resample import RATE_HZ

STEPS_PER_TIMESCALE = 3
"""The default recipe covers longer timescales with longer strides, so each costs the same."""

MAX_TIMESCALE = 25
MOTION_OFFSETS = np.arange(-12, 13, 3)
"""The frames, around a window's anchor, from which the default recipe judges the kind of motion."""

MIN_CONFIDENCE = 0.3
"""In the default recipe, joints below this only help to place the root."""


class RecipeName(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


class Constraint(StrEnum):
    BONE = "bone"
    ENDPOINT = "endpoint"
    JOINT = "joint"


class Motion(StrEnum):
    """The kinds of made-up motion that the default recipe learns to tell from the training tracks."""

    RUNNING = "running"
    RIDING = "riding"
    FALLING = "falling"
    BENDING = "bending"
    FLAILING = "flailing"
    JUMPING = "jumping"


class Pooling(StrEnum):
    """How the errors of overlapping windows become one for each frame (BiPOCO, section 2.3)."""

    FLATTENED = "flattened"
    SUMMED = "summed"


class Recipe(BaseModel):
    """The defaults made the shipped model. A timescale is the frames observed, and also those predicted."""

    model_config = ConfigDict(frozen=True)

    name: RecipeName = RecipeName.DEFAULT
    timescales: tuple[PositiveInt, ...] = Field(default=(3, 6, 12), min_length=1)
    constraints: tuple[Constraint, ...] = tuple(Constraint)
    pooling: Pooling = Pooling.FLATTENED
    width: int = Field(default=64, ge=8, le=1024)
    steps: PositiveInt = 3000
    batch_size: PositiveInt = 128
    learning_rate: float = Field(default=0.002, gt=0)
    seed: int = Field(default=0, ge=0)

    @classmethod
    def paper(cls, **changes: object) -> Self:
        """The authors' sizes and rate, with the timescale and losses of their best ShanghaiTech result."""
        authors = {"timescales": [5], "constraints": ["bone", "joint"], "width": 256, "learning_rate": 0.001}
        return cls.model_validate({**authors, **changes, "name": RecipeName.PAPER})

    @model_validator(mode="after")
    def _check_timescales(self) -> Self:
        if max(self.timescales) > MAX_TIMESCALE:
            raise ValueError(f"a timescale can be {MAX_TIMESCALE} frames at most")
        if self.name is RecipeName.PAPER and len(self.timescales) > 1:
            raise ValueError("the paper's recipe takes one timescale")
        if self.name is RecipeName.DEFAULT and any(
            frames % STEPS_PER_TIMESCALE for frames in self.timescales
        ):
            raise ValueError(f"the default recipe's timescales are multiples of {STEPS_PER_TIMESCALE}")
        return self

    def future_offsets(self, timescale: int) -> Ints:
        stride = 1 if self.name is RecipeName.PAPER else timescale // STEPS_PER_TIMESCALE
        return np.arange(stride, timescale + 1, stride)

    def observed_offsets(self, timescale: int) -> Ints:
        return self.future_offsets(timescale) - timescale

    @property
    def window_offsets(self) -> Ints:
        """Every frame that the model reads or predicts, counted from the last observed one."""
        parts: list[Ints] = [] if self.name is RecipeName.PAPER else [MOTION_OFFSETS]
        for timescale in self.timescales:
            parts += [self.observed_offsets(timescale), self.future_offsets(timescale)]
        return np.unique(np.concatenate(parts))

    @property
    def horizon_s(self) -> float:
        """How far beyond its anchor a window predicts."""
        return max(self.timescales) / RATE_HZ

    @property
    def reach_s(self) -> float:
        """The most time between a measured frame and one that the measurement depends on."""
        spans = [frames - self.observed_offsets(frames)[0] for frames in self.timescales]
        return int(max(MOTION_OFFSETS[-1], *spans)) / RATE_HZ

    def columns(self, offsets: Ints) -> list[int]:
        """Where those frames lie in a window."""
        return [int(column) for column in np.searchsorted(self.window_offsets, offsets)]
