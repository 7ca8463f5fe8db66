"""Turn one leg of sightings into a track that is fit to score."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.ndimage import find_objects, gaussian_filter1d, label

from bipoco.arrays import Bools, Floats, interpolate_rows
from bipoco.boxes import centre, extent, longer_side
from bipoco.pose.intervals import picture_size
from bipoco.pose.sighting import Sighting
from bipoco.tracks.body import BELOW_ROOT
from bipoco.tracks.skeleton import ANKLES, HIPS, JOINT_COUNT, KNEES, MIRRORED, SHOULDERS, TORSO
from bipoco.tracks.track import Track

POSE_REACH_S = 0.25
"""Further than this from a real pose, only the torso's place is known."""

GUESSED_CONFIDENCE = 0.1
LEAST_CONFIDENCE = 0.3
HEIGHT_REACH_S = 1.5
BRIEFLY_HIDDEN_S = 0.45
EDGE_MARGIN = 0.01
ENTERING_S = 1.5

HEIGHT_OVER_WIDTH = 2.6
"""Of a whole person's box; it gives the height of someone whom the picture's edge cuts short."""

SMALLEST_SCORED_PX = 22
SMALLEST_WITH_ARMS_PX = 64
"""The arms of smaller people are a few pixels wide, and the network makes them up."""

_ARMS = slice(SHOULDERS[-1] + 1, HIPS[0])
_UPPER_BODY, _LOWER_BODY = slice(0, HIPS[0]), slice(HIPS[0], JOINT_COUNT)


@dataclass(frozen=True)
class Figure:
    """`track` moves only as the person does. Adding `to_picture`, (T, 2), puts it where they are seen.

    Only the rows `in_view` are scored. `riding` is as in `Sighting`; only our own tracker gives it.
    """

    track: Track
    to_picture: Floats
    in_view: list[slice]
    riding: Floats | None = None

    @classmethod
    def from_track(cls, track: Track) -> Self:
        """For a track that was found by another program."""
        return cls(track, np.zeros((len(track), 2)), [slice(None)])

    def in_picture(self) -> Track:
        return self.track.moved(self.to_picture)


def build_figure(sightings: Sequence[Sighting], video_width: int, video_height: int) -> Figure:
    size = picture_size(video_width, video_height)
    scale = video_width / size[0]
    time_s = np.array([sighting.time_s for sighting in sightings])
    boxes = np.array([sighting.box for sighting in sightings])
    posed = np.array([sighting.pose is not None for sighting in sightings])
    if posed.any():
        poses = _unswapped(np.array([sighting.pose for sighting in sightings if sighting.pose is not None]))
        from_poses = np.interp(time_s, time_s[posed], _height_from_poses(poses))
        height_px = _steady_height(
            time_s, np.maximum(_height_from_boxes(boxes, size[1], posed=True), from_poses)
        )
        poses[..., :2] -= centre(boxes[posed])[:, None]
        filled = interpolate_rows(time_s, time_s[posed], poses)
        joints, confidence = filled[..., :2], np.where(filled[..., 2] > LEAST_CONFIDENCE, filled[..., 2], 0)
        confidence[np.abs(time_s[:, None] - time_s[posed]).min(axis=1) > POSE_REACH_S] = 0
    else:
        height_px = _steady_height(time_s, _height_from_boxes(boxes, size[1], posed=False))
        joints, confidence = _standing_torso(height_px), np.zeros((len(time_s), JOINT_COUNT))
    # One wrong pose of someone who stands still would be an alarm for as long as it is held.
    still = np.array([sighting.still for sighting in sightings])
    confidence[still | (height_px < SMALLEST_WITH_ARMS_PX), _ARMS] = 0
    confidence[:, TORSO] = np.maximum(confidence[:, TORSO], GUESSED_CONFIDENCE)

    root_in_box = joints[:, TORSO].mean(axis=1)
    root_in_picture = centre(boxes) + root_in_box
    travelled = np.array([sighting.travelled for sighting in sightings])
    root = travelled + (root_in_picture - travelled)[0]
    joints = joints + (root - root_in_box)[:, None]
    track = Track(sightings[0].track_id, time_s, joints * scale, confidence, height_px * scale)
    seen = ~_only_shoulders(time_s, boxes, size[1]) & [not sighting.hidden for sighting in sightings]
    in_view = _in_view(sightings, time_s, posed, seen) if np.median(height_px) > SMALLEST_SCORED_PX else []
    riding = np.array([sighting.riding for sighting in sightings])
    return Figure(track, (root_in_picture - root) * scale, in_view, riding)


