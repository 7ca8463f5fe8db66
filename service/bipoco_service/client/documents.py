"""What the service answers, as types."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from bipoco.results.kinds import Kind

Verdict = Literal["real", "false"]


class _Document(BaseModel):
    """Fields that aren't declared are attributes too."""

    model_config = ConfigDict(extra="allow")


class Job(_Document):
    id: str
    name: str
    status: Literal["queued", "running", "succeeded", "failed", "canceled"]
    progress: float
    error: str | None
    result: dict[str, Any] | None


class CameraStatus(_Document):
    state: str
    online: bool
    reason: str | None


class Camera(_Document):
    name: str
    url: str | None
    status: CameraStatus


class StoredEvent(_Document):
    """An event of a camera or an upload. `ended_at` is None while it lasts."""

    id: str
    camera: str | None
    kind: Kind
    peak_score: float
    started_at: datetime
    ended_at: datetime | None
    verdict: Verdict | None
    witnessed: bool | None = None
    reason: str | None = None
    zone: str | None = None
    acknowledged: dict[str, Any] | None = None


class Receiver(_Document):
    name: str
    problem: str | None
    waiting: int
