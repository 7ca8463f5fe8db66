"""Times of the week by the clock on the wall, such as `22:00-06:00` or `Mon-Fri 08:00-17:00`."""

import re
from collections.abc import Sequence
from datetime import datetime, tzinfo
from functools import lru_cache

import numpy as np

from bipoco.arrays import Bools, Floats

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_NUMBERS = {name: number for number, day in enumerate(_DAYS) for name in (day, day[:3])}
_MINUTES_A_DAY = 24 * 60
_SPAN = re.compile(r"(?P<days>[a-z,-]+)? ?(?:(\d?\d):([0-5]\d)-(\d?\d):([0-5]\d))?")


@lru_cache(maxsize=1024)
def minutes_of_week(span: str) -> Bools:
    """Whether the span covers each minute from Monday 00:00 on. A night belongs to its first day."""
    unreadable = ValueError(f"{span!r} can't be read as hours. Write 22:00-06:00, or Mon-Fri 08:00-17:00")
    tidy = re.sub(r"\s*([,-])\s*", r"\1", " ".join(span.lower().replace("\N{EN DASH}", "-").split()))
    if not tidy or not (match := _SPAN.fullmatch(tidy)):
        raise unreadable
    start, end = 0, _MINUTES_A_DAY
    if match[2]:
        start, end = (60 * int(match[group]) + int(match[group + 1]) for group in (2, 4))
    if start >= _MINUTES_A_DAY or end > _MINUTES_A_DAY:
        raise unreadable
    if start == end:
        raise ValueError(f"{span!r} ends when it starts. A whole day is 00:00-24:00")
    covered = np.zeros(7 * _MINUTES_A_DAY, bool)
    minutes = np.arange(start, end if end > start else end + _MINUTES_A_DAY)
    for days in (match["days"] or "mon-sun").split(","):
        names = days.split("-")
        if len(names) > 2 or not all(name in _DAY_NUMBERS for name in names):
            raise unreadable
        first, last = _DAY_NUMBERS[names[0]], _DAY_NUMBERS[names[-1]]
        for day in range(first, first + (last - first) % 7 + 1):
            covered[(day * _MINUTES_A_DAY + minutes) % len(covered)] = True
    return covered


def in_hours(spans: Sequence[str], epoch_s: Floats, timezone: tzinfo | None) -> Bools:
    """Without a `timezone`, by this machine's clock."""
    minutes, of_row = np.unique(epoch_s // 60, return_inverse=True)
    on_wall = [datetime.fromtimestamp(60 * minute, timezone) for minute in minutes.tolist()]
    at = np.array([each.weekday() * _MINUTES_A_DAY + 60 * each.hour + each.minute for each in on_wall], int)
    return np.asarray(np.any([minutes_of_week(span)[at] for span in spans], axis=0)[of_row])
