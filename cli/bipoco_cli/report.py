"""What a scoring command ends with: a small timeline for each input, and a table of events."""

import math
from pathlib import Path

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from bipoco.drawing import clock_text
from bipoco.results.chart import TimeColumns
from bipoco.results.result import Result
from bipoco_cli.console import console
from bipoco_cli.inputs import printable

_BARS, _ASCII_BARS = "▁▂▃▄▅▆▇█", "_.:-=+*#"
_TIMELINE_COLUMNS = 60
_TRACKS_SHOWN = 6


class Report:
    def __init__(self, to_stderr: bool) -> None:
        self._console = console if to_stderr else Console(markup=False, emoji=False, highlight=False)
        self._blocks: list[list[RenderableType]] = []
        self._event_count = 0

    def add(self, source: Path, result: Result) -> None:
        for warning in result.warnings:
            console.print(f"Warning: {printable(source)}: {warning}", style="yellow", soft_wrap=True)
        events = len(result.events)
        facts = f"{result.video.frames} frames, {_count(events, 'event')}"
        if result.recording_score is not None:
            facts += f", recording score {result.recording_score:.2f}"
        heading = Text.assemble((printable(source), "bold"), f"  {facts}")
        reasons = [
            Text(f"{number:>5}: {event.reason}", "dim")
            for number, event in enumerate(result.events, 1)
            if event.reason
        ]
        self._blocks.append(
            [heading, self._timeline(result), *([_events_table(result)] if events else []), *reasons]
        )
        self._event_count += events

    def show(self, input_count: int) -> None:
        """With an `input_count`, end with the totals."""
        for block in self._blocks:
            for part in block:
                self._console.print(part, soft_wrap=isinstance(part, Text))
            self._console.print()
        if input_count:
            scored = f"{len(self._blocks)} of {_count(input_count, 'file')}"
            self._console.print(f"Scored {scored}: {_count(self._event_count, 'event')}.")

    def _timeline(self, result: Result) -> Text:
        bars = _ASCII_BARS if self._console.options.ascii_only else _BARS
        columns = TimeColumns.spanning(result, max(10, min(_TIMELINE_COLUMNS, self._console.width - 20)))
        line = Text.assemble((f"{clock_text(columns.start_s)} ", "dim"))
        for peak in columns.peaks(result).tolist():
            bar = " " if math.isnan(peak) else bars[min(int(peak * len(bars)), len(bars) - 1)]
            line.append(bar, "red" if peak > result.threshold else "green")
        return line.append(f" {clock_text(columns.end_s)}", "dim")


def _events_table(result: Result) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in ("Event", "Start", "End", "Frames", "Peak"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("Kind", no_wrap=True)
    table.add_column("Box", no_wrap=True)
    table.add_column("Tracks", overflow="fold")
    for number, event in enumerate(result.events, 1):
        more = len(event.track_ids) - _TRACKS_SHOWN
        table.add_row(
            str(number),
            clock_text(event.start_s, 1),
            clock_text(event.end_s, 1),
            f"{event.start_frame}-{event.end_frame}",
            f"{event.peak_score:.2f}",
            event.kind,
            ",".join(map(str, event.box or [])),
            ", ".join(map(str, event.track_ids[:_TRACKS_SHOWN])) + (f" and {more} more" if more > 0 else ""),
        )
    return table


def _count(number: int, noun: str) -> str:
    return f"{number or 'no'} {noun}{'' if number == 1 else 's'}"
