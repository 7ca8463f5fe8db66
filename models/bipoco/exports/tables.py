"""Scores and events as CSV, a line at a time. Every cell is a number, a list of numbers or empty."""

from collections.abc import Iterable, Iterator

from bipoco.results.frames import NOBODY
from bipoco.results.result import Result


def frames_csv(result: Result) -> Iterator[str]:
    frames = result.frames
    yield _line(("index", "time_s", "score", "people", "track_id"))
    columns = zip(frames.time_s, frames.score, frames.people, frames.track_id, strict=True)
    for index, (time_s, score, people, track_id) in enumerate(columns):
        score_cell, track_cell = ("", "") if track_id == NOBODY else (float(score), track_id)
        yield _line((index, round(float(time_s), 6), score_cell, people, track_cell))


def events_csv(result: Result) -> Iterator[str]:
    yield _line(("start_frame", "end_frame", "start_s", "end_s", "peak_frame", "peak_score", "track_ids"))
    for event in result.events:
        # A spreadsheet would read "3,4" as one number, "3-4" or "3 4" as a date, and may split at ";".
        track_ids = "|".join(map(str, event.track_ids))
        span = (event.start_frame, event.end_frame, event.start_s, event.end_s)
        yield _line((*span, event.peak_frame, event.peak_score, track_ids))


def _line(cells: Iterable[object]) -> str:
    return ",".join(map(str, cells)) + "\r\n"
