"""A camera's own rules on what counts."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

import numpy as np
from pydantic import AfterValidator, Field, ValidationError

from bipoco.arrays import Bools, Floats
from bipoco.errors import InputError
from bipoco.results.carryover import Visitor
from bipoco.results.kinds import KINDS, SCORED_KINDS, Kind
from bipoco.results.reasons import Reason
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.video.shape import parse_aspect
from bipoco.zones.hours import in_hours
from bipoco.zones.polygons import Polygon, inside
from bipoco.zones.settings import Sensitivity, ZoneRole, Zoning
from bipoco.zones.stays import StayTracker

ZONE_SCORE = 0.9
"""Of whatever a zone raises. A rule is broken or it isn't."""

RAISED_FROM = {Sensitivity.LOW: 0.7, Sensitivity.HIGH: 0.3}
"""The score that becomes 0.5, and so an event, at each sensitivity."""

_IN_BED_SCORE = 0.05
_REASONS = {ZoneRole.LOITER: Reason.STAYED, ZoneRole.KEEP_OUT: Reason.ENTERED, ZoneRole.BED: Reason.LEFT_BED}
_ONLY_FOR_THE_SERVICE = ("url", "profile", "privacy", "notify")
_MOST_FAULTS_NAMED = 3


@dataclass(frozen=True)
class Rules:
    """Nobody is scored while the middle of their box is in an `ignore` polygon.

    `kinds` become those that can be raised: the chosen ones of the scorer's, and those of the zones.
    `recorded_at` is when the footage's time is 0, in seconds since 1970. Without it, it is always in hours.
    """

    ignore: Sequence[Sequence[Sequence[float]]] = ()
    kinds: Collection[Kind] = SCORED_KINDS
    zoning: Zoning = field(default_factory=Zoning)
    recorded_at: float | None = None

    def __post_init__(self) -> None:
        zoned = {zone.role.kind for zone in self.zoning.zones}
        raised = (kind for kind in KINDS if kind in (self.kinds if kind in SCORED_KINDS else zoned))
        object.__setattr__(self, "kinds", tuple(raised))

    @property
    def has_places(self) -> bool:
        return bool(self.ignore or self.zoning.zones)

    @property
    def warnings(self) -> list[str]:
        if self.zoning.has_hours and self.recorded_at is None:
            return [
                "The recording's time isn't known, so it was scored as if always within the camera's hours."
            ]
        return []

    def apply(self, tracks: ScoredTracks, size: tuple[int, int]) -> ScoredTracks:
        """To all the rows of a recording at once."""
        return RuleRun(self, size).apply(tracks)


NO_RULES = Rules()


