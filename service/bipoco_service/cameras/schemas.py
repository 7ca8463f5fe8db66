"""The JSON of cameras."""

import hashlib
from datetime import datetime
from typing import Any, Self
from urllib.parse import quote, urlencode

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from bipoco.results.kinds import Kind
from bipoco.video.address import masked
from bipoco.zones.polygons import inside
from bipoco_service.base_path import link
from bipoco_store.cameras.camera import Camera, CameraSettings
from bipoco_store.cameras.status import CameraCondition, CameraStatus
from bipoco_store.events.event import Area

_SPOTS = np.mgrid[0.05:0.95:16j, 0.05:0.95:16j].T
"""Where the middle of a person can be."""


class CameraRequest(CameraSettings):
    @model_validator(mode="before")
    @classmethod
    def _without_what_answers_add(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        return {
            name: value for name, value in body.items() if name not in ("name", "status", "revision", "links")
        }


class StatusView(CameraCondition):
    is_online: bool = Field(alias="online")
    since: datetime | None = Field(description="When it went online, or stopped being so.")


class CameraView(CameraSettings):
    """Whatever may be secret in `url` is shown as `***`."""

    name: str
    status: StatusView
    revision: str = Field(description="The ETag. Send it as `If-Match`, so as not to undo another's save.")
    links: dict[str, str]

    @classmethod
    def of(cls, camera: Camera, status: CameraStatus) -> Self:
        address, url = link(f"/v1/cameras/{quote(camera.name, safe='')}"), camera.settings.url
        links = {"self": address, "events": link(f"/v1/events?{urlencode({'camera': camera.name})}")}
        warning = " ".join(filter(None, (_settings_warning(camera.settings), status.warning)))
        derived = {
            "url": url and masked(url),
            "name": camera.name,
            "revision": revision_of(camera.settings),
            "status": vars(status) | {"online": status.online, "warning": warning or None},
            "links": links | {name: f"{address}/{name}" for name in ("still", "scores", "lessons")},
        }
        return cls.model_validate(vars(camera.settings) | derived)


def _settings_warning(settings: CameraSettings) -> str | None:
    if not settings.rules.kinds:
        return "No kind is chosen, so this camera raises nothing."
    ignored = [inside(_SPOTS, np.array(polygon)) for polygon in settings.ignore]
    if ignored and np.any(ignored, axis=0).all():
        return "The whole picture is ignored, so this camera raises nothing."
    return None


def revision_of(settings: CameraSettings) -> str:
    """Of the settings as they are shown, or a reader could test guesses at the password against it."""
    shown = settings.model_copy(update={"url": settings.url and masked(settings.url)})
    return hashlib.sha256(shown.model_dump_json().encode()).hexdigest()[:20]


class NewCertificate(BaseModel):
    model_config = ConfigDict(extra="forbid")

    certificate: str = Field(max_length=100, description="The fingerprint in the camera's `status`.")


class CameraList(BaseModel):
    cameras: list[CameraView]


class CameraScore(BaseModel):
    time: datetime
    score: float | None = Field(description="From 0 to 1; null where nobody could be scored.")
    kind: Kind | None
    prediction_error: float | None
    people: int
    track_id: int | None


class CameraScorePage(BaseModel):
    frames: list[CameraScore]
    next: datetime | None = Field(description="The `since` of the following page.")


class LessonView(BaseModel):
    id: str = Field(description="That of the event which was marked false.")
    kind: Kind
    area: Area = Field(description="x0, y0, x1, y1 in shares of the picture.")
    peak_score: float = Field(description="Stronger events are not muted.")
    created_at: datetime
    muted_count: int


class LessonList(BaseModel):
    lessons: list[LessonView]
