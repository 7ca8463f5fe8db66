"""Trajectories from a CSV (`track,time_s,x,y[,z]`) or a Qualisys TSV export."""

import csv
import io
import math
import re
from array import array
from itertools import islice
from pathlib import Path

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.errors import InputError, LimitError
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.prototypes.input.cells import NumberReader, Rows, is_units_row, plain_name, track_name
from bipoco.prototypes.input.qualisys import QUALISYS_MARK, read_qualisys
from bipoco.prototypes.input.trajectories import MAX_POINTS, Trajectories, check_point_count

MAX_TABLE_BYTES = 500_000_000

_HEAD_BYTES = 65536
_HEADER_LINES = 50
_DELIMITERS = ",;\t|"
_COLUMNS = ("track", "time_s", "x", "y")
_PROGRESS_EVERY_LINES = 2000
_SUMMARY = -1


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
    with path.open("rb") as raw, io.TextIOWrapper(raw, "utf-8-sig", "replace", newline="") as file:
        head = file.read(_HEAD_BYTES).splitlines()[:_HEADER_LINES]
        file.seek(0)

        def rows(delimiter: str) -> Rows:
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            try:
                for cells in reader:
                    if reader.line_num % _PROGRESS_EVERY_LINES == 0:
                        on_progress(raw.tell() / size)
                    if any(map(str.strip, cells)) and not cells[0].startswith(("# ", "```")):
                        yield reader.line_num, cells
            except csv.Error as error:
                raise InputError(f"Line {reader.line_num} can't be read: {error}.") from None

        for line in head:
            for delimiter in _DELIMITERS:
                names = [plain_name(cell) for cell in line.split(delimiter)]
                if len(names) > 1 and names[0] == QUALISYS_MARK:
                    points, times_s = read_qualisys(rows(delimiter))
                    return points, _frame_times(points, times_s)
                if set(_COLUMNS) <= set(names):
                    return _read_csv(rows(delimiter))
    if any("\0" in line for line in head):
        raise InputError("The table is not UTF-8 text. Save it as CSV UTF-8.")
    raise InputError(
        "The file is not a video or a Qualisys TSV export, and has no header that names the columns "
        f"track, time_s, x, y and, in 3D, z. It starts with {''.join(head[:1])[:60]!r}."
    )


def _read_csv(rows: Rows) -> tuple[Trajectories, Floats]:
    headers = ([plain_name(cell) for cell in cells] for _, cells in islice(rows, _HEADER_LINES))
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
        name = track_name(cells[track_column])
        if plain_name(name) == "track" and plain_name(cells[columns[0]]) == "time_s":
            continue
        if not tracks and is_units_row([cells[column] for column in columns]):
            continue
        row = [numbers.read(cells[column], line, header[column]) for column in columns]
        if not name or math.isnan(row[0]):
            raise InputError(f"Line {line} has no {'time_s' if name else 'track'}.")
        values.extend(row)
        tracks.append(names.setdefault(name, len(names)))
        check_point_count(len(tracks))

    track = _track_numbers(list(names), np.bincount(np.array(tracks, int)))[np.array(tracks, int)]
    table = np.array(values).reshape(-1, len(columns))[track != _SUMMARY]
    track, time_s, position = track[track != _SUMMARY], table[:, 0], table[:, 1:]
    if position.shape[1] == 3 and np.isnan(position[:, 2]).all():
        position = position[:, :2]
    points = Trajectories.from_rows(track, time_s, position)
    points = _without_repeats(points[np.isfinite(points.position.sum(axis=1))])
    return points, _frame_times(points, time_s)


def _track_numbers(names: list[str], row_counts: Ints) -> Ints:
    """Whole numbers stand for themselves; other names are numbered from 0 in alphabetical order.

    A name on a single row shows no motion. It is a spreadsheet's total or average, in whatever language.
    """
    whole = [re.fullmatch(r"(\d{1,9})(?:[.,]0*)?", name) for name in names]
    kept = [at for at, found in enumerate(whole) if found or row_counts[at] > 1]
    stated = [int(found[1]) for found in whole if found]
    numbers = np.full(len(names), _SUMMARY)
    numbers[kept] = (
        stated if len(stated) == len(kept) else np.argsort(np.argsort(np.array(names, object)[kept]))
    )
    return numbers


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
