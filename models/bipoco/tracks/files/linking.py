"""From single poses to each person's tracks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np
import scipy

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.tracks.body import track_from_joints
from bipoco.tracks.files.poses import FilePose
from bipoco.tracks.resample import MAX_GAP_S
from bipoco.tracks.track import Track

_LINK_REACH, _LINK_SPEED = 0.3, 2.0
"""How far a pose may be from where its person was expected: in body sizes, and more for each second."""

_JUMP_REACH, _JUMP_SPEED = 0.8, 8.0
"""Nobody moves further than this, so an id that does has passed to someone else."""

_VELOCITY_MEMORY_S = 0.3
_MOST_SHARED_IDS = 0.2
_UNRELATED = 1e6


@dataclass
class _Tracklet:
    person: int
    frame: int
    joints: Floats
    velocity_px: Floats
    """(2,), a frame."""


def link_poses(poses: Sequence[FilePose], fps: float) -> list[FilePose]:
    """Give untracked poses ids, by matching each frame's to where the people before them were heading."""
    linked: list[FilePose] = []
    recent: list[_Tracklet] = []
    people = 0
    for frame, group in groupby(sorted(poses, key=lambda pose: pose.frame), lambda pose: pose.frame):
        found = list(group)
        recent = [tracklet for tracklet in recent if frame - tracklet.frame <= MAX_GAP_S * fps]
        matches = _match(recent, found, frame, fps)
        for number, pose in enumerate(found):
            if tracklet := matches.get(number):
                _advance(tracklet, pose, fps)
            else:
                tracklet, people = _Tracklet(people, frame, pose.seen, np.zeros(2)), people + 1
                recent.append(tracklet)
            linked.append(replace(pose, person=tracklet.person))
    return linked


def tracks_of(poses: Sequence[FilePose], fps: float) -> list[Track]:
    """Of poses that have ids. Someone who is unseen for a while gives several tracks with one id."""
    people: defaultdict[int, dict[int, FilePose]] = defaultdict(dict)
    for pose in sorted(poses, key=lambda pose: float(pose.keypoints[:, 2].sum())):
        people[pose.person or 0][pose.frame] = pose  # Trackers now and then give two poses one id.
    if sum(map(len, people.values())) < (1 - _MOST_SHARED_IDS) * len(poses) - 1:
        raise InputError(
            "These poses are untracked, or from several videos: people in one frame share an id."
        )
    return [track for person in sorted(people) for track in _pieces(person, people[person], fps)]


def step_lengths(before: Floats, after: Floats) -> Floats:
    """How far the joints seen in both (..., 17, 2) poses moved, in body sizes; NaN if there are none."""
    distance_px = np.linalg.norm(after - before, axis=-1)
    shared = np.isfinite(distance_px).sum(axis=-1)
    mean_px = np.nansum(distance_px, axis=-1) / np.where(shared, shared, np.nan)
    steps: Floats = mean_px / np.fmax(np.fmax(_body_size(before), _body_size(after)), 1)
    return steps


def _body_size(joints: Floats) -> Floats:
    size: Floats = np.linalg.norm(np.fmax.reduce(joints, axis=-2) - np.fmin.reduce(joints, axis=-2), axis=-1)
    return size


def _match(recent: list[_Tracklet], found: list[FilePose], frame: int, fps: float) -> dict[int, _Tracklet]:
    if not recent:
        return {}
    elapsed = np.array([frame - tracklet.frame for tracklet in recent])
    expected = np.stack([each.joints + each.velocity_px * (frame - each.frame) for each in recent])
    steps = step_lengths(expected[:, None], np.stack([pose.seen for pose in found])[None])
    near = steps < (_LINK_REACH + _LINK_SPEED * elapsed / fps)[:, None]
    # Of two people who fit equally well, the one seen last is likelier.
    rows, columns = scipy.optimize.linear_sum_assignment(
        np.where(near, steps + (elapsed / fps)[:, None], _UNRELATED)
    )
    return {column: recent[row] for row, column in zip(rows, columns, strict=True) if near[row, column]}


def _advance(tracklet: _Tracklet, pose: FilePose, fps: float) -> None:
    elapsed, joints = pose.frame - tracklet.frame, pose.seen
    velocity_px = np.nanmean(joints - tracklet.joints, axis=0) / elapsed
    tracklet.velocity_px += min(elapsed / fps / _VELOCITY_MEMORY_S, 1) * (velocity_px - tracklet.velocity_px)
    tracklet.frame, tracklet.joints = pose.frame, joints


def _pieces(person: int, poses: dict[int, FilePose], fps: float) -> Iterator[Track]:
    frames = sorted(poses)
    time_s, keypoints = np.array(frames) / fps, np.stack([poses[frame].keypoints for frame in frames])
    seen, elapsed_s = np.stack([poses[frame].seen for frame in frames]), np.diff(time_s)
    jumps = step_lengths(seen[:-1], seen[1:]) > _JUMP_REACH + _JUMP_SPEED * elapsed_s
    for start, stop in pairwise([0, *np.flatnonzero((elapsed_s > MAX_GAP_S) | jumps) + 1, len(frames)]):
        piece = keypoints[start:stop]
        track = track_from_joints(person, time_s[start:stop], piece[..., :2], piece[..., 2])
        if track is not None:
            yield track
