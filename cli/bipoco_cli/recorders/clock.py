"""Decide when a recording began, or say why that can't be told."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bipoco.errors import InputError
from bipoco.video.source import VideoSource
from bipoco_cli.recorders.names import DateOrder, Stamp, fixed_zone, read_stamp

MAX_AHEAD_S = 600
"""Recorders' clocks drift by minutes. More than this is another zone, or a clock that was set wrong."""

_CLOSING_S = 120
"""From a recording's end by its name to its file's last write."""

_HOUR_S = 3600
_WIDEST_OFFSET_S = 14 * _HOUR_S
_ZONE_ADVICE = "Name the recorder's zone with --timezone, such as Europe/Berlin, UTC or +01:00."
_METADATA_TAGS = ("com.apple.quicktime.creationdate", "creation_time")
_FIRST_BELIEVABLE_YEAR = 2001
"""A clock that was never set writes 1904, 1970 or 2000."""


def parse_zone(text: str) -> tzinfo:
    if re.fullmatch(r"(?i:UTC|GMT|Z)|(?i:UTC|GMT)?[+-][01]?\d(:?[0-5]\d)?", text):
        return fixed_zone(text)
    # The database knows CET and EST, but one follows summer time and the other doesn't.
    if "/" in text:
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(text)
    raise InputError(f"{text!r} names no time zone for certain. {_ZONE_ADVICE}")


@dataclass(frozen=True)
class RecorderClock:
    """Without a `zone`, this machine's is taken. `remark` hears of each assumption, again for each file."""

    remark: Callable[[str], None]
    zone: tzinfo | None = None
    date_order: DateOrder | None = None
    use_mtime: bool = False

    def start_of(self, path: Path) -> datetime | None:
        """None if the file doesn't say. Raises InputError if it could mean more than one time."""
        with VideoSource(path) as source:
            duration_s, tags = source.claimed_duration_s or 0, dict(source.container.metadata)
        by_mtime = datetime.fromtimestamp(path.stat().st_mtime - duration_s, UTC)
        if self.use_mtime:
            return by_mtime
        if stamp := read_stamp(path, self.date_order) or self._from_metadata(tags):
            return self._settle(stamp, by_mtime)
        self.remark(
            "Some files have no time in their name or metadata. Their events get the time of the upload, "
            "and ring no phone. If the recorder writes straight into this folder, add --use-mtime."
        )
        return None

    def _from_metadata(self, tags: dict[str, str]) -> Stamp | None:
        for text in filter(None, map(tags.get, _METADATA_TAGS)):
            with suppress(ValueError):
                if (moment := datetime.fromisoformat(text)).year >= _FIRST_BELIEVABLE_YEAR:
                    self.remark("Some names hold no time, so it is taken from the files' metadata.")
                    return Stamp(f"{text} in the metadata", [moment])
        return None

    def _settle(self, stamp: Stamp, by_mtime: datetime) -> datetime:
        """The file's modification time is no proof, since copies change it, but it can pick a reading."""
        reading = _only(stamp.readings, lambda each: self._instants(each)[0], by_mtime, _WIDEST_OFFSET_S)
        if reading is None:
            days = " or ".join(f"{each.day} {each:%B}" for each in stamp.readings)
            raise InputError(f"{stamp.text} could be {days}. Add --date-order day-first or month-first.")
        instants = self._instants(reading)
        start = _only(instants, lambda each: each, by_mtime, _HOUR_S / 2)
        if start is None:
            offsets = " or ".join(f"{each:%z}" for each in instants)
            raise InputError(
                f"{stamp.text} falls where the clocks were changed. Send it with --timezone {offsets}."
            )
        if reading.tzinfo is None and self.zone is None:
            self._check_assumed_zone(stamp, start, by_mtime)
        if (ahead := start - datetime.now(UTC)) > timedelta(seconds=MAX_AHEAD_S):
            advice = "If it is wrong, add --use-mtime." if reading.tzinfo else _ZONE_ADVICE
            minutes = ahead.total_seconds() / 60
            raise InputError(f"{stamp.text} is {minutes:.0f} min ahead. Check the recorder's clock. {advice}")
        return start

    def _instants(self, reading: datetime) -> list[datetime]:
        """Two for a time that summer time repeats or skips."""
        if reading.tzinfo:
            return [reading]
        local = [reading.replace(tzinfo=self.zone, fold=fold) for fold in (0, 1)]
        instants = {each.timestamp(): each if self.zone else each.astimezone() for each in local}
        return list(instants.values())

    def _check_assumed_zone(self, stamp: Stamp, start: datetime, by_mtime: datetime) -> None:
        apart_s = by_mtime.timestamp() - start.timestamp()
        hours = round(2 * apart_s / _HOUR_S) / 2
        if 0 < abs(hours) * _HOUR_S <= _WIDEST_OFFSET_S and abs(apart_s - hours * _HOUR_S) < _CLOSING_S:
            raise InputError(
                f"{stamp.text} is {abs(hours):g} h from when the file was written, so the recorder seems "
                f"to be in another time zone than this machine. {_ZONE_ADVICE}"
            )
        self.remark(f"The names have no time zone, so this machine's ({start:%Z}) is used. {_ZONE_ADVICE}")


def _only(
    options: list[datetime], instant: Callable[[datetime], datetime], near: datetime, within_s: float
) -> datetime | None:
    if len(options) > 1:
        options = [each for each in options if abs(instant(each).timestamp() - near.timestamp()) < within_s]
    return options[0] if len(options) == 1 else None
