"""Where a body is and how tall it stands, from whichever joints are seen."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bipoco.arrays import Floats
from bipoco.tracks.skeleton import ANKLES, HIPS, JOINT_COUNT, KNEES, SHOULDERS, TORSO, WRISTS
from bipoco.tracks.track import Track

BELOW_ROOT = np.array(
    [-0.25, -0.27, -0.27, -0.26, -0.26, *np.repeat([-0.15, 0.0, 0.11, 0.15, 0.38, 0.61], 2)], np.float32
)
"""How far below the root each joint of a standing person is, in body heights."""

_IN_TORSO = np.isin(np.arange(JOINT_COUNT), TORSO)
_LONG_BONES = np.array(
    [*zip(SHOULDERS + HIPS + KNEES, HIPS + KNEES + ANKLES, strict=True)],
)
_HEIGHT_SPAN_S = 1.5
_HEIGHT_PERCENTILE = 70
"""Bones only ever look shorter than they are, so a high percentile beats the median."""


def find_root(track: Track) -> Floats:
    """(T, 2), the mean of the shoulders and hips. Other joints stand in when all four are missing."""
    seen = track.confidence > 0
    weights = (seen & (_IN_TORSO | ~seen[:, TORSO].any(axis=1, keepdims=True))).astype(np.float32)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1)
    root: Floats = np.einsum("tj,tjc->tc", weights, track.joints)
    root[:, 1] -= weights @ BELOW_ROOT * track.height_px
    return root


def height_from_bones(joints: Floats, confidence: Floats) -> Floats:
    """(T,), the standing height that the trunk and legs imply; NaN where none of them is seen."""
    upper, lower = _LONG_BONES.T
    seen = (confidence[:, upper] > 0) & (confidence[:, lower] > 0)
    length_px = np.where(seen, np.linalg.norm(joints[:, upper] - joints[:, lower], axis=-1), 0).sum(axis=1)
    share = seen @ (BELOW_ROOT[lower] - BELOW_ROOT[upper])
    return np.asarray(length_px / np.where(length_px > 0, share, np.nan))


def strike(pose: Floats, height_px: Floats) -> Floats:
    """For (..., 17, 3) poses, from 0 to 1: one foot far above the other, or an arm out at shoulder height."""
    joints_px = np.where(pose[..., 2:] > 0.4, pose[..., :2], np.nan)
    kick_px = np.abs(np.diff(joints_px[..., ANKLES, 1]))[..., 0]
    across_px, down_px = np.moveaxis(joints_px[..., WRISTS, :] - joints_px[..., SHOULDERS, :], -1, 0)
    punch_px = np.fmax.reduce(np.abs(across_px) - 1.2 * down_px.clip(min=0), axis=-1)
    kick, punch = (kick_px / height_px - 0.12) / 0.23, punch_px / height_px / 0.22
    return np.asarray(np.fmax(np.fmax(kick, punch), 0).clip(max=1))


def track_from_joints(track_id: int, time_s: Floats, joints: Floats, confidence: Floats) -> Track | None:
    """Estimate the height for tracks that come without one. None if no torso or leg is ever seen."""
    height_px = height_from_bones(joints, confidence)
    measured = ~np.isnan(height_px)
    if not measured.any():
        return None
    height_px = height_px[measured]
    if len(height_px) > 1:
        reach = max(1, round(_HEIGHT_SPAN_S / 2 / float(np.median(np.diff(time_s)))))
        height_px = _steadied(height_px, min(reach, len(height_px) // 2))
    height_px = np.interp(time_s, time_s[measured], height_px).astype(np.float32)
    return Track(track_id, time_s, joints, confidence, height_px)


def _steadied(height_px: Floats, reach: int) -> Floats:
    """A running percentile, smoothed. SciPy's filters take longer to load than a short file to score."""
    size = 2 * reach + 1
    ordered = np.sort(sliding_window_view(np.pad(height_px, reach, "symmetric"), size))
    high_px = ordered[:, size * _HEIGHT_PERCENTILE // 100]
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / (size / 8)) ** 2)
    return np.convolve(np.pad(high_px, reach, "edge"), bell / bell.sum(), "valid")
