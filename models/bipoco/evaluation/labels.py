"""Read a `labels.csv`: what happens when, in the clips beside it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from bipoco.errors import InputError
from bipoco.evaluation.tables import Row, read_table
from bipoco.results.kinds import KINDS

COLUMNS = ("file", "kind", "start_s", "end_s")
IGNORE = "ignore"
"""Marks what could be called either way: an event there is neither a catch nor false."""

END_SLACK_S = 0.5
"""Labels are read off a player or a contact sheet, so one may end just after the last frame."""


@dataclass(frozen=True)
class Label:
    kind: str
    start_s: float
    end_s: float
    row: Row = field(repr=False, compare=False)


@dataclass(frozen=True)
class ClipLabels:
    """`name` is the file as the table gives it. An ordinary clip has no labels."""

    name: str
    path: Path
    camera: str
    labels: tuple[Label, ...]

    @property
    def happenings(self) -> list[Label]:
        return [label for label in self.labels if label.kind != IGNORE]

    @property
    def labelled_s(self) -> float:
        return max((label.end_s for label in self.labels), default=0.0)

    def check_duration(self, duration_s: float) -> None:
        for label in self.labels:
            if label.start_s > duration_s or label.end_s > duration_s + END_SLACK_S:
                raise label.row.error(
                    f"{label.start_s:g} to {label.end_s:g} s is past the end of {self.name}, "
                    f"which lasts {duration_s:.2f} s."
                )


def read_labels(path: Path) -> list[ClipLabels]:
    """In the table's order. Without a camera, a clip is a camera of its own."""
    rows = read_table(path, COLUMNS)
    if not rows:
        raise InputError(f"{path} needs a header with {', '.join(COLUMNS)}, and a row for each incident.")
    rows_by_file: dict[Path, list[Row]] = {}
    for row in rows:
        file = _file(row)
        if not row["file"]:
            raise row.error("it names no file.")
        if not file.exists():
            raise row.error(f"there is no file {row['file']!r} in {path.parent}.")
        rows_by_file.setdefault(file.resolve(), []).append(row)
    return [_clip(own) for own in rows_by_file.values()]


def pick_cameras(
    clips: Sequence[ClipLabels], only: Sequence[str] = (), skip: Sequence[str] = ()
) -> list[ClipLabels]:
    """By names, or by patterns such as `hall-*`. With no `only`, every camera that isn't skipped."""
    cameras = sorted({clip.camera for clip in clips})

    def matching(patterns: Sequence[str]) -> set[str]:
        found: set[str] = set()
        for pattern in patterns:
            named = [camera for camera in cameras if camera == pattern or fnmatchcase(camera, pattern)]
            if not named:
                raise InputError(f"No camera is called {pattern!r}. The labels have: {', '.join(cameras)}.")
            found.update(named)
        return found

    chosen = (matching(only) or set(cameras)) - matching(skip)
    if not chosen:
        raise InputError("Every camera is skipped, which leaves nothing to measure.")
    return [clip for clip in clips if clip.camera in chosen]


def _file(row: Row) -> Path:
    return row.table.parent / row["file"].replace("\\", "/")


def _clip(rows: list[Row]) -> ClipLabels:
    name, camera = rows[0]["file"], next((row["camera"] for row in rows if row["camera"]), "")
    labels: list[Label] = []
    for row in rows:
        if row["camera"] not in ("", camera):
            raise row.error(f"{name} is from camera {row['camera']!r} here, and from {camera!r} above.")
        if (label := _label(row)) in labels:
            raise row.error(f"it repeats row {labels[labels.index(label)].row.number}.")
        if label:
            labels.append(label)
    return ClipLabels(name, _file(rows[0]), " ".join(camera.split()) or name, tuple(labels))


def _label(row: Row) -> Label | None:
    kind = row["kind"].lower()
    if not (kind or row["start_s"] or row["end_s"]):
        return None
    if kind not in (*KINDS, IGNORE):
        raise row.error(f"the kind is {row['kind']!r}, not one of {', '.join(KINDS)} or {IGNORE}.")
    start_s, end_s = _seconds(row, "start_s"), _seconds(row, "end_s")
    if end_s < start_s:
        raise row.error(f"it ends at {end_s:g} s, before it starts at {start_s:g} s.")
    return Label(kind, start_s, end_s, row)


def _seconds(row: Row, column: str) -> float:
    """From 83.5, 83,5 or a player's 1:23.5."""
    text = row[column]
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", text):
        raise row.error(f"{column} is {text}: write {text.replace(',', '.')} or {text.replace(',', '')}.")
    match = re.fullmatch(
        r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?((?:\d{1,9}[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d\d?)?)\s*s?", text
    )
    if not match:
        raise row.error(f"{column} is {text!r}. Write seconds from the clip's start, such as 83.5 or 1:23.5.")
    hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds
