"""Where a recording's points are drawn: on its video, or on a canvas that shows the motion best."""

from collections.abc import Callable

import numpy as np

from bipoco.arrays import Floats
from bipoco.prototypes.input.recording import MotionRecording
from bipoco.results.result import VideoInfo

_CANVAS = np.array([960, 720])
_FILLED = 0.85

Projection = Callable[[Floats], Floats]


def view_of(recording: MotionRecording, shown: Floats) -> tuple[VideoInfo, Projection]:
    """The picture, and a function from positions (N, D) to its pixels. A canvas is fitted around `shown`."""
    if recording.video:
        return recording.video, recording.intrinsics.project if recording.intrinsics else np.asarray
    axes = np.eye(2) if shown.shape[1] == 2 else _facing_axes(shown)
    low, high = np.quantile(shown @ axes, [0.001, 0.999], axis=0)
    zoom = _FILLED * np.min(_CANVAS / np.maximum(high - low, 1e-9))
    times_s = recording.frame_times_s
    fps = (len(times_s) - 1) / float(np.ptp(times_s))
    info = VideoInfo(
        int(_CANVAS[0]),
        int(_CANVAS[1]),
        frames=len(times_s),
        fps=round(fps, 6),
        duration_s=round(len(times_s) / fps, 6),
    )
    return info, lambda position: (position @ axes - (low + high) / 2) * zoom + _CANVAS / 2


def _facing_axes(points: Floats) -> Floats:
    """(3, 2): look along the thinnest direction, with z up or, for motion on the floor, y up."""
    _, directions = np.linalg.eigh(np.cov(points.T, bias=True))
    normal = directions[:, 0] * np.sign(directions[np.abs(directions[:, 0]).argmax(), 0])
    upward = np.eye(3)[2 if abs(normal[2]) < 0.8 else 1]
    up = upward - normal * (upward @ normal)
    up /= np.linalg.norm(up)
    return np.column_stack([np.cross(up, normal), -up])
