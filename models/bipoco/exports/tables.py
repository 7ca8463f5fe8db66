"""Scores and events as CSV, a line at a time. Every cell is a number, a list of them, a kind or empty."""

from collections.abc import Iterable, Iterator

from bipoco.results.frames import NOBODY
from bipoco.results.kinds import KINDS
from bipoco.results.result import Result


def frames_csv(result: Result) -> Iterator[str]:
    frames = result.frames
    yield _line(("index", "time_s", "score", "people", "track_id", "kind"))
    rows = zip(frames.time_s, frames.score, frames.people, frames.track_id, frames.worst_column, strict=True)
    for index, (time_s, score, people, track_id, column) in enumerate(rows):
        worst = ("", "", "") if track_id == NOBODY else (float(score), track_id, KINDS[column])
        yield _line((index, round(float(time_s), 6), worst[0], people, *worst[1:]))


def events_csv(result: Result) -> Iterator[str]:
    span_names = ("start_frame", "end_frame", "start_s", "end_s")
    yield _line((*span_names, "peak_frame", "peak_score", "track_ids", "kind", "box"))
    for event in result.events:
        span = (event.start_frame, event.end_frame, event.start_s, event.end_s)
        peak = (event.peak_frame, event.peak_score)
        yield _line((*span, *peak, _list(event.track_ids), event.kind, _box(event.box)))


def _box(box: list[int] | None) -> str:
    """A spreadsheet would take a cell that starts with a minus sign for a formula."""
    return _list(max(0, edge) for edge in box or [])


def _list(numbers: Iterable[int]) -> str:
    """A spreadsheet would read "3,4" as one number, "3-4" or "3 4" as a date, and may split at ";"."""
    return "|".join(map(str, numbers))


def _line(cells: Iterable[object]) -> str:
    return ",".join(map(str, cells)) + "\r\n"
