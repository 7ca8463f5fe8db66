"""MMPose's predictions, from its inferencer or its demo scripts. Neither writes who is who."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from bipoco.errors import InputError
from bipoco.tracks.files.poses import (
    FilePose,
    Poses,
    clean_keypoints,
    coco_keypoints,
    frame_number,
    is_list_of,
    joint_names,
    numbers,
    person_number,
)

_LEAST_MEAN_SCORE = 0.3


def read_mmpose(document: Any) -> Poses | None:
    from_demo = isinstance(document, dict) and "instance_info" in document
    frames = document["instance_info"] if from_demo else document
    if not (frames and is_list_of(frames, dict)):
        return None
    if not all("frame_id" in frame and is_list_of(frame.get("instances"), dict) for frame in frames):
        return None
    numbered = [(frame_number(frame["frame_id"]), frame["instances"]) for frame in frames]
    if from_demo and all(number for number, _ in numbered):  # The demo scripts count from 1.
        numbered = [(number - 1, instances) for number, instances in numbered]
    names = _names(document.get("meta_info")) if from_demo else None
    return Poses(mmpose_poses(numbered, names), max(number for number, _ in numbered) + 1)


def mmpose_poses(
    frames: Iterable[tuple[int, list[dict[str, Any]]]], names: Sequence[str] | None = None
) -> list[FilePose]:
    poses = []
    for frame, instances in frames:
        for instance in instances:
            keypoints = coco_keypoints(_with_scores(instance), f"frame {frame}", names)
            pose = FilePose(frame, person_number(instance.get("track_id")), keypoints)
            if not _is_nobody(instance, pose):
                poses.append(pose)
    return [pose for pose in poses if pose.person is not None] or poses


def _with_scores(instance: dict[str, Any]) -> Any:
    points, scores = numbers(instance.get("keypoints")), numbers(instance.get("keypoint_scores"))
    if points.ndim != 2 or scores.shape != points.shape[:1]:
        return points
    if points.shape[1] == 3:
        raise InputError("These poses are in 3D. Give the predictions of a 2D model, in pixels.")
    return np.column_stack([points, scores])


def _is_nobody(instance: dict[str, Any], pose: FilePose) -> bool:
    """Where its detector finds nobody, MMPose fits a pose to the whole picture."""
    whole_picture = numbers(instance.get("bbox")).ravel()[:2].tolist() == [0, 0]
    is_guess = whole_picture and instance.get("bbox_score", 1) == 1
    return is_guess and bool(clean_keypoints([pose])[..., 2].mean() < _LEAST_MEAN_SCORE)


def _names(meta_info: Any) -> list[str] | None:
    by_number = meta_info.get("keypoint_id2name") if isinstance(meta_info, dict) else None
    if not isinstance(by_number, dict):
        return None
    return joint_names([by_number.get(str(number)) for number in range(len(by_number))])
