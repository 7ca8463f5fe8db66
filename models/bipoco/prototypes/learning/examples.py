"""Read the normal examples, and name the one that an error is about."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from bipoco.errors import InputError, LimitError
from bipoco.progress import ProgressCallback, share
from bipoco.prototypes.input.grid import StepGrid
from bipoco.prototypes.input.motion import PointMotion
from bipoco.prototypes.input.recording import Input, MotionRecording, input_name, load_recording
from bipoco.prototypes.input.trajectories import check_point_count
from bipoco.video.limits import VideoLimits

MAX_EXAMPLES = 50


@contextmanager
def _naming(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None


def load_examples(
    inputs: Sequence[Input], limits: VideoLimits, on_progress: ProgressCallback, *, as_fields: bool = False
) -> list[MotionRecording]:
    if not inputs:
        raise InputError("Give at least one example to learn from.")
    if len(inputs) > MAX_EXAMPLES:
        raise LimitError(f"{len(inputs)} examples are over the limit of {MAX_EXAMPLES}.")
    examples: list[MotionRecording] = []
    for number, given in enumerate(inputs):
        with _naming(input_name(given)):
            example = load_recording(
                given, limits, share(on_progress, number / len(inputs), 1 / len(inputs)), as_field=as_fields
            )
            first, points = examples[0] if examples else example, example.trajectories
            if points.dimensions != first.trajectories.dimensions:
                raise InputError(f"This example is {points.dimensions}D, and {first.name} is not.")
            if (example.field.shift.nnz if example.field else len(points)) == 0:
                raise InputError("Nothing moves in this example.")
            if first.picture_size and example.picture_size:
                resized = points.position * first.picture_size / example.picture_size
                example = replace(example, trajectories=replace(points, position=resized), video=first.video)
            examples.append(example)
            check_point_count(sum(len(example.trajectories) for example in examples))
    return examples


def examples_on_grid(
    examples: Sequence[MotionRecording], grid: StepGrid, on_progress: ProgressCallback
) -> list[PointMotion]:
    motions = []
    for example in examples:
        with _naming(example.name):
            motions.append(grid.apply(example))
        on_progress(len(motions) / len(examples))
    return motions
