"""Where a body is and how tall it stands, from whichever joints are seen."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, percentile_filter

from bipoco.arrays import Floats
from bipoco.tracks.skeleton import ANKLES, HIPS, JOINT_COUNT, KNEES, SHOULDERS, TORSO
from bipoco.tracks.track import Track

BELOW_ROOT = np.array(
    [-0.25, -0.27, -0.27, -0.26, -0.26, *np.repeat([-0.15, 0.0, 0.11, 0.15, 0.38, 0.61], 2)], np.float32
)
"""How far below the root each joint of a standing person is, in body heights."""

_LONG_BONES = np.array(
    [*zip(SHOULDERS + HIPS + KNEES, HIPS + KNEES + ANKLES, strict=True)],
)
_HEIGHT_SPAN_S = 1.5
_HEIGHT_PERCENTILE = 70
"""Bones only ever look shorter than they are, so a high percentile beats the median."""


def find_root(track: Track) -> Floats:
    """(T, 2), the mean of the shoulders and hips. Other joints stand in when all four are missing."""
    seen = track.confidence > 0
    in_torso = np.isin(np.arange(JOINT_COUNT), TORSO)
    weights = (seen & (in_torso | ~seen[:, TORSO].any(axis=1, keepdims=True))).astype(np.float32)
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


def track_from_joints(track_id: int, time_s: Floats, joints: Floats, confidence: Floats) -> Track | None:
    """Estimate the height for tracks that come without one. None if no torso or leg is ever seen."""
    height_px = height_from_bones(joints, confidence)
    measured = ~np.isnan(height_px)
    if not measured.any():
        return None
    height_px = height_px[measured]
    if len(height_px) > 1:
        reach = max(1, round(_HEIGHT_SPAN_S / 2 / float(np.median(np.diff(time_s)))))
        size = 2 * min(reach, len(height_px) // 2) + 1
        height_px = percentile_filter(height_px, _HEIGHT_PERCENTILE, size=size, mode="reflect")
        height_px = gaussian_filter1d(height_px, size / 8, mode="nearest")
    height_px = np.interp(time_s, time_s[measured], height_px).astype(np.float32)
    return Track(track_id, time_s, joints, confidence, height_px)
