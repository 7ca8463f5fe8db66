"""Work out which of the YOLO exports a file is, from its metadata and a trial run."""

import ast
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from bipoco.arrays import Floats
from bipoco.networks.adapters.user_file import UserFile

POSE_VALUES = 17 * 3
DEFAULT_SIDE_PX = 640
COCO_CLASS_COUNT = 80
COCO_NAMES = {0: "person", 1: "bicycle", 3: "motorcycle"}
PERSON_NAMES = ("person", "people", "pedestrian", "human")
RIDDEN_NAMES = ("bicycle", "bike", "motorcycle", "motorbike")
_STRIDE_SETS = ((8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32), (16, 32))


class Rows(Enum):
    """What one candidate holds, before its joints."""

    ANCHOR_FREE = auto()  # v8, v9, 11, 12: centre, size, each class; candidates are columns
    ANCHORED = auto()  # v5, v7: centre, size, objectness, each class
    END_TO_END = auto()  # v10, 26, or suppression built in: corners, confidence, class number


@dataclass(frozen=True)
class YoloLayout:
    """`size` is the input's width and height. With a `stride`, any multiples of it will do."""

    rows: Rows
    has_poses: bool
    people: list[int]
    ridden: list[int]
    size: tuple[int, int]
    stride: int | None


def read_layout(file: UserFile) -> YoloLayout:
    task = file.session.metadata.get("task")
    if task not in (None, "detect", "pose"):
        raise file.refusal(f"is a model for the task `{task}`, not `detect` or `pose`.")
    if (joints := _stated(file, "kpt_shape", [17, 3])) != [17, 3]:
        raise file.refusal(f"gives joints of shape {joints}, not COCO's 17 with their confidences.")
    height, width = _stated(file, "imgsz", [DEFAULT_SIDE_PX] * 2)
    size = file.size or (width, height)
    outputs = file.try_out(size)
    if (found := _read_rows(outputs[0], size)) is None:
        shapes = " and ".join(str(output.shape) for output in outputs)
        raise file.refusal(f"gives {shapes}. That is no layout of YOLO's or RTMPose's that BiPOCO reads.")
    rows, values = found
    boxes = outputs[0][:, :4] if rows is Rows.ANCHOR_FREE else outputs[0][..., :4]
    if 0 < np.abs(boxes).max(initial=0) < 4:
        raise file.refusal("gives boxes in shares of the picture, not in pixels as YOLO does.")
    has_poses = task == "pose" if task else values == 1 + POSE_VALUES
    class_count = values - POSE_VALUES * has_poses
    if rows is Rows.END_TO_END and class_count != 1:
        raise file.refusal(f"gives rows of {values + 5} numbers, not 6, or 57 with a pose.")
    names = _class_names(file, COCO_CLASS_COUNT if rows is Rows.END_TO_END else class_count)
    people, ridden = (
        [number for number, name in names.items() if name.lower() in wanted]
        for wanted in (PERSON_NAMES, RIDDEN_NAMES)
    )
    if not people:
        raise file.refusal("has no class called `person`.")
    return YoloLayout(
        rows, has_poses, people, ridden, size, None if file.size else _stated(file, "stride", 64)
    )


def _read_rows(output: Floats, size: tuple[int, int]) -> tuple[Rows, int] | None:
    """The kind of row, and how many of its values are for classes and joints."""
    if output.ndim != 3:
        return None
    cells = [sum((size[0] // stride) * (size[1] // stride) for stride in each) for each in _STRIDE_SETS]
    _, first, second = output.shape
    if first / 3 in cells and second > 5:
        return Rows.ANCHORED, second - 5
    if second in cells and first > 4:
        return Rows.ANCHOR_FREE, first - 4
    if first not in cells and second in (6, 6 + POSE_VALUES):
        return Rows.END_TO_END, second - 5
    return None


def _class_names(file: UserFile, count: int) -> dict[int, str]:
    if names := _stated(file, "names", None):
        named = dict(enumerate(names)) if isinstance(names, list) else names
        # Ultralytics calls the class `item` when it trains with `single_cls`.
        return {0: "person"} if named == {0: "item"} else named
    if count not in (1, COCO_CLASS_COUNT):
        raise file.refusal(f"has {count} classes and doesn't name them, so the one for people is unknown.")
    return {number: name for number, name in COCO_NAMES.items() if number < count}


def _stated(file: UserFile, key: str, default: Any) -> Any:
    """Ultralytics writes its metadata as Python literals."""
    try:
        return ast.literal_eval(file.session.metadata[key])
    except (KeyError, ValueError, SyntaxError):
        return default
