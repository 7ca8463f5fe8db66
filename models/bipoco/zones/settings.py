"""What a camera's settings say of places, times and sensitivity."""

import unicodedata
from enum import StrEnum
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from bipoco.results.kinds import KINDS, Kind
from bipoco.zones.hours import minutes_of_week
from bipoco.zones.polygons import SimplePolygon

MOST_ZONES = 20
MOST_SPANS = 30
DEFAULT_LOITER_S = 60.0


class ZoneRole(StrEnum):
    LOITER = "loiter"
    KEEP_OUT = "keep_out"
    BED = "bed"

    @property
    def kind(self) -> Kind:
        return next(kind for kind in KINDS if kind.info.zone_role == self)


class Sensitivity(StrEnum):
    LOW = "low"
    NORMAL = "normal"
    HIGH = "high"


def _readable(span: str) -> str:
    minutes_of_week(span)
    return span


def _visible(name: str) -> str:
    groups = [unicodedata.category(character) for character in name]
    if "Cc" in groups or all(group[0] in "CMZ" for group in groups):
        raise ValueError("A zone's name can't be blank, or hold a control character")
    return unicodedata.normalize("NFC", name.strip())


def _known_timezone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise ValueError(f"There is no time zone {name!r}. Give a name such as Europe/Berlin") from error
    return name


Hours = Annotated[
    list[Annotated[str, Field(max_length=100), AfterValidator(_readable)]], Field(max_length=MOST_SPANS)
]


class Zone(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    name: Annotated[str, Field(max_length=60), AfterValidator(_visible)]
    role: ZoneRole
    area: SimplePolygon = Field(description="In shares of the upright picture.")
    hours: Hours | None = Field(default=None, description="When it raises events. By default, always.")
    after_s: float | None = Field(
        default=None, ge=1, le=86_400, description=f"For `loiter`. By default, {DEFAULT_LOITER_S:g}."
    )

    @field_validator("after_s")
    @classmethod
    def _only_for_loitering(cls, after_s: float | None, info: ValidationInfo) -> float | None:
        if after_s is not None and info.data.get("role", ZoneRole.LOITER) is not ZoneRole.LOITER:
            raise ValueError("Only a zone with the role `loiter` has a time limit")
        return after_s


class Zoning(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    zones: list[Zone] = Field(default=[], max_length=MOST_ZONES)
    hours: dict[Kind, Hours] = Field(default={}, description="When each kind is raised. By default, always.")
    timezone: Annotated[str, Field(max_length=100), AfterValidator(_known_timezone)] | None = Field(
        default=None, description="Of the hours, such as `Europe/Berlin`. By default, the scoring machine's."
    )
    sensitivity: dict[Kind, Sensitivity] = Field(default={}, description="By default, `normal`.")

    @field_validator("zones")
    @classmethod
    def _named_apart(cls, zones: list[Zone]) -> list[Zone]:
        names = [zone.name.casefold() for zone in zones]
        for zone, name in zip(zones, names, strict=True):
            if names.count(name) > 1:
                raise ValueError(f"Two zones have the name {zone.name!r}")
        return zones

    @field_validator("hours")
    @classmethod
    def _not_for_falls(cls, hours: dict[Kind, list[str]]) -> dict[Kind, list[str]]:
        if Kind.FALL in hours:
            raise ValueError("A fall is raised at any time, so `fall` can't have hours")
        return hours

    @property
    def zoning(self) -> "Zoning":
        """These fields alone, of a subclass that has more."""
        return Zoning.model_construct(**{name: getattr(self, name) for name in Zoning.model_fields})

    @property
    def has_hours(self) -> bool:
        return any(self.hours.values()) or any(zone.hours for zone in self.zones)
