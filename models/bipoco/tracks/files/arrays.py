"""Poses that a Python caller holds in arrays."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bipoco.arrays import Floats
from bipoco.errors import InputError, LimitError
from bipoco.tracks.files.linking import step_lengths
from bipoco.tracks.files.poses import (
    MAX_FRAME,
    FilePose,
    Poses,
    clean_keypoints,
    coco_keypoints,
    numbers,
    person_number,
)
from bipoco.tracks.skeleton import JOINT_COUNT

Keypoints = ArrayLike | Sequence[ArrayLike] | Mapping[int, ArrayLike]

_SHAPES = (
    "`keypoints` must be (frames, 17, 2 or 3) for one person, (frames, people, 17, 2 or 3), "
    "a list with (people, 17, 2 or 3) for each frame, or a dict of (frames, 17, 2 or 3) by id"
)
_SAME_PERSON_STEP = 0.3


def poses_from_arrays(keypoints: Keypoints, track_ids: Sequence[Any] | None = None) -> Poses:
    """`track_ids` has the ids of each frame's people. Without it, a place in one array is a person.

    In a list of frames, the order of people means nothing, so they are told apart later by their places.
    """
    if isinstance(keypoints, Mapping):
        people = {person: _rows(rows) for person, rows in keypoints.items()}
        frames = [
            [(person, rows[frame]) for person, rows in people.items() if frame < len(rows)]
            for frame in range(max(map(len, people.values()), default=0))
        ]
    elif isinstance(keypoints, list | tuple) and not all(numbers(item).ndim == 2 for item in keypoints):
        lists = _frames_first(numbers(keypoints)) if track_ids is None and _is_whole(keypoints) else keypoints
        frames = _with_ids([_rows(rows) for rows in lists], track_ids, by_place=False)
    else:
        array = numbers(keypoints)
        array = array[:, None] if array.ndim == 3 else array
        if array.ndim != 4 and array.shape != (0,):
            raise InputError(f"{_SHAPES}, not {array.shape}.")
        frames = _with_ids(array if track_ids is not None else _frames_first(array), track_ids, by_place=True)
    if not frames:
        raise InputError(f"{_SHAPES}, with at least one frame.")
    if len(frames) > MAX_FRAME:
        raise LimitError(f"Tracks can have {MAX_FRAME} frames at most. Split the recording.")
    poses = [
        FilePose(frame, person_number(person), coco_keypoints(rows, f"frame {frame}"))
        for frame, found in enumerate(frames)
        for person, rows in found
    ]
    poses = [pose for pose, joints in zip(poses, clean_keypoints(poses), strict=True) if joints.any()]
    return Poses([pose for pose in poses if pose.person is not None] or poses, len(frames))


def _rows(values: Any) -> Floats:
    rows = numbers(values)
    if (
        values is None
        or (hasattr(values, "__len__") and len(values) == 0)
        or (rows.ndim > 1 and not rows.size)
    ):
        return np.empty((0, JOINT_COUNT, 3))
    if rows.ndim != 3:
        raise InputError(f"{_SHAPES}; one item is {rows.shape}.")
    return rows


def _is_whole(keypoints: Any) -> bool:
    return numbers(keypoints).ndim == 4


def _frames_first(array: Floats) -> Floats:
    """Action recognition puts people before frames. Time is the axis along which poses hardly move."""
    if array.ndim != 4 or array.shape[-1] < 2:
        return array
    joints = np.where(array[..., :2].any(axis=-1, keepdims=True), array[..., :2], np.nan)
    first, second = (_usual_step(joints.swapaxes(0, axis)) for axis in (0, 1))
    return array.swapaxes(0, 1) if second < min(first, _SAME_PERSON_STEP) else array


def _usual_step(joints: Floats) -> float:
    scale = 1000 if np.nanmax(joints, initial=0) < 2 else 1  # Shares of the picture.
    steps = step_lengths(scale * joints[:-1], scale * joints[1:]) if joints.size else np.empty(0)
    steps = steps[np.isfinite(steps)]
    return float(np.median(steps)) if len(steps) else np.inf


def _with_ids(
    frames: Any, track_ids: Sequence[Any] | None, *, by_place: bool
) -> list[list[tuple[Any, Floats]]]:
    if track_ids is None:
        return [[(place if by_place else None, pose) for place, pose in enumerate(rows)] for rows in frames]
    if len(track_ids) != len(frames):
        raise InputError(f"`track_ids` has {len(track_ids)} frames, and `keypoints` {len(frames)}.")
    paired = []
    for frame, (rows, given) in enumerate(zip(frames, track_ids, strict=True)):
        ids = [None] * len(rows) if given is None else np.ravel(given).tolist()
        if len(ids) != len(rows):
            raise InputError(f"Frame {frame} has {len(rows)} poses and {len(ids)} ids.")
        paired.append(list(zip(ids, rows, strict=True)))
    return paired
