"""A list of events as CSV, and their verdicts as the labels that `bipoco evaluate` reads."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo
from itertools import islice

from bipoco.exports.tables import csv_line
from bipoco_service.alerts.settings import AlertSettings
from bipoco_service.events.schemas import EventView
from bipoco_store.events.event import StoredEvent, Verdict
from bipoco_store.events.store import EventStore

EVENT_COLUMNS = (
    *("id", "camera", "kind", "started_at", "ended_at", "clock", "peak_score", "verdict", "muted"),
    *("interrupted", "job", "job_name", "start_s", "end_s"),
    *(
        "witnessed",
        "reason",
        "zone",
        "acknowledged_by",
        "acknowledged_at",
        "started_at_local",
        "ended_at_local",
    ),
)
LABEL_COLUMNS = ("file", "camera", "kind", "start_s", "end_s", "labelled_by")

_FORMULA_STARTS = ("=", "+", "-", "@")
_ROWS_PER_PIECE = 500

_Row = Sequence[object]


def events_csv(events: Iterable[StoredEvent], settings: AlertSettings, zone: tzinfo) -> Iterator[str]:
    def row(event: StoredEvent) -> _Row:
        view = EventView.of(event, settings)
        cells = view.model_dump(mode="json")
        cells |= {f"acknowledged_{name}": (cells["acknowledged"] or {}).get(name) for name in ("by", "at")}
        cells |= {name: str(cell) for name, cell in cells.items() if isinstance(cell, bool)}
        cells["muted"] = event.muted and event.muted.reason
        for name, time in (("started_at_local", view.started_at), ("ended_at_local", view.ended_at)):
            cells[name] = time and f"{time.astimezone(zone):%Y-%m-%d %H:%M:%S}"
        return [cells[column] for column in EVENT_COLUMNS]

    return csv_pieces(EVENT_COLUMNS, map(row, events))


def labels_csv(judged: Iterable[StoredEvent], store: EventStore) -> Iterator[str]:
    return csv_pieces(LABEL_COLUMNS, _labels(judged, store))


def _labels(judged: Iterable[StoredEvent], store: EventStore) -> Iterator[_Row]:
    """Rows for whole files: beside a judged event, one that nobody has judged could be either."""
    done: set[str] = set()
    for event in judged:
        part = event.parts[0]
        if footage := event.footage:
            span_s = (
                part.event.start_s - footage.start_s,
                min(part.event.end_s, footage.end_s) - footage.start_s,
            )
            yield from _file_rows(f"{event.id}.mp4", event.camera, [(event, *span_s)])
        for recording in (part.recording for part in event.parts):
            if recording and recording.job not in done:
                done.add(recording.job)
                spans = [
                    (each, part.event.start_s, part.event.end_s)
                    for each in store.of_job(recording.job)
                    for part in each.parts
                    if part.recording == recording
                ]
                yield from _file_rows(recording.name, event.camera, spans)


def _file_rows(
    name: str, camera: str | None, spans: list[tuple[StoredEvent, float, float]]
) -> Iterator[_Row]:
    name = f"./{name}" if name.lstrip().startswith(_FORMULA_STARTS) else name
    labels = {
        (round(start_s, 2), round(end_s, 2), event.kind if event.verdict else "ignore")
        for event, start_s, end_s in spans
        if event.verdict is not Verdict.FALSE
    }
    for start_s, end_s, kind in sorted(labels):
        yield name, camera, kind, start_s, end_s, "verdict"
    if not labels:
        yield name, camera, None, None, None, "verdict"


def csv_pieces(header: _Row, rows: Iterator[_Row]) -> Iterator[str]:
    piece = [header]
    while piece:
        yield "".join(map(csv_line, piece))
        piece = list(islice(rows, _ROWS_PER_PIECE))
