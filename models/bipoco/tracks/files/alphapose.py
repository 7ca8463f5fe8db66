"""AlphaPose's tracked JSON: a list of poses, or poses by image, or by person and then by frame."""

from collections.abc import Iterable
from typing import Any

from bipoco.errors import InputError
from bipoco.tracks.files.poses import (
    FilePose,
    Poses,
    coco_keypoints,
    frame_number,
    is_list_of,
    person_number,
    require_ids,
)

_ADVICE = "Run AlphaPose with --pose_track, or give each pose a `track_id`."


def read_alphapose(document: Any) -> Poses | None:
    """COCO's list of results is AlphaPose's list, with `track_id` for `idx`."""
    if is_list_of(document, dict) and all("image_id" in pose for pose in document):
        return _listed((pose["image_id"], pose) for pose in document)
    if isinstance(document, dict) and is_list_of([*document.values()], dict):
        return Poses(
            [_pose(person, *entry) for person, frames in document.items() for entry in frames.items()]
        )
    if isinstance(document, dict) and all(is_list_of(poses, dict) for poses in document.values()):
        return _listed((image, pose) for image, poses in document.items() for pose in poses)
    return None


def _listed(entries: Iterable[tuple[Any, dict[str, Any]]]) -> Poses:
    listed = [_pose(pose.get("track_id", pose.get("idx")), image, pose) for image, pose in entries]
    poses = require_ids(listed, _ADVICE)
    if any(pose.person for pose in poses):
        return Poses(poses)
    # AlphaPose writes 0 when it didn't track. Even one pose a frame may be several people in turn.
    if len({pose.frame for pose in poses}) < len(poses):
        raise InputError(f"These poses are untracked: everyone has the id 0. {_ADVICE}")
    return Poses([pose._replace(person=None) for pose in poses])


def _pose(person: Any, image: Any, pose: Any) -> FilePose:
    values = pose.get("keypoints") if isinstance(pose, dict) else None
    keypoints = coco_keypoints(values, f"person {person}, frame {image}")
    return FilePose(frame_number(image), person_number(person), keypoints)
