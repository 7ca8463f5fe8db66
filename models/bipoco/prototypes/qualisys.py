"""Read the 3D markers of a TSV export from Qualisys Track Manager."""

import math
import re
from array import array

import numpy as np

from bipoco.arrays import Floats
from bipoco.errors import InputError
from bipoco.prototypes.cells import NumberReader, Rows, plain_name
from bipoco.prototypes.trajectories import Trajectories, check_point_count

QUALISYS_MARK = "no_of_markers"


def read_qualisys(rows: Rows) -> tuple[Trajectories, Floats]:
    """Markers are numbered from 1. Zeros mark a missing point; the frame and time columns are optional."""
    numbers, header = NumberReader(), dict[str, tuple[int, str]]()
    values, tracks, frame_times = array("d"), array("q"), array("d")
    markers, frequency, leading = 0, 0.0, 0
    for line, cells in rows:
        if not markers:
            if re.match(r"\s*(?!null|nan)[a-z]", cells[0], re.IGNORECASE) or QUALISYS_MARK not in header:
                header[plain_name(cells[0])] = line, "".join(cells[1:2])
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
    return points, np.array(frame_times)


def _qualisys_layout(header: dict[str, tuple[int, str]], numbers: NumberReader) -> tuple[int, float]:
    included = header.get("data_included", (0, "3D"))[1].strip()
    if included.upper() != "3D":
        raise InputError(f"This Qualisys export holds {included[:20]!r} data; export the 3D markers.")
    found = []
    for name in (QUALISYS_MARK, "frequency"):
        line, cell = header.get(name, (0, ""))
        found.append(numbers.read(cell, line, name.upper()))
        if not found[-1] >= 1:
            raise InputError(f"The Qualisys header needs a {name.upper()} of 1 or more.")
    return int(found[0]), found[1]
