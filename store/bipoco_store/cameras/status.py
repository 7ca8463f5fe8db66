"""How a camera is doing, and when that is worth an alert."""

from enum import StrEnum

from pydantic import BaseModel, Field

from bipoco.video.blindness import Blindness
from bipoco_store.record import Record

CONNECT_GRACE_S = 30
"""Time for a takeover, the models to load and the first key frame, before it counts as an outage."""

KEY_FRAME_GRACE_S = 300
"""The same while video arrives. A smart codec's key frames can be minutes apart."""

STATUS_LASTS_S = 10
"""Watchers report every second or two."""


class State(StrEnum):
    ONLINE = "online"
    CONNECTING = "connecting"
    SLOW = "slow"
    BLIND = "blind"
    OFFLINE = "offline"
    UPLOADS = "uploads"


class CameraCondition(BaseModel):
    state: State
    reason: str | None = Field(default=None, description="Why the camera is not online.")
    warning: str | None = None
    fps: float | None = Field(default=None, description="Frames scored a second.")
    lag_s: float | None = Field(default=None, description="From a frame's arrival to its score.")
    width: int | None = None
    height: int | None = None
    blind: Blindness | None = Field(default=None, description="What is wrong with a blind camera's picture.")
    certificate: str | None = Field(
        default=None, description="The fingerprint of one that waits to be accepted."
    )
    awaits_key_frame: bool = Field(default=False, description="Video arrives, but can't be decoded yet.")

    @property
    def online(self) -> bool:
        return self.state is State.ONLINE


CONNECTING = CameraCondition(state=State.CONNECTING, reason="Waiting for the first picture.")
UNWATCHED = CameraCondition(state=State.OFFLINE, reason="No worker is watching this camera.")


class CameraStatus(CameraCondition, Record):
    since: float | None = None
    """When it last went online, or stopped being so."""

    reported_at: float = 0

    announced_online: bool | None = None
    """What the latest alert said."""

    def after(self, condition: CameraCondition, now: float, offline_after_s: float) -> "CameraStatus":
        since = self.since if self.since is not None and condition.online == self.online else now
        connecting_s = KEY_FRAME_GRACE_S if condition.awaits_key_frame else CONNECT_GRACE_S
        grace_s = max(offline_after_s, connecting_s if condition.state is State.CONNECTING else 0)
        settled = condition.online or now - since >= grace_s
        return CameraStatus(
            **condition.model_dump(),
            since=since,
            reported_at=now,
            announced_online=condition.online if settled else self.announced_online,
        )

    def as_of(self, now: float) -> "CameraStatus":
        return self.unwatched() if now - self.reported_at > STATUS_LASTS_S else self

    def unwatched(self) -> "CameraStatus":
        """What a status that is no longer renewed means."""
        since = self.reported_at if self.online else self.since
        return self.model_copy(update={**UNWATCHED.model_dump(), "since": since})
