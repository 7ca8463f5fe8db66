"""Cut a first prototype out of the examples: the stretch that the user picked, or a typical cycle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from bipoco.arrays import Bools, Floats
from bipoco.errors import InputError
from bipoco.prototypes.input.grid import StepGrid, on_steps
from bipoco.prototypes.input.motion import STEPS_PER_CYCLE, PointMotion, StepIndex, group_means, typical_speed
from bipoco.prototypes.input.recording import MotionRecording
from bipoco.prototypes.input.trajectories import track_extents
from bipoco.prototypes.learning.cycle import find_cycle_s
from bipoco.prototypes.learning.options import Options
from bipoco.prototypes.registration.prototype import Prototype

MAX_TRAJECTORIES = 48
MIN_POINTS = 5

_OVERLAP_STEPS = 6
"""A prototype lasts a little more than a cycle, so that successive placements overlap."""

_MAX_STEPS = 6 * STEPS_PER_CYCLE
_SINGLE_RUN_STEPS = 30
_MARKER_RADIUS = 0.05
_PIXEL_RADIUS = 0.35
_MIN_EXTENT = 0.5
_SAME_CYCLE = 1.3
_OUT_OF_STEP = (4, 9)
_REPEAT_ERROR = 0.6
"""A track repeats if like points are this much nearer a cycle away than part of a cycle away."""


@dataclass(frozen=True)
class _Stretch:
    """Steps `first` to `last` of an example, with only its tracks that repeat. Less `oddness` is better."""

    example: MotionRecording
    step_s: float
    motion: PointMotion
    first: int
    last: int
    oddness: float


def first_prototype(
    examples: Sequence[MotionRecording], options: Options
) -> tuple[Prototype, StepGrid, bool]:
    """The prototype, its grid, and whether the motion repeats within an example."""
    if options.span_s or options.region:
        examples = [_within(examples[0], options.region)]
    cycles = [find_cycle_s(example.trajectories, example.times_s) for example in examples]
    found = sorted(cycle_s for cycle_s in cycles if cycle_s)
    cyclic = 2 * len(found) > len(examples)
    if cyclic:
        usual_s = found[(len(found) - 1) // 2]
        stretches = (
            _stretch(example, cycle_s / STEPS_PER_CYCLE, options.span_s, cyclic)
            for example, cycle_s in zip(examples, cycles, strict=True)
            if cycle_s and 1 / _SAME_CYCLE < cycle_s / usual_s < _SAME_CYCLE
        )
        best = min(stretches, key=lambda stretch: stretch.oddness)
    else:
        example = sorted(examples, key=lambda example: example.duration_s)[(len(examples) - 1) // 2]
        start_s, end_s = options.span_s or (0, example.duration_s)
        step_s = max(end_s - start_s, example.trajectories.interval_s, 1e-9) / _SINGLE_RUN_STEPS
        best = _stretch(example, step_s, options.span_s, cyclic)

    example, step_s, first, last = best.example, best.step_s, best.first, best.last
    cut = best.motion[(best.motion.step >= first) & (best.motion.step <= last)]
    unit = typical_speed(cut.speed)
    if unit == 0:
        raise InputError(
            f"{example.name}: nothing repeats in the stretch. Pick another, or give longer examples."
        )

    radius = _PIXEL_RADIUS if example.video else _MARKER_RADIUS
    while len(parts := StepGrid(step_s, unit, radius).condense(cut)) > MAX_TRAJECTORIES * (last - first + 1):
        radius *= 1.4
    cycles_spanned = max((last - first) // STEPS_PER_CYCLE, 1)
    stride = STEPS_PER_CYCLE * cycles_spanned if cyclic else last - first
    spacing = radius if radius > _MARKER_RADIUS else 0.0
    return _dense(example, parts, first, last, stride, spacing), StepGrid(step_s, unit, radius), cyclic


def _stretch(
    example: MotionRecording, step_s: float, span_s: tuple[float, float] | None, cyclic: bool
) -> _Stretch:
    motion = on_steps(example, step_s)
    if typical_speed(motion.speed) == 0:
        raise InputError(f"{example.name}: nothing moves, or nothing in the region that was picked.")
    first, last, oddness = 0, motion.steps - 1, 0.0
    if cyclic:
        repeats, error = _repetition(motion)
        motion = motion[repeats]
        first, last, oddness = _typical_cycle(motion, error[repeats])
    if span_s:
        first, last = _picked_steps(example, span_s, step_s)
    return _Stretch(example, step_s, motion, first, last, oddness)


def _within(example: MotionRecording, region: Sequence[float] | None) -> MotionRecording:
    if region is None:
        return example
    points = example.trajectories
    position = (
        example.intrinsics.project(points.position)
        if example.intrinsics and len(region) == 4
        else points.position
    )
    if len(region) not in (4, 2 * position.shape[1]):
        raise InputError("A region is x0,y0,x1,y1 or, in 3D, x0,y0,z0,x1,y1,z1.")
    corners = np.sort(np.reshape(region, (2, -1)), axis=0)
    position = position[:, : corners.shape[1]]
    inside = ((position >= corners[0]) & (position <= corners[1])).all(axis=1)
    return MotionRecording(example.name, points[inside], example.times_s, video=example.video)


def _repetition(motion: PointMotion) -> tuple[Bools, Floats]:
    """For each row, whether its track repeats, and how far the nearest like point is a cycle away."""
    features = np.hstack([motion.position, motion.velocity]) / typical_speed(motion.speed)
    index = StepIndex(motion.step, features)
    track = np.unique(motion.track, return_inverse=True)[1]

    def apart(lag: int) -> tuple[Floats, Floats]:
        """For each row, and on average for its track."""
        both = np.array([index.nearest(motion.step + shift, features)[0] for shift in (-lag, lag)])
        known = np.isfinite(both).sum(axis=0)
        distance = np.nan_to_num(both, posinf=0).sum(axis=0) / np.maximum(known, 1)
        return distance, group_means(track, distance, known.astype(float))[track]

    error, in_step = apart(STEPS_PER_CYCLE)
    out_of_step = np.maximum(*(apart(lag)[1] for lag in _OUT_OF_STEP))
    return in_step < _REPEAT_ERROR * out_of_step, error


def _typical_cycle(motion: PointMotion, error: Floats) -> tuple[int, int, float]:
    """The stretch that is most like the cycles beside it and lacks no points, and its oddness."""
    length = min(STEPS_PER_CYCLE + _OVERLAP_STEPS + 1, motion.steps)
    counts = np.bincount(motion.step, minlength=motion.steps)
    lacking = np.maximum(1 - counts / max(float(np.median(counts)), 1), 0)
    oddness = np.sqrt(group_means(motion.step, error**2, count=motion.steps)) + 5 * np.where(
        lacking > 0.1, lacking, 0
    )
    windows = uniform_filter1d(oddness, length)[length // 2 :][: motion.steps - length + 1]
    first = int(windows.argmin())
    return first, first + length - 1, float(windows[first])


def _picked_steps(example: MotionRecording, span_s: tuple[float, float], step_s: float) -> tuple[int, int]:
    begin_s = example.times_s[0]
    first, last = (round((time_s - begin_s) / step_s) for time_s in span_s)
    if not STEPS_PER_CYCLE // 2 <= last - first <= _MAX_STEPS:
        raise InputError(
            f"The motion repeats every {step_s * STEPS_PER_CYCLE:.3g} s; the prototype must last between "
            f"half a cycle and {_MAX_STEPS // STEPS_PER_CYCLE} cycles."
        )
    return first, last


def _dense(
    example: MotionRecording, parts: PointMotion, first: int, last: int, stride: float, spacing: float
) -> Prototype:
    parts = parts[track_extents(parts.track, parts.position) > _MIN_EXTENT]
    tracks, counts = np.unique(parts.track, return_counts=True)
    longest = np.argsort(-counts, kind="stable")[: 2 * MAX_TRAJECTORIES]
    tracks = np.sort(tracks[longest[counts[longest] >= MIN_POINTS]])
    if len(tracks) == 0:
        raise InputError(f"{example.name}: no point is followed long enough to make a prototype.")
    parts = parts[np.isin(parts.track, tracks)]
    present = np.zeros((len(tracks), last - first + 1), bool)
    position, velocity = np.zeros((2, *present.shape, parts.position.shape[1]))
    cell = np.searchsorted(tracks, parts.track), parts.step - first
    present[cell], velocity[cell] = True, parts.velocity
    position[cell] = parts.position - parts.position.mean(axis=0)
    return Prototype(position, velocity, present, float(stride), spacing)
