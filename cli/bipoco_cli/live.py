"""Score a camera's stream in this process, and print its events as JSON lines."""

import json
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from bipoco.pipeline import VideoScorer
from bipoco.profiles import Profile
from bipoco.results.events import Event
from bipoco.video.stream import LiveStream, StreamStatus, Take
from bipoco_cli.console import console
from bipoco_store.record import new_id

_STATUS_EVERY_S = 0.5
_BEHIND_S = 1.0
_WATCHING = "Watching."
_THINNING = "This machine falls behind, and leaves out frames. The camera's smaller stream may help."


def print_events(scorer: VideoScorer, stream: LiveStream, profile: Profile | None, threshold: float) -> None:
    """Until Ctrl-C or SIGTERM, which end the events that are open."""
    with stream, _closed_by_signals(stream), _telling_status(stream):
        for take in stream:
            for warning in take.warnings:
                console.print(f"Warning: {warning}", style="yellow", soft_wrap=True)
            for line in _lines(scorer, take, profile, threshold):
                print(json.dumps(line), flush=True)


def _lines(
    scorer: VideoScorer, take: Take, profile: Profile | None, threshold: float
) -> Iterator[dict[str, Any]]:
    open_events: dict[int, dict[str, str]] = {}
    for settled in scorer.stream(take, take.size, profile=profile, threshold=threshold):
        for change in settled.changes:
            event = change.event
            if change.number not in open_events:
                identity = open_events[change.number] = {
                    "id": new_id(),
                    "started_at": _clock(take, event.start_s),
                }
                yield _line("event.started", identity, event, ended_at=None)
            if change.ended:
                interrupted = len(settled.frames) == 0  # The last piece only ends what is still open.
                identity, ended_at = open_events.pop(change.number), _clock(take, event.end_s)
                yield _line("event.ended", identity, event, ended_at=ended_at, interrupted=interrupted)


def _line(line_type: str, identity: dict[str, str], event: Event, **ending: object) -> dict[str, Any]:
    return {"type": line_type, "kind": event.kind, **identity, **ending, **asdict(event)}


def _clock(take: Take, time_s: float) -> str:
    return datetime.fromtimestamp(take.wall_time(time_s), UTC).astimezone().isoformat(timespec="milliseconds")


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
def _telling_status(stream: LiveStream) -> Iterator[None]:
    done = threading.Event()

    def tell() -> None:
        told: set[str] = set()
        while not done.wait(_STATUS_EVERY_S):
            if (sentence := _describe(status := stream.status)) not in told:
                console.print(f"{datetime.now():%H:%M:%S} {sentence}", soft_wrap=True)
                # Falling behind comes and goes: once for each connection is enough.
                told = {sentence} | (told & {_WATCHING, _THINNING} if status.connected else set())

    threading.Thread(target=tell, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _describe(status: StreamStatus) -> str:
    is_thinning = status.lag_s > _BEHIND_S and status.fps < status.camera_fps
    return status.reason or (_THINNING if is_thinning else _WATCHING)
