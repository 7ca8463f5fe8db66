"""Read the 3D markers of a TSV export from Qualisys Track Manager."""

import math
import re
from array import array
from itertools import chain

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.prototypes.input.cells import NumberReader, Rows, plain_name
from bipoco.prototypes.input.trajectories import Trajectories, check_point_count

QUALISYS_MARK = "no_of_markers"


def read_qualisys(rows: Rows) -> tuple[Trajectories, Floats]:
    """Markers are numbered from 1, and zeros mark a missing point. Column names and times are optional."""
    numbers, header, names = NumberReader(), dict[str, tuple[int, str]](), list[str]()
    for line, cells in rows:
        plain = [plain_name(cell) for cell in cells]
        if set("xyz") <= {name.rpartition("_")[2] for name in plain} and plain[0] != "marker_names":
            names = plain
        elif re.match(r"(?!null|nan)[a-z]", plain[0]) or QUALISYS_MARK not in header:
            header[plain[0]] = line, "".join(cells[1:2])
        else:
            break
    else:
        raise InputError("The Qualisys export has a header but no frames.")
    _check_3d(header)
    markers = int(_header_number(header, QUALISYS_MARK, numbers))
    time_column, columns = _columns(names, cells, markers)
    if time_column is None and plain_name(header.get("frequency", (0, ""))[1]).startswith("ext"):
        raise InputError(
            "The capture ran on an external clock (FREQUENCY EXT), and the export has no Time column. "
            "Export it again with time data for every frame."
        )
    frequency = _header_number(header, "frequency", numbers) if time_column is None else math.nan

    values, tracks, frame_times = array("d"), array("q"), array("d")
    for number, row in chain([(line, cells)], rows):
        if len(row) <= max(columns[-1]) or any(map(str.strip, row[max(len(names), max(columns[-1]) + 1) :])):
            raise InputError(
                f"Line {number} has {len(row)} cells, which doesn't fit {markers} markers. "
                "The file may be cut short, or hold more than positions and no column names."
            )
        numbers.read(row[0], number, "the first cell")  # Not a spreadsheet's row of totals.
        time_s = (
            len(frame_times) / frequency
            if time_column is None
            else numbers.read(row[time_column], number, "the time")
        )
        if not time_s > (frame_times[-1] if frame_times else -math.inf):
            raise InputError(f"Line {number} has no time, or one that is not later than the line before.")
        frame_times.append(time_s)
        for marker, (x, y, z) in enumerate(columns, 1):
            if not row[x] == row[y] == row[z] == "0.000":
                position = [numbers.read(row[axis], number, f"marker {marker}") for axis in (x, y, z)]
                if any(position) and not math.isnan(sum(position)):
                    values.extend([time_s, *position])
                    tracks.append(marker)
        check_point_count(max(len(tracks), len(frame_times)))
    table = np.array(values).reshape(-1, 4)
    return Trajectories.from_rows(np.array(tracks, int), table[:, 0], table[:, 1:]), np.array(frame_times)


def _columns(
    names: list[str], first_row: list[str], markers: int
) -> tuple[int | None, list[tuple[int, ...]]]:
    """Where the time is, and each marker's x, y and z: by name, or else by the width of the first frame."""
    axes = [[at for at, name in enumerate(names) if name.rpartition("_")[2] == axis] for axis in "xyz"]
    if all(len(found) == markers for found in axes):
        return names.index("time") if "time" in names else None, list(zip(*axes, strict=True))
    if len(first_row) < 3 * markers:
        raise InputError(f"The first frame has {len(first_row)} cells, too few for {markers} markers.")
    leading = 2 if len(first_row) >= 3 * markers + 2 else 0
    return 1 if leading else None, [(at, at + 1, at + 2) for at in range(leading, leading + 3 * markers, 3)]


def _check_3d(header: dict[str, tuple[int, str]]) -> None:
    included = header.get("data_included", (0, "3D"))[1].strip()
    if included.upper() != "3D":
        raise InputError(f"This Qualisys export holds {included[:20]!r} data; export the 3D markers.")


def _header_number(header: dict[str, tuple[int, str]], name: str, numbers: NumberReader) -> float:
    line, cell = header.get(name, (0, ""))
    if not (value := numbers.read(cell, line, name.upper())) >= 1:
        raise InputError(f"The Qualisys header needs a {name.upper()} of 1 or more.")
    return value
