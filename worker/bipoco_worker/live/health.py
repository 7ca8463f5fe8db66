"""Judge whether a camera's stream can be trusted to show an event."""

from bipoco.tracking.files import LOWEST_GOOD_FPS
from bipoco.video.stream import StreamStatus
from bipoco_store.cameras.status import Condition, State

SETTLING_S = 8
"""Scores may trail the frames that the stream hands over by this much, which allows for a slow moment."""

_RECOVERY = 1.07
"""A slow camera must do this much better before it is online, so that one at the limit doesn't flap."""

_THINNED = 0.85
_WARM_UP_S = 5


def judge(
    stream: StreamStatus, scored_s: float, lag_s: float, *, max_lag_s: float, was_slow: bool
) -> Condition:
    """For a connected stream, of which `scored_s` have been scored since it last broke."""
    fps, camera_fps = stream.fps, stream.camera_fps
    least_fps = LOWEST_GOOD_FPS * (_RECOVERY if was_slow else 1)
    is_measured = was_slow or scored_s >= _WARM_UP_S
    reason = warning = None
    if is_measured and camera_fps < least_fps:
        reason = f"Too slow to trust: the camera sends {camera_fps:g} frames a second, and 5 are needed."
    elif lag_s > max_lag_s + SETTLING_S or (is_measured and fps < least_fps):
        reason = f"Too slow to trust: the worker scores {fps:g} frames a second, {lag_s:.0f} s behind."
    elif is_measured and fps < _THINNED * camera_fps:
        warning = f"The worker is busy, and scores {fps:g} of {camera_fps:g} frames a second."
    state = State.SLOW if reason else State.ONLINE
    return Condition(state=state, reason=reason, warning=warning, fps=fps, lag_s=round(lag_s, 1))