class RuleRun:
    """Applies rules to one stream, whose rows it gets in order. `carried` were there before the last seam."""

    def __init__(self, rules: Rules, size: tuple[int, int], carried: Iterable[Visitor] = ()) -> None:
        self._rules, self._size = rules, size
        self._stays = StayTracker(rules.zoning, size, carried)
        self._timezone = ZoneInfo(rules.zoning.timezone) if rules.zoning.timezone else None
        self._end_s = 0.0

    @property
    def visitors(self) -> list[Visitor]:
        """What the stays need to cross a seam here."""
        return self._stays.visitors.carried_past(self._end_s)

    def apply(self, tracks: ScoredTracks, frame_times_s: Floats | None = None) -> ScoredTracks:
        """`frame_times_s` are those of all the frames, with anyone in them or not."""
        rules, zoning = self._rules, self._rules.zoning
        self._end_s = float(
            (tracks.time_s if frame_times_s is None else frame_times_s).max(initial=self._end_s)
        )
        tracks = tracks[np.arange(len(tracks))]  # A copy, to change in place.
        by_kind, middle = tracks.by_kind, (tracks.box[:, :2] + tracks.box[:, 2:]) / 2 / self._size
        for polygon in rules.ignore:
            ignored = inside(middle, np.array(polygon, float))
            by_kind[ignored] = tracks.prediction_error[ignored] = np.nan
        for kind, level in zoning.sensitivity.items():
            if level in RAISED_FROM:
                own = by_kind[:, kind.column]
                scaled = np.interp(own, (0, RAISED_FROM[level], 1), (0, 0.5, 1))
                # The ranking under the threshold has no rate of false alarms, so it never rises.
                only_ranked = tracks.reason[:, kind.column] == Reason.STANDS_OUT
                own[:] = np.where(only_ranked, np.minimum(own, scaled), scaled)
        if zoning.zones:
            self._apply_zones(tracks)
        by_kind[:, [kind not in rules.kinds for kind in KINDS]] = np.nan
        for kind, hours in zoning.hours.items():
            by_kind[~self._in_hours(hours, tracks.time_s), kind.column] = np.nan
        return replace(tracks, score=np.fmax.reduce(by_kind, axis=1))

    def _apply_zones(self, tracks: ScoredTracks) -> None:
        rows = np.flatnonzero(~np.isnan(tracks.by_kind).all(axis=1) & ~np.isnan(tracks.box).any(axis=1))
        zones, found = self._rules.zoning.zones, self._stays.follow(tracks[rows])
        in_bed = rows[found.no_fall], Kind.FALL.column
        tracks.by_kind[in_bed] = np.minimum(tracks.by_kind[in_bed], _IN_BED_SCORE)
        tracks.by_kind[rows[:, None], [zone.role.kind.column for zone in zones]] = 0
        # Backwards, so that of two that overlap the first one names the event.
        for zone, raised in zip(zones[::-1], found.raised.T[::-1], strict=True):
            at = rows[raised & self._in_hours(zone.hours, tracks.time_s[rows])], zone.role.kind.column
            tracks.by_kind[at], tracks.reason[at], tracks.zone[at] = (
                ZONE_SCORE,
                _REASONS[zone.role],
                zone.name,
            )

    def _in_hours(self, hours: Sequence[str] | None, time_s: Floats) -> Bools:
        if not hours or self._rules.recorded_at is None:
            return np.ones(len(time_s), bool)
        return in_hours(hours, self._rules.recorded_at + time_s, self._timezone)


def _valid_aspect(aspect: str) -> str:
    parse_aspect(aspect)
    return aspect


class RuleSettings(Zoning):
    """Those of a camera's settings that need no service."""

    ignore: list[Polygon] = Field(default=[], max_length=50, description="In shares of the upright picture.")
    kinds: list[Kind] | None = Field(default=None, max_length=50, description="By default, all.")
    aspect: Annotated[str, AfterValidator(_valid_aspect)] | None = None
    rotate: Literal[0, 90, 180, 270] | None = Field(default=None, description="Degrees, clockwise.")

    @property
    def rules(self) -> Rules:
        return Rules(self.ignore, KINDS if self.kinds is None else self.kinds, self.zoning)

    def rules_at(self, recorded_at: datetime | str | None) -> Rules:
        """A time without an offset is on the camera's own clock."""
        if recorded_at is None:
            return self.rules
        try:
            start = datetime.fromisoformat(recorded_at) if isinstance(recorded_at, str) else recorded_at
        except ValueError as error:
            raise InputError(f"{recorded_at!r} is no time. Write it as 2026-03-14T03:12:00.") from error
        if start.tzinfo is None and self.timezone:
            start = start.replace(tzinfo=ZoneInfo(self.timezone))
        return replace(self.rules, recorded_at=start.timestamp())

    @classmethod
    def load(cls, source: "CameraSource") -> Self:
        """From a camera's JSON, as it is sent to the service or as the service answers; or from its file."""
        name = "The camera's settings" if isinstance(source, Mapping) else str(source)
        try:
            fields = source if isinstance(source, Mapping) else json.loads(Path(source).read_bytes())
            if isinstance(fields, Mapping):
                unused = (
                    fields.keys() - cls.model_fields.keys() if "links" in fields else _ONLY_FOR_THE_SERVICE
                )
                fields = {key: value for key, value in fields.items() if key not in unused}
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = [
                f"{'.'.join(map(str, each['loc']))}: {each['msg'].removeprefix('Value error, ')}".lstrip(": ")
                for each in error.errors()[:_MOST_FAULTS_NAMED]
            ]
            raise InputError(f"{name}: {'; '.join(faults)}") from error
        except (OSError, ValueError) as error:
            raise InputError(f"{name} can't be read as JSON: {error}") from error


CameraSource = Mapping[str, Any] | str | Path
