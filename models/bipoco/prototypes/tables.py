"""Trajectories from a CSV (`track,time_s,x,y[,z]`) or a Qualisys TSV export."""

import csv
import math
import re
from array import array
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.errors import InputError, LimitError
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.prototypes.cells import NumberReader
from bipoco.prototypes.trajectories import MAX_POINTS, Trajectories, check_point_count

MAX_TABLE_BYTES = 500_000_000

_HEAD_BYTES = 65536
_HEADER_LINES = 50
_DELIMITERS = ",;\t|"
_COLUMNS = ("track", "time_s", "x", "y")
_QUALISYS_MARK = "no_of_markers"
_PROGRESS_EVERY_LINES = 2000

Rows = Iterator[tuple[int, list[str]]]


def is_trajectory_file(path: Path) -> bool:
    """Whether the file is a table of text, and so is to be read as trajectories and not as video."""
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    # Judged without its zero bytes, so that a table in UTF-16 gets the table reader's message.
    text = head.replace(b"\0", b"")
    binary = re.search(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]", text) or text.startswith(b"YUV4MPEG")
    return not binary and any(delimiter.encode() in text for delimiter in _DELIMITERS)


def read_table(path: Path, on_progress: ProgressCallback = ignore_progress) -> tuple[Trajectories, Floats]:
    """The trajectories, and the time of every frame, including frames in which nothing was seen."""
    size = path.stat().st_size
    if size > MAX_TABLE_BYTES:
        raise LimitError(f"The table is over the limit of {MAX_TABLE_BYTES // 10**6} MB. Split it.")
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        head = file.read(_HEAD_BYTES).splitlines()[:_HEADER_LINES]
        file.seek(0)

        def rows(delimiter: str) -> Rows:
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            try:
                for cells in reader:
                    if reader.line_num % _PROGRESS_EVERY_LINES == 0:
                        on_progress(file.buffer.tell() / size)
                    if any(map(str.strip, cells)) and not cells[0].startswith("# "):
                        yield reader.line_num, cells
            except csv.Error as error:
                raise InputError(f"Line {reader.line_num} can't be read: {error}.") from None

        for line in head:
            for delimiter in _DELIMITERS:
                names = [_name(cell) for cell in line.split(delimiter)]
                if len(names) > 1 and names[0] == _QUALISYS_MARK:
                    return _read_qualisys(rows(delimiter))
                if set(_COLUMNS) <= set(names):
                    return _read_csv(rows(delimiter))
    if any("\0" in line for line in head):
        raise InputError("The table is not UTF-8 text. Save it as CSV UTF-8.")
    raise InputError(
        "The file is not a video or a Qualisys TSV export, and has no header that names the columns "
        f"track, time_s, x, y and, in 3D, z. It starts with {''.join(head[:1])[:60]!r}."
    )


def _name(cell: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", cell.lower()).strip("_")


def _read_csv(rows: Rows) -> tuple[Trajectories, Floats]:
    headers = ([_name(cell) for cell in cells] for _, cells in islice(rows, _HEADER_LINES))
    header = next((names for names in headers if set(_COLUMNS) <= set(names)), None)
    if header is None:
        raise InputError("The header can't be read; look for a stray quotation mark above it.")
    wanted = [*_COLUMNS, "z"] if "z" in header else list(_COLUMNS)
    if twice := [name for name in wanted if header.count(name) > 1]:
        raise InputError(f"The header names the column {twice[0]} twice.")
    track_column, *columns = map(header.index, wanted)

    numbers, values, tracks, names = NumberReader(), array("d"), array("q"), dict[str, int]()
    for line, cells in rows:
        if len(cells) > len(header) and any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"Line {line} has {len(cells)} cells and the header {len(header)}. "
                "Numbers with a decimal comma need quotation marks, or semicolons between them."
            )
        cells += [""] * (len(header) - len(cells))
        name = cells[track_column].strip()
        if _name(name) == "track" and _name(cells[columns[0]]) == "time_s":
            continue
        row = [numbers.read(cells[column], line, header[column]) for column in columns]
        if not name or math.isnan(row[0]):
            raise InputError(f"Line {line} has no {'time_s' if name else 'track'}.")
        values.extend(row)
        tracks.append(names.setdefault(name, len(names)))
        check_point_count(len(tracks))

    table = np.array(values).reshape(-1, len(columns))
    track, time_s, position = _track_numbers(list(names))[np.array(tracks, int)], table[:, 0], table[:, 1:]
    if position.shape[1] == 3 and np.isnan(position[:, 2]).all():
        position = position[:, :2]
    points = Trajectories.from_rows(track, time_s, position)
    points = _without_repeats(points[np.isfinite(points.position).all(axis=1)])
    return points, _frame_times(points, time_s)


