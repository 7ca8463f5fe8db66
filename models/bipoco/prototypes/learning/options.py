"""What the user may say about the motion to learn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from bipoco.errors import InputError
from bipoco.prototypes.input.recording import MotionRecording

DEFAULT_TOLERANCE = 0.2
MIN_INSTANCES = 3

_LEAST_TOLERANCE = 0.02


@dataclass(frozen=True)
class Options:
    """`span_s` and `region`, two opposite corners of a box, pick the prototype in the first example."""

    span_s: tuple[float, float] | None
    region: Sequence[float] | None
    tolerance: float
    max_dropout_s: float | None

    def __post_init__(self) -> None:
        if not 0 <= self.tolerance <= 0.5:
            raise InputError("The tolerance must lie between 0 and 0.5.")
        if self.max_dropout_s is not None and not 0 <= self.max_dropout_s < math.inf:
            raise InputError("The longest dropout must be a time of 0 s or more.")

    @property
    def log_tolerance(self) -> float:
        return math.log1p(max(self.tolerance, _LEAST_TOLERANCE))

    def dropout_s(self, least_s: float, cycle_s: float) -> float:
        return max(least_s, cycle_s / 4) if self.max_dropout_s is None else self.max_dropout_s


def too_little(instances: int, cyclic: bool) -> InputError:
    advice = "longer examples" if cyclic else "three examples, or one in which it repeats"
    return InputError(
        f"Too little to learn from: the motion occurs {instances} of the {MIN_INSTANCES} times needed. "
        f"Give {advice}."
    )


def other_motion(example: MotionRecording) -> InputError:
    return InputError(
        f"{example.name} doesn't show the same repeated motion as the other examples, or is in other "
        "units. Use stretches of normal motion only, or pick the prototype's time and region."
    )
