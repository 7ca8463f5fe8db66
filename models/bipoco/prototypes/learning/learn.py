"""Learn a model of the kind that suits the examples, and check it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, ignore_progress, share
from bipoco.prototypes.input.recording import Input, MotionRecording, is_plain_video
from bipoco.prototypes.learning.checking import check_model
from bipoco.prototypes.learning.cycle import find_cycle_s
from bipoco.prototypes.learning.examples import load_examples
from bipoco.prototypes.learning.field_cycle import find_field_cycle_s
from bipoco.prototypes.learning.from_fields import learn_from_fields
from bipoco.prototypes.learning.from_trajectories import learn_from_trajectories
from bipoco.prototypes.learning.options import DEFAULT_TOLERANCE, MIN_INSTANCES, Options
from bipoco.prototypes.model.learned import PrototypeModel
from bipoco.prototypes.model.trajectory_model import TrajectoryModel
from bipoco.video.limits import DEFAULT_LIMITS, VideoLimits

_FIELD_SHARE, _CHECK_SHARE = 0.6, 0.1
_FOLLOWED_SHARE = 0.55
"""Of a cycle, for the average trajectory. Points on a real body are lost much sooner."""


def learn_prototype(
    inputs: Sequence[Input],
    *,
    prototype_span_s: tuple[float, float] | None = None,
    region: Sequence[float] | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    max_dropout_s: float | None = None,
    limits: VideoLimits = DEFAULT_LIMITS,
    on_progress: ProgressCallback = ignore_progress,
) -> PrototypeModel:
    """Learn from normal examples: videos, CSV or Qualisys TSV files, or stretches of them.

    `prototype_span_s` and `region` (x0, y0, x1, y1, or x0, y0, z0, x1, y1, z1) pick the prototype in the
    first input; by default it is one cycle or, where nothing repeats within an example, a whole example.
    A span that holds three cycles is enough to learn from, so the rest of the first input is left out.
    `tolerance` is how far size and tempo may differ beyond what the examples show.
    A part may go unseen for `max_dropout_s` before it counts as missing.
    """
    options = Options(prototype_span_s, region, tolerance, max_dropout_s)
    if not inputs or not all(map(is_plain_video, inputs)):
        return _by_trajectories(inputs, options, limits, on_progress)

    loading, learning = (
        share(on_progress, 0, 0.85 * _FIELD_SHARE),
        share(on_progress, 0.85 * _FIELD_SHARE, 0.15 * _FIELD_SHARE),
    )
    examples, field_options = _narrowed(load_examples(inputs, limits, loading, as_fields=True), options)
    tracking = share(on_progress, _FIELD_SHARE, 1 - _FIELD_SHARE - _CHECK_SHARE)
    model = learn_from_fields(examples, field_options, learning)
    if model is None:
        return _by_trajectories(inputs, options, limits, share(on_progress, _FIELD_SHARE, 1 - _FIELD_SHARE))
    if model.pattern.has_loose_parts:
        # Only trajectories show that one ball of several is late or gone, if it can be followed.
        with suppress(InputError):
            tracked = _by_trajectories(inputs, options, limits, tracking)
            if tracked.origin.cyclic and tracked.prototype.present.mean() >= _FOLLOWED_SHARE:
                on_progress(1.0)
                return tracked
    check_model(model, examples[0], share(on_progress, 1 - _CHECK_SHARE, _CHECK_SHARE))
    on_progress(1.0)
    return model


def _by_trajectories(
    inputs: Sequence[Input], options: Options, limits: VideoLimits, on_progress: ProgressCallback
) -> TrajectoryModel:
    examples, options = _narrowed(load_examples(inputs, limits, share(on_progress, 0, 0.4)), options)
    model = learn_from_trajectories(examples, options, share(on_progress, 0.4, 0.5))
    check_model(model, examples[0], share(on_progress, 0.9, 0.1))
    on_progress(1.0)
    return model


def _narrowed(examples: list[MotionRecording], options: Options) -> tuple[list[MotionRecording], Options]:
    """The examples with the first cut down to the picked span, if that is long enough to learn from."""
    if options.span_s is None:
        return examples, options
    (start_s, end_s), times_s = options.span_s, examples[0].times_s
    slack_s = 1.5 * examples[0].duration_s / (len(times_s) - 1) + (end_s - start_s) / 20
    if not times_s[0] - slack_s <= start_s < end_s <= times_s[-1] + slack_s:
        raise InputError(
            f"The prototype's stretch must lie within the first example, {times_s[0]:g} to {times_s[-1]:g} s."
        )
    picked = examples[0].within(start_s, end_s)
    if len(picked.times_s) < 2:
        return examples, options
    cycle_s = (
        find_field_cycle_s(picked.field)
        if picked.field
        else find_cycle_s(picked.trajectories, picked.times_s)
    )
    if cycle_s and picked.duration_s >= MIN_INSTANCES * cycle_s:
        return [picked, *examples[1:]], replace(options, span_s=None)
    return examples, options
