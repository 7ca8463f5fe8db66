"""Score a camera's stream in this process, and print its events as JSON lines."""

import json
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any

from bipoco.live import LiveScorer
from bipoco.pipeline import VideoScorer
from bipoco.results.events import Event
from bipoco.results.lengthening import lengthened
from bipoco.scoring.continuation import EventUpdate
from bipoco.video.blindness import DESCRIPTIONS, Blindness, ViewMonitor
from bipoco.video.stream import LiveSegment, LiveStream, StreamStatus
from bipoco_cli.console import console

_STATUS_EVERY_S = 0.5
_WATCHING = "Watching."
_THINNING = "This machine falls behind, and leaves out frames. The camera's smaller stream may help."


def print_events(scorer: VideoScorer, stream: LiveStream, blind_s: float, **options: Any) -> None:
    """Until Ctrl-C or SIGTERM, which end the events that are open. `options` are `LiveScorer.score`'s."""
    monitor, printer = ViewMonitor(), _EventPrinter()
    warn = cache(lambda text: console.print(f"Warning: {text}", style="yellow", soft_wrap=True))
    live = LiveScorer(scorer, stream, monitor)
    with stream, _closed_by_signals(stream), _telling_status(stream, monitor, blind_s):
        for segment in stream:
            for warning in segment.warnings:
                warn(warning)
            for _, updates in live.score(segment, **options):
                printer.note(updates, segment)
                for warning in live.warnings:
                    warn(warning)
            printer.note(live.finish(), segment)
    printer.interrupt_all()


@dataclass
class _OpenEvent:
    event: Event
    segment: LiveSegment
    started_at: float
    seen_at: float


class _EventPrinter:
    def __init__(self) -> None:
        self._open: dict[str, _OpenEvent] = {}

    def note(self, updates: list[EventUpdate], segment: LiveSegment) -> None:
        for update in updates:
            if event := update.event:
                started_at, seen_at = segment.wall_time(event.start_s), segment.wall_time(event.end_s)
                if update.id not in self._open:
                    self._open[update.id] = _OpenEvent(event, segment, started_at, seen_at)
                    self._print("event.started", update.id, ended_at=None)
                known = self._open[update.id]
                if known.segment is not segment:  # A fall goes on, and still counts from its own connection.
                    event = lengthened(known.event, seen_at - known.seen_at)
                known.event, known.seen_at = event, seen_at
            if update.ended:
                self._end(update.id, update.interrupted)

    def interrupt_all(self) -> None:
        for event_id in list(self._open):
            self._end(event_id, interrupted=True)

    def _end(self, event_id: str, interrupted: bool) -> None:
        ended_at = _clock(self._open[event_id].seen_at)
        self._print("event.ended", event_id, ended_at=ended_at, interrupted=interrupted)
        del self._open[event_id]

    def _print(self, line_type: str, event_id: str, **ending: object) -> None:
        known = self._open[event_id]
        line = {
            "type": line_type,
            "kind": known.event.kind,
            "id": event_id,
            "started_at": _clock(known.started_at),
        }
        print(json.dumps({**line, **ending, **asdict(known.event)}), flush=True)


def _clock(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).astimezone().isoformat(timespec="milliseconds")


@contextmanager
def _closed_by_signals(stream: LiveStream) -> Iterator[None]:
    before = {
        number: signal.signal(number, lambda *_: stream.close()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _telling_status(stream: LiveStream, monitor: ViewMonitor, blind_s: float) -> Iterator[None]:
    done = threading.Event()

    def tell() -> None:
        told: set[str] = set()
        while not done.wait(_STATUS_EVERY_S):
            status, fault = stream.status, monitor.fault if monitor.fault_s >= blind_s else None
            if (sentence := _describe(status, fault)) not in told:
                console.print(f"{datetime.now():%H:%M:%S} {sentence}", soft_wrap=True)
                # Falling behind comes and goes: once for each connection is enough.
                told = {sentence} | (
                    told & {_WATCHING, _THINNING} if status.connected and not fault else set()
                )

    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _describe(status: StreamStatus, fault: Blindness | None) -> str:
    if status.new_certificate:
        return f"{status.reason} To accept it, give that as --certificate."
    return status.reason or (
        f"{DESCRIPTIONS[fault]}." if fault else _THINNING if status.is_thinning else _WATCHING
    )
