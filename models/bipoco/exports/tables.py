"""Scores and events as CSV, a line at a time."""

import csv
import io
from collections.abc import Iterable, Iterator

from bipoco.results.result import Result

_FRAME_COLUMNS = ("index", "time_s", "score", "people", "track_id", "kind", "prediction_error")
_EVENT_COLUMNS = (
    *("start_frame", "end_frame", "start_s", "end_s", "peak_frame", "peak_score"),
    *("track_ids", "kind", "box", "witnessed", "reason", "zone"),
)
_FRAMES_AT_ONCE = 2000


def frames_csv(result: Result) -> Iterator[str]:
    yield csv_line(_FRAME_COLUMNS)
    for start in range(0, len(result.frames), _FRAMES_AT_ONCE):
        for frame in result.frames[start : start + _FRAMES_AT_ONCE].to_dicts(start):
            yield csv_line(frame[name] for name in _FRAME_COLUMNS)


def events_csv(result: Result) -> Iterator[str]:
    yield csv_line(_EVENT_COLUMNS)
    for event in result.events:
        cells = vars(event) | {"box": [max(0, edge) for edge in event.box or []]}
        yield csv_line(cells[name] for name in _EVENT_COLUMNS)


def csv_line(cells: Iterable[object]) -> str:
    """None is an empty cell. A spreadsheet takes no cell for a formula or, if it is a list, for a date."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, cells))
    return line.getvalue()


def _cell(value: object) -> object:
    match value:
        case bool():
            return str(value).lower()
        case list():
            # A spreadsheet would read "3,4" as one number, "3-4" or "3 4" as a date, and may split at ";".
            return "|".join(map(str, value))
        case str() if value.lstrip().startswith(("=", "+", "-", "@")):
            return f"'{value}"
    return value
