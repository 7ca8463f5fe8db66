"""Prove that a new model can tell its own example from altered copies of it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, share
from bipoco.prototypes.input.motion import resample
from bipoco.prototypes.input.recording import MotionRecording
from bipoco.prototypes.input.trajectories import Trajectories
from bipoco.prototypes.model.learned import PrototypeModel
from bipoco.prototypes.scoring.score import score_recording
from bipoco.results.events import DEFAULT_THRESHOLD

_TRAJECTORY_CYCLES = 8
_FIELD_CYCLES = 60


def check_model(model: PrototypeModel, example: MotionRecording, on_progress: ProgressCallback) -> None:
    """Raises if a copy passes as normal: such a model would answer "no events" to nearly anything."""
    if cycle_s := model.summary()["cycle_s"]:
        # From the middle, since a recording may begin before the motion does.
        middle_s = float(np.median(example.times_s))
        half_s = (_FIELD_CYCLES if example.field else _TRAJECTORY_CYCLES) * cycle_s / 2
        example = example.within(middle_s - half_s, middle_s + half_s)
    example = replace(example, frame_times_s=example.times_s, span_s=(-np.inf, np.inf))
    for number, (change, copy) in enumerate(_altered_copies(example)):
        result = score_recording(copy, model, on_progress=share(on_progress, number / 2, 1 / 2))
        # A motion that runs once, such as growth, is judged as a whole.
        if not (result.events or (not cycle_s and (result.recording_score or 0) > DEFAULT_THRESHOLD)):
            raise InputError(
                f"What was learned can't tell {example.name} from a copy {change}, so it would miss real "
                "faults. Give longer examples of normal motion only, or a lower tolerance."
            )


def _altered_copies(example: MotionRecording) -> Iterator[tuple[str, MotionRecording]]:
    """The slow copy has twice the frames, so that it is no sparser than the example."""
    slow = replace(example, frame_times_s=_slowed(example.frame_times_s))
    if field := example.field:
        yield "that moves half as far", replace(example, field=replace(field, shift=field.shift / 2))
        fine = field.on_steps(field.interval_s / 2)
        yield "at half speed", replace(slow, field=replace(fine, time_s=2 * fine.time_s))
        return
    points = example.trajectories
    yield (
        "that moves half as far",
        replace(example, trajectories=replace(points, position=points.position / 2)),
    )
    finer = resample(points, example.frame_times_s, points.interval_s / 2)
    time_s = 2 * example.frame_times_s[0] + finer.step * points.interval_s
    yield "at half speed", replace(slow, trajectories=Trajectories(finer.track, time_s, finer.position))


def _slowed(times_s: Floats) -> Floats:
    return 2 * np.interp(np.arange(2 * len(times_s) - 1) / 2, np.arange(len(times_s)), times_s)
