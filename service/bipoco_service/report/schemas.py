"""The JSON of the report."""

import statistics
from datetime import date, datetime
from typing import Self

from pydantic import BaseModel, Field

from bipoco.results.kinds import Kind


class Durations(BaseModel):
    count: int
    total_s: float
    median_s: float | None
    max_s: float | None

    @classmethod
    def of(cls, seconds: list[float]) -> Self:
        median_s, max_s = (round(each(seconds), 1) if seconds else None for each in (statistics.median, max))
        return cls(count=len(seconds), total_s=round(sum(seconds), 1), median_s=median_s, max_s=max_s)


class VerdictCounts(BaseModel):
    real: int = 0
    false: int = 0
    none: int = 0


class Figures(BaseModel):
    events: int
    kinds: dict[Kind, VerdictCounts] = Field(description="Only the kinds that occurred.")
    time_on_floor: Durations = Field(description="Of falls that are not marked false; an open one until now.")
    time_to_acknowledge: Durations = Field(description="From the alert.")
    unacknowledged: int = Field(description="Falls that still wait for an answer.")
    unwatched_s: float = Field(description="Summed over the cameras that have an address.")


class CameraFigures(Figures):
    camera: str | None


class DayFigures(Figures):
    day: date


class PeriodReport(BaseModel):
    since: datetime | None
    until: datetime | None
    timezone: str
    total: Figures
    cameras: list[CameraFigures]
    days: list[DayFigures] = Field(description="Only those with an event or time unwatched.")
