"""How recordings are brought to the prototype's units of time and space."""

from dataclasses import dataclass

import numpy as np

from bipoco.errors import LimitError
from bipoco.prototypes.input.motion import STEPS_PER_CYCLE, PointMotion, resample
from bipoco.prototypes.input.recording import MotionRecording
from bipoco.prototypes.input.supertrajectories import supertrajectories
from bipoco.prototypes.input.trajectories import track_extents

MAX_CYCLES = 10_000

_STILL_EXTENT = 0.3


@dataclass(frozen=True)
class StepGrid:
    """`unit` is the size of the motion, in the recording's units; `cluster_radius` is in `unit`s."""

    step_s: float
    unit: float
    cluster_radius: float

    def apply(self, recording: MotionRecording) -> PointMotion:
        """The supertrajectories of whatever moves."""
        return self.condense(on_steps(recording, self.step_s))

    def condense(self, motion: PointMotion) -> PointMotion:
        motion = motion.scaled(1 / self.unit)
        moving = track_extents(motion.track, motion.position) > _STILL_EXTENT
        return supertrajectories(motion[moving], self.cluster_radius)


def on_steps(recording: MotionRecording, step_s: float) -> PointMotion:
    check_cycle_count(recording.duration_s / step_s / STEPS_PER_CYCLE)
    return resample(recording.trajectories, recording.times_s, step_s)


def check_cycle_count(cycles: float) -> None:
    if cycles > MAX_CYCLES:
        raise LimitError(
            f"The recording lasts {np.ceil(cycles):,.0f} cycles, over the limit of {MAX_CYCLES:,}. "
            "Score it in stretches, or check that its times are in seconds."
        )
