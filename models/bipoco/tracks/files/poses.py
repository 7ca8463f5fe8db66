"""Poses as the formats give them, and the values that every format has: frames, ids and keypoints."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError, LimitError
from bipoco.tracks.skeleton import ANKLES, HIPS, JOINT_COUNT, JOINT_NAMES, KNEES, SHOULDERS

MAX_FRAME = 2_600_000
"""A day at 30 fps."""

_MAX_ID = 2**31 - 1
_MAX_COORDINATE_PX = 100_000
_KEYPOINT_COUNTS = (JOINT_COUNT, 23, 26, 133, 136)
"""COCO, and the sets with feet, hands and face, which begin with COCO's joints."""

_WHOLE_NUMBER = re.compile(r"0*([0-9]{1,10})(\.0*)?")
_SUFFIX = re.compile(r"\.([A-Za-z]\w*|0*)$")
_NUMBERED_NAME = re.compile(r"(?:[^-].*[^0-9.]|[^-0-9.]|.*[A-Za-z].*\.)?0*([0-9]{1,20})")


class FilePose(NamedTuple):
    """keypoints: (17, 3), x, y and confidence, as the file has them."""

    frame: int
    person: int | None
    keypoints: Floats


@dataclass(frozen=True)
class Poses:
    """One recording. Only some formats give its length and the picture's size."""

    poses: list[FilePose]
    frame_count: int | None = None
    size: tuple[int, int] | None = None


def is_list_of(value: Any, kind: type | tuple[type, ...]) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def require_ids(poses: list[FilePose], advice: str) -> list[FilePose]:
    """Trackers give no id to a person whom they aren't sure of yet, and such poses are left out."""
    tracked = [pose for pose in poses if pose.person is not None]
    if poses and not tracked:
        raise InputError(f"These poses are untracked: none has an id. {advice}")
    return tracked


def person_number(person: Any) -> int | None:
    while isinstance(person, list) and len(person) == 1:
        person = person[0]
    if person is None or person == -1:
        return None
    match = _WHOLE_NUMBER.fullmatch(str(person).strip())
    if not match or int(match[1]) > _MAX_ID:
        raise InputError(f"A person's id must be a whole number from 0 to {_MAX_ID}, not {person!r:.40}.")
    return int(match[1])


def frame_number(image: Any) -> int:
    """From a number, or from the end of a name such as `frames/cam1_00042.jpg`."""
    name = _SUFFIX.sub("", str(image).strip().replace("\\", "/").rpartition("/")[2])
    match = _NUMBERED_NAME.fullmatch(name[-200:])
    if not match:
        raise InputError(f"The frame {image!r:.40} is not a whole number from 0, nor a name ending in one.")
    if int(match[1]) > MAX_FRAME:
        raise LimitError(f"Frame {match[1]} is past the limit of {MAX_FRAME}. Number the frames from 0.")
    return int(match[1])


def numbers(values: Any) -> Floats:
    """Nulls become NaN. What isn't an array of numbers becomes an empty one, which no caller accepts."""
    try:
        return np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError):
        return np.empty(0)


def coco_keypoints(values: Any, place: str, names: Sequence[str] | None = None) -> Floats:
    """(17, 3), from rows of x, y and perhaps confidence, or from the three in one flat list.

    With `names`, joints are matched by name, in any order.
    """
    rows = numbers(values)
    if rows.ndim == 1 and len(rows) % 3 == 0:
        rows = rows.reshape(-1, 3)
    counts = (len(names),) if names else _KEYPOINT_COUNTS
    if rows.ndim != 2 or rows.shape[1] not in (2, 3) or len(rows) not in counts:
        raise InputError(f"At {place:.80}: `keypoints` must be x, y and confidence for COCO's 17 joints.")
    if rows.shape[1] == 2:
        rows = np.column_stack([rows, np.ones(len(rows))])
    return _by_name(rows, names) if names else rows[:JOINT_COUNT]


def clean_keypoints(poses: Sequence[FilePose]) -> Floats:
    """(N, 17, 3), with all zeros for a missing joint."""
    keypoints = np.array([pose.keypoints for pose in poses]).reshape(-1, JOINT_COUNT, 3)
    x, y, confidence = np.moveaxis(keypoints, -1, 0)
    keypoints[~np.isfinite(keypoints).all(axis=-1) | ((x == 0) & (y == 0)) | (confidence <= 0)] = 0
    if len(far := np.argwhere(np.maximum(np.abs(x), np.abs(y)) > _MAX_COORDINATE_PX)):
        frame = poses[far[0, 0]].frame
        raise InputError(
            f"At frame {frame}: a joint lies far outside any picture. Coordinates are in pixels."
        )
    confidence[confidence > 1] = 1  # Some networks' scores pass 1, and COCO's "visible" is 2.
    return keypoints.astype(np.float32)


def joint_names(names: Any) -> list[str] | None:
    """A file's own names in COCO's spelling, or None if they aren't those of a body's joints."""
    if not is_list_of(names, str):
        return None
    spelled = [re.sub(r"[\s-]+", "_", name.strip().lower()) for name in names]
    body = {JOINT_NAMES[joint] for joint in (*SHOULDERS, *HIPS, *KNEES, *ANKLES)}
    return spelled if body <= set(spelled) else None


def _by_name(keypoints: Floats, names: Sequence[str]) -> Floats:
    known = dict(zip(names, keypoints, strict=True))
    return np.array([known.get(name, np.zeros(3)) for name in JOINT_NAMES])