def _track_numbers(names: list[str]) -> Ints:
    """Whole numbers stand for themselves; other names are numbered from 0 in alphabetical order."""
    whole = [re.fullmatch(r"(\d{1,9})(?:[.,]0*)?", name) for name in names]
    if all(whole):
        return np.array([int(found[1]) for found in whole if found], int)
    return np.argsort(np.argsort(np.array(names, object)))


def _without_repeats(points: Trajectories) -> Trajectories:
    repeated = np.flatnonzero((np.diff(points.track) == 0) & (np.diff(points.time_s) == 0))
    conflicts = repeated[(points.position[repeated] != points.position[repeated + 1]).any(axis=1)]
    if len(conflicts):
        raise InputError(
            f"Track {points.track[conflicts[0]]} is in two places at {points.time_s[conflicts[0]]:g} s. "
            "Give each point its own track, and time_s enough decimals."
        )
    return points[np.delete(np.arange(len(points)), repeated)]


def _frame_times(points: Trajectories, time_s: Floats) -> Floats:
    interval_s = points.interval_s
    if interval_s == 0:
        raise InputError("The table has no track with positions at two or more times.")
    times = np.unique(time_s)
    count = round((times[-1] - times[0]) / interval_s) + 1
    if count > MAX_POINTS:
        raise LimitError(
            f"The times run from {times[0]:g} to {times[-1]:g} s in steps of {interval_s:g} s, which is over "
            f"the limit of {MAX_POINTS:,} frames. Look for a wrong time, or split the recording."
        )
    if len(times) > 1.5 * count:  # The tracks are not sampled together.
        return np.linspace(times[0], times[-1], count)
    frame = np.concatenate([[0], np.cumsum(np.maximum(np.rint(np.diff(times) / interval_s), 1))])
    return np.interp(np.arange(frame[-1] + 1), frame, times)


def _read_qualisys(rows: Rows) -> tuple[Trajectories, Floats]:
    """Markers are numbered from 1. Zeros mark a missing point; the frame and time columns are optional."""
    numbers, header = NumberReader(), dict[str, tuple[int, str]]()
    values, tracks, frame_times = array("d"), array("q"), array("d")
    markers, frequency, leading = 0, 0.0, 0
    for line, cells in rows:
        if not markers:
            if re.match(r"\s*(?!null|nan)[a-z]", cells[0], re.IGNORECASE) or _QUALISYS_MARK not in header:
                header[_name(cells[0])] = line, "".join(cells[1:2])
                continue
            markers, frequency = _qualisys_layout(header, numbers)
            filled = max(index for index, cell in enumerate(cells) if cell.strip()) + 1
            leading = 2 if "frame" in header or filled == 3 * markers + 2 else 0
        width = leading + 3 * markers
        if len(cells) < width or any(map(str.strip, cells[width:])):
            raise InputError(
                f"Line {line} has {len(cells)} cells where {markers} markers need {width}. "
                "The file may be cut short; export only the 3D positions, without type columns."
            )
        time_s = numbers.read(cells[1], line, "the time") if leading else len(frame_times) / frequency
        if math.isnan(time_s) or (frame_times and time_s <= frame_times[-1]):
            raise InputError(f"Line {line}: the time {cells[1][:40]!r} is not later than the one before.")
        frame_times.append(time_s)
        for marker in range(markers):
            point = cells[leading + 3 * marker : leading + 3 * marker + 3]
            if point != ["0.000"] * 3:
                position = [numbers.read(cell, line, f"marker {marker + 1}") for cell in point]
                if any(position) and not math.isnan(sum(position)):
                    values.extend([time_s, *position])
                    tracks.append(marker + 1)
        check_point_count(max(len(tracks), len(frame_times)))
    table = np.array(values).reshape(-1, 4)
    points = Trajectories.from_rows(np.array(tracks, int), table[:, 0], table[:, 1:])
    return points, _frame_times(points, np.array(frame_times))


def _qualisys_layout(header: dict[str, tuple[int, str]], numbers: NumberReader) -> tuple[int, float]:
    included = header.get("data_included", (0, "3D"))[1].strip()
    if included.upper() != "3D":
        raise InputError(f"This Qualisys export holds {included[:20]!r} data; export the 3D markers.")
    found = []
    for name in (_QUALISYS_MARK, "frequency"):
        line, cell = header.get(name, (0, ""))
        found.append(numbers.read(cell, line, name.upper()))
        if not found[-1] >= 1:
            raise InputError(f"The Qualisys header needs a {name.upper()} of 1 or more.")
    return int(found[0]), found[1]
