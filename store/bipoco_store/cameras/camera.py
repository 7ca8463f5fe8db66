"""A camera's settings, and where its files are kept."""

import hashlib
import unicodedata
from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict, Field, StringConstraints

from bipoco.errors import InputError
from bipoco.rules import RuleSettings
from bipoco_store.record import Record, new_id

_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0\u2800"
"""Unicode counts these fillers as letters or symbols, but they print as nothing."""


def normal_name(name: str) -> str:
    """macOS spells a folder's "ü" as two characters, and a keyboard as one."""
    return unicodedata.normalize("NFC", name)


def _plain_name(name: str) -> str:
    if any(each == "/" or unicodedata.category(each) == "Cc" for each in name):
        raise InputError("A camera's name can't hold a / or a control character.")
    visible = (each for each in name if unicodedata.category(each)[0] not in "CMZ")
    if "".join(visible).strip(_BLANK_LETTERS) in ("", ".", ".."):
        raise InputError("A camera's name can't be blank, invisible, `.` or `..`.")
    return normal_name(name)


CameraName = Annotated[str, StringConstraints(min_length=1, max_length=100), AfterValidator(_plain_name)]


class CameraSettings(RuleSettings):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    url: str | None = Field(default=None, max_length=2000, repr=False, description="`rtsp://` or `rtsps://`.")
    profile: str | None = Field(default=None, min_length=1, max_length=255, description="Its id or name.")
    privacy: Literal["skeleton"] | None = None
    notify: list[Annotated[str, Field(max_length=100)]] | None = Field(
        default=None, max_length=50, description="The names of the receivers to alert. By default, all."
    )

    @property
    def private(self) -> bool:
        return self.privacy is not None


class Camera(Record):
    format: int = 2
    """Format 1 lacks settings, which take their defaults."""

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
