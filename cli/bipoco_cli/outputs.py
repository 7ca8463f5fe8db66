"""Score inputs one after another, write what the options ask for, and report."""

import csv
import io
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from bipoco.errors import InputError
from bipoco.exports import events_csv, frames_csv, timeline_png
from bipoco.progress import ProgressCallback
from bipoco.results.result import Result
from bipoco.video.annotate import frames_around, write_annotated
from bipoco.zones.settings import Zone
from bipoco_cli.console import print_error, progress_bar
from bipoco_cli.destinations import Destination, check_destinations
from bipoco_cli.inputs import ANNOTATED_SUFFIX, printable
from bipoco_cli.report import Report

Annotator = Callable[[Path, int, int, ProgressCallback], None]
"""Writes the annotated video of a first to a last frame to a path."""


class Outputs:
    """The values of the shared options, checked before any work is done.

    `one_file` is whether the command line names a single file. `also_read` are a profile or a model.
    """

    def __init__(
        self,
        inputs: Sequence[Path],
        *,
        one_file: bool = True,
        json_file: str | None = None,
        scores_csv: str | None = None,
        events_csv: str | None = None,
        timeline: str | None = None,
        annotate: str | None = None,
        event: int | None = None,
        threshold: float | None = None,
        also_read: Sequence[Path | None] = (),
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError("--threshold must lie between 0 and 1.")
        if event is not None and annotate is None:
            raise InputError("--event chooses what --annotate writes; give both.")
        if one_file and not inputs[0].exists():
            raise InputError(f"{printable(inputs[0])}: There is no such file.")

        def to(text: str | None, suffix: str) -> Destination | None:
            return None if text is None else Destination(text, suffix, inputs, one_file)

        self._json, self._timeline = to(json_file, ".json"), to(timeline, ".timeline.png")
        self._scores, self._events = to(scores_csv, ".scores.csv"), to(events_csv, ".events.csv")
        self._annotate = to(annotate, ANNOTATED_SUFFIX)
        chosen = [
            each for each in (self._json, self._scores, self._events, self._timeline, self._annotate) if each
        ]
        check_destinations(chosen, inputs, [path for path in also_read if path])
        self.inputs, self.threshold = inputs, threshold
        self._event, self._one_file = event, one_file
        self._report = Report(to_stderr=any(each.is_stdout for each in chosen))

    def score_each(
        self,
        score: Callable[[Path, Path, ProgressCallback], Result],
        *,
        fps: float | None = None,
        aspect: str | None = None,
        rotate: int = 0,
        zones: Sequence[Zone] = (),
        has_picture: Callable[[Path], bool] = lambda _: True,
    ) -> None:
        """Run `score(input, tracks_path, on_progress)` in this process on each input."""
        with TemporaryDirectory(prefix="bipoco-") as folder:
            tracks_path = Path(folder) / "tracks"

            def run(source: Path, on_progress: ProgressCallback) -> tuple[Result, Annotator]:
                result = score(source, tracks_path, on_progress)
                result = result if self.threshold is None else replace(result, threshold=self.threshold)

                def annotate(out: Path, first: int, last: int, on_progress: ProgressCallback) -> None:
                    video = source if has_picture(source) else None
                    write_annotated(
                        video,
                        result,
                        tracks_path,
                        out,
                        start_frame=first,
                        end_frame=last,
                        fps=fps,
                        aspect=aspect,
                        rotate=rotate,
                        zones=zones,
                        on_progress=on_progress,
                    )

                return result, annotate

            self.run_each(run)

    def run_each(self, run: Callable[[Path, ProgressCallback], tuple[Result, Annotator]]) -> None:
        """Carry on past a bad input, and exit with 1 at the end if there was one."""
        failures = 0
        try:
            for number, source in enumerate(self.inputs, 1):
                label = printable(Path(source.name)) + (
                    "" if self._one_file else f" ({number}/{len(self.inputs)})"
                )
                result = None
                try:
                    with progress_bar(label) as on_progress:
                        result, annotator = run(source, on_progress)
                    self._report.add(source, result)
                    self._write(source, result)
                    self._write_annotated(source, result, annotator)
                except (InputError, PermissionError) as error:
                    failures += 1
                    print_error(f"{printable(source)}: {error}")
                    if result is None and self._json and self._json.is_shared:
                        self._write_json(source, {"error": str(error)})
        finally:
            if self._json and self._json.is_shared and self._json.is_started(self.inputs[0]):
                self._json.write(self.inputs[0], ["\n]\n"])
            self._report.show(0 if self._one_file else len(self.inputs))
        if failures:
            raise typer.Exit(1)

    def _write(self, source: Path, result: Result) -> None:
        if self._json:
            self._write_json(source, result.to_dict())
        for destination, table in ((self._scores, frames_csv), (self._events, events_csv)):
            if destination and destination.is_shared:
                destination.write(
                    source, _with_file(table(result), source, not destination.is_started(source))
                )
            elif destination:
                destination.write(source, table(result))
        if self._timeline:
            self._timeline.prepare(source).write_bytes(timeline_png(result))

    def _write_json(self, source: Path, document: dict[str, object]) -> None:
        assert self._json
        if self._json.is_shared:
            opening = ",\n" if self._json.is_started(source) else "[\n"
            self._json.write(source, [opening, json.dumps({"file": str(source), **document})])
        else:
            self._json.write(source, [json.dumps(document), "\n"])

    def _write_annotated(self, source: Path, result: Result, annotator: Annotator) -> None:
        if not self._annotate:
            return
        first, last = 0, len(result.frames) - 1
        if self._event:
            events = result.events
            if self._event > len(events):
                if self._one_file:
                    raise InputError(f"There is no event {self._event} to annotate: {len(events)} found.")
                return
            first, last = frames_around(result, events[self._event - 1])
        with progress_bar("Annotating") as on_progress:
            annotator(self._annotate.prepare(source), first, last, on_progress)


def _with_file(lines: Iterator[str], source: Path, with_header: bool) -> Iterator[str]:
    header = next(lines)
    if with_header:
        yield f"file,{header}"
    name = printable(source)
    # A spreadsheet would run a name like "=cmd()" as a formula; as "./=cmd()" it is text, and still the path.
    cell = io.StringIO()
    csv.writer(cell, lineterminator=",", quoting=csv.QUOTE_ALL).writerow(
        [f"./{name}" if name[0] in "=+-@ " else name]
    )
    for line in lines:
        yield cell.getvalue() + line
