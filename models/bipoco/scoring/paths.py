"""Turn one person's observations into the track that the predictor sees."""

from dataclasses import dataclass

import numpy as np

from bipoco.arrays import Floats, interpolate_rows
from bipoco.boxes import centre, extent
from bipoco.tracks.body import BELOW_ROOT, find_root
from bipoco.tracks.observations import Observations
from bipoco.tracks.skeleton import HIPS, JOINT_COUNT, SHOULDERS, TORSO
from bipoco.tracks.track import Track

POSE_GAP_S = 0.45
"""Between poses further apart, only the torso's place is known."""

GUESSED_CONFIDENCE = 0.1
LEAST_CONFIDENCE = 0.3
UNSEEN_CONFIDENCE = 1e-3
"""Not 0, or the predictor would fill the gap from a pose that lies further ahead than we may look."""

SMALLEST_WITH_ARMS_PX = 64
"""The arms of smaller people are a few of the camera's pixels wide, and the network makes them up."""

_ARMS = slice(SHOULDERS[-1] + 1, HIPS[0])
_STANDING = np.column_stack([np.zeros(JOINT_COUNT), BELOW_ROOT - 0.14])
_STANDING[TORSO, 0] = [0.08, -0.08, 0.05, -0.05]


@dataclass(frozen=True)
class SteadyPath:
    """`track` moves only as the person does. Adding `to_picture`, (T, 2), puts it where they are seen."""

    track: Track
    to_picture: Floats


def steady_path(person: Observations, height_px: Floats) -> SteadyPath:
    track_id, time_s = int(person.track_id[0]), person.time_s
    if np.isnan(person.likeness).all():
        track = Track(track_id, time_s, person.pose[..., :2], person.pose[..., 2], height_px)
        return SteadyPath(track, np.zeros((len(person), 2)))
    pose = _filled_poses(person)
    confidence = np.where(pose[..., 2] > LEAST_CONFIDENCE, pose[..., 2], UNSEEN_CONFIDENCE)
    confidence[extent(person.box).max(axis=1) < SMALLEST_WITH_ARMS_PX, _ARMS] = UNSEEN_CONFIDENCE
    confidence[:, TORSO] = np.maximum(confidence[:, TORSO], GUESSED_CONFIDENCE)
    seen = Track(track_id, time_s, pose[..., :2] + centre(person.box)[:, None], confidence, height_px)
    to_picture = find_root(seen) - _travel(person)
    return SteadyPath(seen.moved(-to_picture), to_picture)


def _filled_poses(person: Observations) -> Floats:
    """Relative to the centre of the box, with confidence 0 away from real poses."""
    time_s = person.time_s
    filled = np.zeros((len(person), JOINT_COUNT, 3))
    filled[..., :2] = extent(person.box).max(axis=1)[:, None, None] * _STANDING
    posed = ~np.isnan(person.pose[:, 0, 0])
    if not posed.any():
        return filled
    poses = person.pose[posed].astype(np.float64)
    poses[..., :2] -= centre(person.box[posed])[:, None]
    posed_s = np.concatenate([[-np.inf], time_s[posed], [np.inf]])
    last = np.searchsorted(posed_s, time_s, side="right") - 1
    held = time_s - posed_s[last] < POSE_GAP_S / 2
    filled[held] = poses[last[held] - 1]
    between = posed_s[last + 1] - posed_s[last] < POSE_GAP_S
    filled[between] = interpolate_rows(time_s[between], time_s[posed], poses)
    return filled


def _travel(person: Observations) -> Floats:
    """Where a shift is unknown, the person keeps the pace of the row before."""
    shift = person.shift.astype(np.float64)
    shift[1:] = np.where(np.isnan(shift[1:]), shift[:-1], shift[1:])
    return np.asarray(np.nan_to_num(shift).cumsum(axis=0))