def _in_view(sightings: Sequence[Sighting], time_s: Floats, posed: Bools, seen: Bools) -> list[slice]:
    """Where the motion is surely a person's own. Passing behind someone for a moment doesn't count."""
    if not seen.any():
        return []
    first, last = (sightings[row] for row in np.flatnonzero(seen)[[0, -1]])
    travelled = np.hypot(*(last.travelled - first.travelled)) / longer_side(first.box)
    # A box that never gave a pose may be only a head, whose speed in its own size is a runner's.
    clues = sightings[-1].detections + (1 + (travelled > 0.7) if np.count_nonzero(posed) >= 2 else 0)
    if clues < 2 and not any(sighting.riding > 0.5 for sighting in sightings):
        return []
    in_view = seen.copy()
    for before, after in pairwise(np.flatnonzero(in_view)):
        in_view[before:after] |= time_s[after] - time_s[before] < BRIEFLY_HIDDEN_S
    return [rows for (rows,) in find_objects(label(in_view)[0])]


def _only_shoulders(time_s: Floats, boxes: Floats, picture_height: int) -> Bools:
    """Someone who walks in under the camera shows only head and shoulders, and looks bent double."""
    width, height = extent(boxes).T
    at_bottom = boxes[:, 3] > picture_height * (1 - EDGE_MARGIN)
    squat = at_bottom & (height < 1.4 * width) & (width < 1.4 * height)
    return np.asarray(np.logical_and.accumulate(squat) & (time_s < time_s[0] + ENTERING_S))


def _height_from_boxes(boxes: Floats, picture_height: int, *, posed: bool) -> Floats:
    width, height = extent(boxes).T
    margin = EDGE_MARGIN * picture_height
    cut_short = (boxes[:, 1] < margin) | (boxes[:, 3] > picture_height - margin)
    # A wide box at the edge is someone's shoulders or someone lying. A pose can tell which.
    standing = height > (1.1 if posed else 0.6) * width
    return np.asarray(np.maximum(height, np.where(cut_short & standing, HEIGHT_OVER_WIDTH, 1) * width))


def _height_from_poses(poses: Floats) -> Floats:
    """The network guesses hidden legs, so this holds for someone behind a counter too."""
    chain = np.stack([poses[:, pair, :2].mean(axis=1) for pair in (SHOULDERS, HIPS, KNEES, ANKLES)], axis=1)
    length_px = np.linalg.norm(np.diff(chain, axis=1), axis=-1).sum(axis=1)
    return np.asarray(length_px / (BELOW_ROOT[ANKLES[0]] - BELOW_ROOT[SHOULDERS[0]]))


def _steady_height(time_s: Floats, height_px: Floats) -> Floats:
    """Hiding and bending only make a person look shorter, so take a high value from around each moment."""
    starts, ends = np.searchsorted(time_s, [time_s - HEIGHT_REACH_S, time_s + HEIGHT_REACH_S])
    high = [
        np.sort(height_px[start:end])[(end - start) * 3 // 4] for start, end in zip(starts, ends, strict=True)
    ]
    return np.asarray(gaussian_filter1d(high, 2, mode="nearest"))


def _unswapped(poses: Floats) -> Floats:
    """The network often confuses left and right. Name them so that each pose is nearest to the one before."""
    centred = poses[..., :2] - poses[:, TORSO, :2].mean(axis=1, keepdims=True)
    for part in (_UPPER_BODY, _LOWER_BODY):
        kept, swapped = (
            np.linalg.norm(later[1:, part] - centred[:-1, part], axis=-1).sum(axis=1)
            for later in (centred, centred[:, MIRRORED])
        )
        flipped = np.flatnonzero(np.cumsum(swapped < kept) % 2) + 1
        poses[flipped, part] = poses[flipped][:, MIRRORED][:, part]
    return poses


def _standing_torso(height_px: Floats) -> Floats:
    """Relative to the centre of the box."""
    joints = np.zeros((JOINT_COUNT, 2))
    joints[TORSO, 0] = [0.08, -0.08, 0.05, -0.05]
    joints[:, 1] = BELOW_ROOT - 0.14
    return height_px[:, None, None] * joints
