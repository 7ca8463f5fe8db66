"""Judge whether a camera's stream can be trusted to show an event."""

from bipoco.tracking.files import LOWEST_GOOD_FPS
from bipoco.video.blindness import DESCRIPTIONS, Blindness
from bipoco.video.stream import StreamStatus
from bipoco_store.cameras.status import CONNECTING, CameraCondition, State

SETTLING_S = 10
"""Scores may trail the frames by this much more, for a still picture's wait and a slow moment."""

_RECOVERY = 1.07
"""A slow camera must do this much better before it is online, so that one at the limit doesn't flap."""

_WARM_UP_S = 5


def judge(
    stream: StreamStatus,
    scored_s: float,
    lag_s: float,
    *,
    max_lag_s: float,
    was_slow: bool,
    moving_fps: float | None = None,
    blind: Blindness | None = None,
) -> CameraCondition:
    """For a connected stream, of which `scored_s` have been scored since it last broke.

    Only the rate while something moves counts against the camera, since a smart codec sends less otherwise.
    """
    fps, camera_fps = stream.fps, stream.camera_fps
    least_fps = LOWEST_GOOD_FPS * (_RECOVERY if was_slow else 1)
    is_thinned = stream.is_thinning and (was_slow or scored_s >= _WARM_UP_S)
    reason = warning = None
    if blind:
        reason = f"{DESCRIPTIONS[blind]}."
    elif moving_fps is not None and max(moving_fps, camera_fps) < least_fps and not stream.is_thinning:
        reason = f"Too slow to trust: the camera sends {camera_fps:g} frames a second, and 5 are needed."
    elif lag_s > max_lag_s + SETTLING_S or (is_thinned and fps < least_fps):
        reason = f"Too slow to trust: the worker scores {fps:g} frames a second, {lag_s:.0f} s behind."
    elif is_thinned and fps < camera_fps:
        warning = f"The worker is busy, and scores {fps:g} of {camera_fps:g} frames a second."
    state = State.BLIND if blind else State.SLOW if reason else State.ONLINE
    return CameraCondition(
        state=state, reason=reason, warning=warning, fps=fps, lag_s=round(lag_s, 1), blind=blind
    )


def judge_unconnected(stream: StreamStatus) -> CameraCondition:
    return CameraCondition(
        state=State.OFFLINE if stream.failed else State.CONNECTING,
        reason=stream.reason or CONNECTING.reason,
        certificate=stream.new_certificate,
        awaits_key_frame=not stream.connected and stream.camera_fps > 0,
    )
