"""Add up events and outages. An event counts on the day of its start, and an outage on each of its days."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from bipoco.results.kinds import KINDS, Kind
from bipoco_service.context import Gateway
from bipoco_service.report.schemas import Durations, PeriodReport
from bipoco_store.connection import redis_time
from bipoco_store.events.event import Verdict
from bipoco_store.events.listing import Filter
from bipoco_store.report.outages import Outage, ended_outages
from bipoco_store.report.rows import rows_between


@dataclass
class _Tally:
    counts: Counter[tuple[str, str | None]] = field(default_factory=Counter)
    floor_s: list[float] = field(default_factory=list)
    acknowledge_s: list[float] = field(default_factory=list)
    unacknowledged: int = 0
    unwatched_s: float = 0

    def add(self, other: "_Tally") -> None:
        self.counts.update(other.counts)
        self.floor_s += other.floor_s
        self.acknowledge_s += other.acknowledge_s
        self.unacknowledged += other.unacknowledged
        self.unwatched_s += other.unwatched_s

    def figures(self) -> dict[str, Any]:
        kinds: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for (kind, verdict), count in self.counts.items():
            kinds[kind][verdict or "none"] = count
        return {
            "events": self.counts.total(),
            "kinds": {kind: kinds[kind] for kind in KINDS if kind in kinds},
            "time_on_floor": Durations.of(self.floor_s),
            "time_to_acknowledge": Durations.of(self.acknowledge_s),
            "unacknowledged": self.unacknowledged,
            "unwatched_s": round(self.unwatched_s, 1),
        }


class _Calendar:
    """Remembers the last day, since times come mostly in order."""

    def __init__(self, zone: ZoneInfo) -> None:
        self._zone = zone
        self._day, self._start, self.end = date.min, 0.0, 0.0

    def day_of(self, moment: float) -> date:
        """Also sets `end`."""
        if not self._start <= moment < self.end:
            self._day = datetime.fromtimestamp(moment, self._zone).date()
            self._start, self.end = (
                datetime.combine(self._day + timedelta(days), time(), self._zone).timestamp()
                for days in (0, 1)
            )
        return self._day


def make_report(gateway: Gateway, owner: str, wanted: Filter, zone: ZoneInfo) -> PeriodReport:
    now, calendar, max_age_s = redis_time(gateway.redis), _Calendar(zone), gateway.settings.alert_max_age_s
    since, until = wanted.since or 0, math.inf if wanted.until is None else wanted.until
    cameras: defaultdict[str | None, _Tally] = defaultdict(_Tally)
    days: defaultdict[date, _Tally] = defaultdict(_Tally)
    fall, false = Kind.FALL.value, Verdict.FALSE.value
    for _, camera, kind, verdict, start, length_s, waited_s, late_s in rows_between(
        gateway.redis, owner, since, until
    ):
        if wanted.cameras and camera not in wanted.cameras:
            continue
        for tally in (cameras[camera], days[calendar.day_of(start)]):
            tally.counts[kind, verdict] += 1
            if kind == fall and verdict != false:
                tally.floor_s.append(max(0, now - start) if length_s is None else length_s)
            if waited_s is not None:
                tally.acknowledge_s.append(waited_s)
            if late_s is not None and late_s <= max_age_s:
                tally.unacknowledged += 1
    for camera, began, ended in _outages(gateway, owner, since, now):
        began, ended = max(began, since), min(ended, until)
        if wanted.cameras and camera not in wanted.cameras:
            continue
        while began < ended:
            day, seconds = calendar.day_of(began), min(ended, calendar.end) - began
            cameras[camera].unwatched_s += seconds
            days[day].unwatched_s += seconds
            began = calendar.end
    total = _Tally()
    for tally in cameras.values():
        total.add(tally)
    # A camera with nothing to report is part of the account too.
    quiet = {each.name for each in gateway.cameras.of_owner(owner)}
    names = cameras.keys() | (quiet.intersection(wanted.cameras) if wanted.cameras else quiet)
    return PeriodReport.model_validate(
        {
            "since": _as_time(wanted.since),
            "until": _as_time(wanted.until),
            "timezone": zone.key,
            "total": total.figures(),
            "cameras": [
                cameras[name].figures() | {"camera": name}
                for name in sorted(names, key=lambda name: (name is None, (name or "").casefold()))
            ],
            "days": [days[day].figures() | {"day": day} for day in sorted(days)],
        }
    )


def _outages(gateway: Gateway, owner: str, since: float, now: float) -> Iterator[Outage]:
    yield from ended_outages(gateway.redis, owner, since)
    for camera in gateway.cameras.of_owner(owner):
        status = gateway.cameras.status(camera)
        if camera.settings.url and not status.online and status.since:
            yield Outage(camera.name, status.since, now)


def _as_time(moment: float | None) -> datetime | None:
    """Within the years that every time zone can show."""
    return None if moment is None else datetime.fromtimestamp(min(max(moment, 0), 2.5e11), UTC)
