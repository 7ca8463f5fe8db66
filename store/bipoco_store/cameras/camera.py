"""A camera's settings, and where its files are kept."""

import hashlib
import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from bipoco.errors import InputError
from bipoco.results.kinds import KINDS, Kind
from bipoco.rules import Rules
from bipoco.video.shape import parse_aspect
from bipoco_store.record import Record, new_id


def _plain_name(name: str) -> str:
    if name.strip() in ("", ".", ".."):
        raise InputError("A camera's name can't be blank, `.` or `..`.")
    # macOS spells a folder's "ü" as two characters, and a keyboard as one.
    return unicodedata.normalize("NFC", name)


def _valid_aspect(aspect: str) -> str:
    parse_aspect(aspect)
    return aspect


CameraName = Annotated[
    str,
    StringConstraints(min_length=1, max_length=100, pattern=r"^[^/\x00-\x1f\x7f-\x9f]+$"),
    AfterValidator(_plain_name),
]

Share = Annotated[float, Field(ge=0, le=1)]
Polygon = Annotated[list[tuple[Share, Share]], Field(min_length=3, max_length=100)]


class CameraSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    url: str | None = Field(default=None, max_length=2000, repr=False, description="`rtsp://` or `rtsps://`.")
    ignore: list[Polygon] = Field(default=[], max_length=50, description="In shares of the upright picture.")
    kinds: list[Kind] | None = Field(default=None, max_length=50, description="By default, all.")
    profile: str | None = Field(default=None, min_length=1, max_length=255, description="Its id or name.")
    aspect: Annotated[str, AfterValidator(_valid_aspect)] | None = None
    rotate: Literal[0, 90, 180, 270] | None = Field(default=None, description="Degrees, clockwise.")
    privacy: Literal["skeleton"] | None = None

    @property
    def rules(self) -> Rules:
        return Rules(ignore=self.ignore, kinds=KINDS if self.kinds is None else self.kinds)

    @property
    def private(self) -> bool:
        return self.privacy is not None


class Camera(Record):
    owner: str
    name: str
    settings: CameraSettings = CameraSettings()

    revision: str = Field(default_factory=new_id)
    """Changes with the settings, so that the camera's watcher starts afresh."""

    @property
    def id(self) -> str:
        return camera_id(self.owner, self.name)


def camera_id(owner: str, name: str) -> str:
    """Safe in keys and paths, and the same for a camera that is deleted and added again."""
    return hashlib.sha256(f"{owner}/{name}".encode()).hexdigest()[:32]


def pictures_folder(camera: str) -> str:
    """All that shows what the camera with this id saw, so that one removal makes it private."""
    return f"cameras/{camera}/pictures"


def skeletons_folder(camera: str) -> str:
    return f"cameras/{camera}/skeletons"


def scores_folder(camera: str) -> str:
    return f"cameras/{camera}/scores"
