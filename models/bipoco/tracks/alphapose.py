"""AlphaPose's tracked JSON, which numbers frames but gives neither their rate nor the picture's size."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError, LimitError
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.tracks.body import track_from_joints
from bipoco.tracks.resample import MAX_GAP_S
from bipoco.tracks.skeleton import JOINT_COUNT
from bipoco.tracks.track import Track

MAX_BYTES = 512 * 2**20
MAX_FRAME = 2_600_000
"""A day at 30 fps."""

MIN_FPS, MAX_FPS = 2, 1000
_MAX_ID = 2**31 - 1
_MAX_COORDINATE_PX = 100_000
_KEYPOINT_COUNTS = (JOINT_COUNT, 26, 133, 136)
"""COCO, and the Halpe and whole-body sets, which begin with COCO's joints."""

_LAYOUTS = "a list of poses with image_id, idx and keypoints, or poses by person and then by frame"


def read_alphapose(path: Path, fps: float) -> list[Track]:
    """A person who is unseen for a while gives several tracks with one id. Frame 0 is at time 0."""
    if not MIN_FPS <= fps <= MAX_FPS:
        raise InputError(f"The frame rate of tracks must lie between {MIN_FPS} and {MAX_FPS}.")
    if path.stat().st_size > MAX_BYTES:
        raise LimitError(f"A track file can have {MAX_BYTES // 2**20} MB at most. Split the recording.")
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid JSON: {error}.") from error

    people: defaultdict[int, dict[int, Floats]] = defaultdict(dict)
    for person, image, pose in _poses(document):
        poses, frame = people[_person_number(person)], _frame_number(image)
        keypoints = _keypoints(pose, f"person {person}, frame {image}")
        # AlphaPose's trackers now and then give two poses of a frame one id.
        if frame not in poses or keypoints[:, 2].sum() > poses[frame][:, 2].sum():
            poses[frame] = keypoints
    extents_px = [pose[:, :2].max() for poses in people.values() for pose in poses.values()]
    if 0 < max(extents_px, default=0) < 2:
        raise InputError("These coordinates are shares of the picture. Give them in pixels.")
    return [track for person in sorted(people) for track in _tracks(person, people[person], fps)]


def write_alphapose(tracks: ScoredTracks) -> str:
    """By person and then by frame, as GEPC and STG-NF read it. A missing joint is 0, 0, 0."""
    seen = tracks.confidence[..., None] > 0
    keypoints = np.where(seen, np.dstack([tracks.observed, tracks.confidence]), 0).astype(float).round(3)
    people: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    digits = len(str(tracks.frame.max(initial=0)))  # Readers sort the frames as text.
    for row in np.lexsort((tracks.frame, tracks.track_id)):
        people[str(tracks.track_id[row])][f"{tracks.frame[row]:0{digits}d}"] = {
            "keypoints": keypoints[row].ravel().tolist(),
            "scores": round(float(keypoints[row, :, 2].mean()), 3),
        }
    return json.dumps(people)


def _poses(document: Any) -> Iterator[tuple[Any, Any, Any]]:
    """The person, the frame and the pose, from any of the three layouts."""
    if isinstance(document, list) and all(isinstance(pose, dict) and "image_id" in pose for pose in document):
        yield from ((pose.get("idx"), pose["image_id"], pose) for pose in document)
    elif isinstance(document, dict) and all(isinstance(frames, dict) for frames in document.values()):
        for person, frames in document.items():
            yield from ((person, frame, pose) for frame, pose in frames.items())
    elif isinstance(document, dict) and all(
        isinstance(poses, list) and all(isinstance(pose, dict) for pose in poses)
        for poses in document.values()
    ):
        for image, poses in document.items():
            yield from ((pose.get("idx"), image, pose) for pose in poses)
    else:
        raise InputError(f"This is not AlphaPose's tracked JSON, which is {_LAYOUTS}.")


def _person_number(person: Any) -> int:
    while isinstance(person, list) and len(person) == 1:
        person = person[0]
    if person is None:
        raise InputError(
            "These poses have no `idx`, so they aren't tracked. Run AlphaPose with --pose_track."
        )
    match = re.fullmatch(r"0*([0-9]{1,10})(\.0*)?", str(person).strip())
    if not match or int(match[1]) > _MAX_ID:
        raise InputError(f"A person's id must be a whole number from 0 to {_MAX_ID}, not {person!r:.40}.")
    return int(match[1])


def _frame_number(image: Any) -> int:
    """From a number, or from the end of a name such as `frames/cam1_00042.jpg`."""
    name = re.sub(r"\.([A-Za-z]\w*|0*)$", "", PureWindowsPath(str(image).strip()).name)
    match = re.fullmatch(r"(?:[^-].*[^0-9.]|[^-0-9.]|.*[A-Za-z].*\.)?0*([0-9]{1,20})", name[-200:])
    if not match:
        raise InputError(f"The frame {image!r:.40} is not a whole number from 0, nor a name ending in one.")
    if int(match[1]) > MAX_FRAME:
        raise LimitError(f"Frame {match[1]} is past the limit of {MAX_FRAME}. Number the frames from 0.")
    return int(match[1])


def _keypoints(pose: Any, place: str) -> Floats:
    try:
        keypoints = np.array(pose["keypoints"], np.float64).reshape(-1, 3)
    except (KeyError, TypeError, ValueError, OverflowError):
        keypoints = np.empty((0, 3))
    if len(keypoints) not in _KEYPOINT_COUNTS:
        raise InputError(f"At {place:.80}: `keypoints` must be x, y and confidence for COCO's 17 joints.")
    keypoints = keypoints[:JOINT_COUNT]
    missing = ~np.isfinite(keypoints).all(axis=1) | ~keypoints[:, :2].any(axis=1) | (keypoints[:, 2] <= 0)
    keypoints[missing] = 0
    if np.abs(keypoints[:, :2]).max() > _MAX_COORDINATE_PX:
        raise InputError(f"At {place:.80}: a joint lies far outside any picture. Coordinates are in pixels.")
    keypoints[:, 2] = keypoints[:, 2].clip(max=1)  # AlphaPose's scores can pass 1.
    return keypoints.astype(np.float32)


def _tracks(person: int, poses: dict[int, Floats], fps: float) -> Iterator[Track]:
    frames = sorted(poses)
    time_s, keypoints = np.array(frames) / fps, np.stack([poses[frame] for frame in frames])
    for start, stop in pairwise([0, *np.flatnonzero(np.diff(time_s) > MAX_GAP_S) + 1, len(frames)]):
        piece = keypoints[start:stop]
        track = track_from_joints(person, time_s[start:stop], piece[..., :2], piece[..., 2])
        if track is not None:
            yield track
