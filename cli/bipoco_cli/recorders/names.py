"""Read the camera and the time out of the paths that recorders write."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from enum import StrEnum
from itertools import pairwise
from pathlib import PurePath


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@dataclass(frozen=True)
class Stamp:
    """`readings` has two where day and month could be swapped. They lack a zone unless the name has one."""

    text: str
    readings: list[datetime]


_DATES = (
    r"(?<!\d)(?P<year>20\d\d)[-_./Y]?(?P<month>\d\d)[-_./M]?(?P<day>\d\d)D?",
    r"(?<!\d)(?P<year>20\d\d)[-_./](?P<month>\d\d?)[-_./](?P<day>\d\d?)(?!\d)",
    r"(?<!\d)(?P<first>\d\d?)[-_.](?P<other>\d\d?)[-_.](?P<year>20\d\d)",
    r"(?<!\d)(?P<first>\d\d)(?P<other>\d\d)(?P<year>20\d\d)",
)
_CLOCKS = (
    r"(?P<hour>\d\d?)[-_.:h](?P<minute>\d\d)[-_.:m](?P<second>\d\d)s?(?:-(?=\d{6}(?!\d))|\.|(?!\d))"
    r"(?P<fraction>\d{1,6})?",
    r"(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)\.?(?P<fraction>\d{3}|\d{6})?",
)
_CLOCK_WITHOUT_SECONDS = r"(?P<hour>\d\d?)[-.:h](?P<minute>\d\d)m?"
# A bare -0100 or -1410 is more often a file's number or its end than a zone.
_OFFSET = r"\+[01]\d:?(?:00|30|45)|-[01]\d:[03]0|-(?:0[2-9]|10)[03]0"
_AFTER_CLOCK = (
    r"(?!\d)(?:[\s_-]?(?P<half>[ap])m(?![a-z]))?"
    rf"(?P<zone>Z(?![a-z])|[\s._-]?(?:UTC|GMT)(?:[+-][01]?\d(?:[:.]?[0-5]\d)?)?|(?:{_OFFSET})(?![\d.]))?"
)
_BETWEEN = r"(?:[\s,_.T-]{0,3}|\sat\s)"

_IN_NAME = [
    day + _BETWEEN + clock + _AFTER_CLOCK for clock in (*_CLOCKS, _CLOCK_WITHOUT_SECONDS) for day in _DATES
]
_FRIGATE = _DATES[0] + r"/(?P<hour>\d\d)/[^/]+/(?P<minute>\d\d)\.(?P<second>\d\d)$"
_OVER_FOLDERS = [
    # The day's folder, then the clock in the name: Dahua and motionEye.
    *(rf"{day}/(?:.*/)?[^/]*?(?<!\d){clock}{_AFTER_CLOCK}[^/]*$" for day in _DATES for clock in _CLOCKS),
    # The hour's folder, then the minute as the name: Wyze, Yi and Xiaomi.
    _DATES[0] + r"/?(?P<hour>\d\d)H?/(?P<minute>\d\d)(?:M(?P<second>\d\d)S[^/]*)?$",
]
_UNIX_TIME = r"(?<![^\W_])(1[4-9]\d{8})(\d{3})?(?![^\W_])"

_CALENDAR_FOLDERS = [
    *(rf"{day}(?:[-_ T]?\d\dH?|[AP]M)?" for day in _DATES),
    r"20\d\d[-_.]?(?:0[1-9]|1[0-2])",
]
_FORMAT_FOLDERS = ("dav", "mp4", "record")


def camera_of(path: PurePath, watched: PurePath) -> str:
    """The folders below `watched` that aren't a day or an hour, or else the nearest one above."""
    names, in_calendar = {}, False
    for depth, (folder, following) in enumerate(pairwise(path.parts)):
        is_year = re.fullmatch(r"20\d\d/(0?[1-9]|1[0-2])", f"{folder}/{following}")  # And not room 2012.
        if is_year or any(re.fullmatch(pattern, folder) for pattern in _CALENDAR_FOLDERS):
            in_calendar = True
        elif folder not in _FORMAT_FOLDERS and not (in_calendar and _is_hour_or_event(folder, following)):
            names[depth] = folder.strip("/")
            in_calendar = in_calendar and (folder.isdecimal() or depth >= len(watched.parts))
    below = [name for depth, name in names.items() if depth >= len(watched.parts)]
    return "-".join(below or [*names.values()][-1:]) or "recorder"


def _is_hour_or_event(folder: str, following: str) -> bool:
    """ZoneMinder gives each event a folder, as in `1234/1234-video.mp4`."""
    return folder.isdecimal() and (len(folder) <= 2 or following.startswith(f"{folder}-video."))


def read_stamp(path: PurePath, order: DateOrder | None = None) -> Stamp | None:
    """The first time in the name, which is the start where the end follows it."""
    if stamp := _search(_IN_NAME, path.stem, order):
        return stamp
    if unix := re.search(_UNIX_TIME, path.stem):
        return Stamp(unix[0], [datetime.fromtimestamp(float(f"{unix[1]}.{unix[2] or 0}"), UTC)])
    for outermost in reversed(range(len(path.parts) - 1)):  # The nearest day's folder counts.
        text = "/".join([*path.parts[outermost:-1], path.stem])
        if stamp := _search([_FRIGATE], text, order, UTC) or _search(_OVER_FOLDERS, text, order):
            return stamp
    return None


def fixed_zone(text: str) -> tzinfo:
    """From Z, UTC, GMT+1, +0100 or -05:00."""
    if not (offset := re.search(r"([+-])(\d\d??)[:.]?(\d\d)?$", text)):
        return UTC
    size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return timezone(size if offset[1] == "+" else -size)


def _search(
    patterns: list[str], text: str, order: DateOrder | None, zone: tzinfo | None = None
) -> Stamp | None:
    for pattern in patterns:
        for match in re.finditer(pattern, text, re.IGNORECASE):
            with suppress(ValueError):  # Digits that only look like a time.
                clock = _clock(match.groupdict(), zone)
                if days := _days(match.groupdict(), order):
                    return Stamp(match[0], [datetime.combine(day, clock) for day in days])
    return None


def _days(fields: dict[str, str], order: DateOrder | None) -> list[date]:
    if "month" in fields:
        return [date(int(fields["year"]), int(fields["month"]), int(fields["day"]))]
    year, first, other = (int(fields[name]) for name in ("year", "first", "other"))
    days = set()
    for reading, month, day in ((DateOrder.DAY_FIRST, other, first), (DateOrder.MONTH_FIRST, first, other)):
        if order in (None, reading) or max(first, other) > 12:
            with suppress(ValueError):
                days.add(date(year, month, day))
    return sorted(days)


def _clock(fields: dict[str, str], zone: tzinfo | None) -> time:
    hour = int(fields["hour"])
    if half := fields.get("half"):
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    microsecond = int((fields.get("fraction") or "").ljust(6, "0"))
    zone = fixed_zone(fields["zone"]) if fields.get("zone") else zone
    return time(hour, int(fields["minute"]), int(fields.get("second") or 0), microsecond, zone)
