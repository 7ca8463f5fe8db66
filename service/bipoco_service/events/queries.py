"""Query options that the list of events, its exports and the report share."""

from dataclasses import replace
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from fastapi import Depends, Query
from pydantic import AwareDatetime

from bipoco.errors import InputError
from bipoco.results.kinds import Kind
from bipoco_service.context import TheGateway
from bipoco_store.cameras.camera import CameraName
from bipoco_store.events.event import Verdict
from bipoco_store.events.listing import Filter


async def _period(
    camera: Annotated[list[CameraName], Query(default_factory=list, max_length=50)],
    since: Annotated[AwareDatetime | None, Query(description="Events that started then or later.")] = None,
    until: Annotated[AwareDatetime | None, Query(description="Events that started before then.")] = None,
) -> Filter:
    return Filter(
        cameras=set(camera),
        since=since.timestamp() if since else None,
        until=until.timestamp() if until else None,
    )


CamerasAndPeriod = Annotated[Filter, Depends(_period)]


async def _filter(
    gateway: TheGateway,
    period: CamerasAndPeriod,
    kind: Annotated[list[Kind], Query(default_factory=list)],
    verdict: Annotated[list[Literal["real", "false", "none"]], Query(default_factory=list)],
    muted: bool | None = None,
    only_open: Annotated[bool, Query(alias="open", description="Only events that still last.")] = False,
    unanswered: Annotated[bool, Query(description="Only falls that wait for an answer.")] = False,
) -> Filter:
    return replace(
        period,
        kinds=set(kind),
        verdicts={None if each == "none" else Verdict(each) for each in verdict},
        muted=muted,
        only_open=only_open,
        unanswered_within_s=gateway.settings.alert_max_age_s if unanswered else None,
    )


async def _time_zone(
    timezone: Annotated[str, Query(max_length=100, description="Such as Europe/Berlin.")] = "UTC",
) -> ZoneInfo:
    try:
        return ZoneInfo(timezone)
    except (KeyError, ValueError, OSError):
        raise InputError("`timezone` is not a known time zone. Write one such as Europe/Berlin.") from None


TheFilter = Annotated[Filter, Depends(_filter)]
TheTimeZone = Annotated[ZoneInfo, Depends(_time_zone)]
