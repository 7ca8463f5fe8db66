"""COCO's keypoint annotations with a `track_id`, as PoseTrack, CVAT and video data sets write them."""

from contextlib import suppress
from typing import Any

from bipoco.errors import InputError
from bipoco.tracks.files.poses import (
    FilePose,
    Poses,
    coco_keypoints,
    frame_number,
    is_list_of,
    joint_names,
    person_number,
    require_ids,
)


def read_coco(document: Any) -> Poses | None:
    if not (isinstance(document, dict) and is_list_of(document.get("annotations"), dict)):
        return None
    images, categories = (_records(document, key) for key in ("images", "categories"))
    videos = {str(image.get("video_id", image.get("vid_id"))) for image in images}
    if len(videos) > 1:
        raise InputError(f"These annotations are of {len(videos)} videos. Give each a file of its own.")
    frames = {str(image.get("id")): _frame_of(image) for image in images}
    if len(set(frames.values())) < len(frames):
        raise InputError("Several images have one frame number. Give each video a file of its own.")
    names = {str(category.get("id")): joint_names(category.get("keypoints")) for category in categories}

    poses = []
    for annotation in document["annotations"]:
        if not annotation.get("keypoints"):
            continue
        image = str(annotation.get("image_id"))
        if frames and image not in frames:
            raise InputError(f"An annotation is of image {image:.40}, which `images` doesn't list.")
        own_names = names.get(str(annotation.get("category_id")))
        keypoints = coco_keypoints(annotation["keypoints"], f"image {image}", own_names)
        poses.append(
            FilePose(frames[image] if frames else frame_number(image), _person(annotation), keypoints)
        )
    if document["annotations"] and not poses:
        raise InputError("These annotations have no keypoints.")
    return Poses(
        require_ids(poses, "Give each annotation a `track_id`."),
        max(frames.values()) + 1 if frames else None,
        _size(images[0]) if images else None,
    )


def _records(document: dict[str, Any], key: str) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = document.get(key) or []
    if not is_list_of(records, dict):
        raise InputError(f"COCO's `{key}` must be a list of objects.")
    return records


def _frame_of(image: dict[str, Any]) -> int:
    """PoseTrack's `frame_id` has the video's number in it, and not every file name has the frame's."""
    for key in ("frame_id", "frame_index", "file_name"):
        with suppress(InputError):
            return frame_number(image.get(key))
    return frame_number(image.get("id"))


def _person(annotation: dict[str, Any]) -> int | None:
    attributes = annotation.get("attributes")
    as_in_cvat = attributes.get("track_id") if isinstance(attributes, dict) else None
    return person_number(annotation.get("track_id", as_in_cvat))


def _size(image: dict[str, Any]) -> tuple[int, int] | None:
    size = image.get("width", 0), image.get("height", 0)
    return size if all(isinstance(side, int) and side > 0 for side in size) else None
