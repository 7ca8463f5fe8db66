"""From single poses to each person's tracks."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
import scipy

from bipoco.arrays import Floats, Ints, rows_by_key
from bipoco.errors import InputError
from bipoco.tracks.body import track_from_joints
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


def link_poses(frames: Ints, keypoints: Floats, fps: float) -> Ints:
    """Give untracked poses ids, by matching each frame's to where the people before them were heading."""
    ids, new_ids, joints = np.empty(len(frames), int), count(), _seen_joints(keypoints)
    recent: list[_Tracklet] = []
    for frame, rows in rows_by_key(frames, np.argsort(frames, kind="stable")):
        recent = [tracklet for tracklet in recent if frame - tracklet.frame <= MAX_GAP_S * fps]
        matches = _match(recent, joints[rows], frame, fps)
        for number, row in enumerate(rows):
            if tracklet := matches.get(number):
                _advance(tracklet, frame, joints[row], fps)
            else:
                recent.append(tracklet := _Tracklet(next(new_ids), frame, joints[row], np.zeros(2)))
            ids[row] = tracklet.person
    return ids


def tracks_of(frames: Ints, people: Ints, keypoints: Floats, fps: float) -> list[Track]:
    """Someone who is unseen for a while gives several tracks with one id."""
    order = np.lexsort((keypoints[..., 2].sum(axis=1), frames, people))
    # Trackers now and then give two poses one id. The surer is kept.
    order = order[(np.diff(frames[order], append=-1) != 0) | (np.diff(people[order], append=-1) != 0)]
    if len(order) < (1 - _MOST_SHARED_IDS) * len(frames) - 1:
        raise InputError(
            "These poses are untracked, or from several videos: people in one frame share an id."
        )
    return [
        track
        for person, rows in rows_by_key(people, order)
        for track in _pieces(person, frames[rows] / fps, keypoints[rows])
    ]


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


def _match(recent: list[_Tracklet], found: Floats, frame: int, fps: float) -> dict[int, _Tracklet]:
    if not recent:
        return {}
    elapsed = np.array([frame - tracklet.frame for tracklet in recent])
    expected = np.stack([each.joints + each.velocity_px * (frame - each.frame) for each in recent])
    steps = step_lengths(expected[:, None], found[None])
    near = steps < (_LINK_REACH + _LINK_SPEED * elapsed / fps)[:, None]
    # Of two people who fit equally well, the one seen last is likelier.
    rows, columns = scipy.optimize.linear_sum_assignment(
        np.where(near, steps + (elapsed / fps)[:, None], _UNRELATED)
    )
    return {column: recent[row] for row, column in zip(rows, columns, strict=True) if near[row, column]}


def _advance(tracklet: _Tracklet, frame: int, joints: Floats, fps: float) -> None:
    elapsed = frame - tracklet.frame
    velocity_px = np.nanmean(joints - tracklet.joints, axis=0) / elapsed
    tracklet.velocity_px += min(elapsed / fps / _VELOCITY_MEMORY_S, 1) * (velocity_px - tracklet.velocity_px)
    tracklet.frame, tracklet.joints = frame, joints


def _seen_joints(keypoints: Floats) -> Floats:
    """With NaN for a missing one."""
    return np.where(keypoints[..., 2:] > 0, keypoints[..., :2], np.nan)


def _pieces(person: int, time_s: Floats, keypoints: Floats) -> Iterator[Track]:
    seen, elapsed_s = _seen_joints(keypoints), np.diff(time_s)
    jumps = step_lengths(seen[:-1], seen[1:]) > _JUMP_REACH + _JUMP_SPEED * elapsed_s
    for start, stop in pairwise([0, *np.flatnonzero((elapsed_s > MAX_GAP_S) | jumps) + 1, len(time_s)]):
        piece = keypoints[start:stop]
        track = track_from_joints(person, time_s[start:stop], piece[..., :2], piece[..., 2])
        if track is not None:
            yield track
