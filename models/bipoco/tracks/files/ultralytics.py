"""Ultralytics' tracked poses: each frame's `to_json()` or `summary()`, or the files of `save_txt`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bipoco.errors import InputError
from bipoco.tracks.files.poses import (
    FilePose,
    Poses,
    coco_keypoints,
    frame_number,
    numbers,
    person_number,
    require_ids,
)
from bipoco.tracks.skeleton import JOINT_COUNT

_ADVICE = "Run Ultralytics with `track` in place of `predict`."
_BOX_COLUMNS = 5
"""The class, and the box's centre and size."""


def is_detection(record: dict[str, Any]) -> bool:
    return "box" in record and "class" in record


def ultralytics_poses(frames: Iterable[tuple[int, list[dict[str, Any]]]]) -> list[FilePose]:
    poses = []
    for frame, detections in frames:
        for detection in detections:
            points = detection.get("keypoints")
            if not isinstance(points, dict):
                raise InputError("These detections have no keypoints. Run Ultralytics with a pose model.")
            columns = numbers([points[key] for key in ("x", "y", "visible") if key in points])
            keypoints = coco_keypoints(columns.T, f"frame {frame}")
            poses.append(FilePose(frame, person_number(detection.get("track_id")), keypoints))
    return require_ids(poses, _ADVICE)


def read_label_files(files: Sequence[Path]) -> Poses:
    """`<video>_<frame>.txt`, counted from 1, with no file for an empty frame. Coordinates are shares."""
    frames = [frame_number(file.name) for file in files]
    first = min(1, *frames)
    rows = [
        (frame - first, f"{file.name}, line {number}", numbers(line.split()))
        for frame, file in zip(frames, files, strict=True)
        for number, line in enumerate(file.read_text("utf-8-sig", "replace").splitlines(), 1)
        if line.strip()
    ]
    return Poses(require_ids([_pose_of_row(*row) for row in rows], _ADVICE))


def _pose_of_row(frame: int, place: str, row: Any) -> FilePose:
    """After the keypoints come the confidence, with `save_conf`, and the id, if there is one."""
    per_joint, extra = divmod(len(row) - _BOX_COLUMNS, JOINT_COUNT)
    if per_joint not in (2, 3) or extra > 2:
        raise InputError(f"At {place}: this is not a pose with COCO's 17 joints, as `save_txt` writes one.")
    keypoints = coco_keypoints(row[_BOX_COLUMNS : len(row) - extra].reshape(JOINT_COUNT, -1), place)
    has_id = extra == 2 or (extra == 1 and row[-1] >= 1 and np.isfinite(row[-1]))
    return FilePose(frame, person_number(float(row[-1])) if has_id else None, keypoints)
