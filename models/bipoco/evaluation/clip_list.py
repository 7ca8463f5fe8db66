"""Read a `clips.csv`: videos beside it, each with a role and its anomalous frames."""

import csv
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np

from bipoco.arrays import Bools
from bipoco.errors import InputError


class Role(StrEnum):
    AUC = "auc"
    EVENT = "event"
    QUIET = "quiet"
    CALIBRATE = "calibrate"


@dataclass(frozen=True)
class Clip:
    """`anomalies` are ranges of frames, from 0 and inclusive."""

    path: Path
    role: Role
    anomalies: tuple[tuple[int, int], ...]

    def labels(self, frame_count: int) -> Bools:
        labels = np.zeros(frame_count, bool)
        for first, last in self.anomalies:
            labels[first : last + 1] = True
        return labels


def read_clip_list(path: Path) -> list[Clip]:
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    columns = {"file", "role", "anomalous_frames"}
    for delimiter in ",;\t":
        rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
        for number, row in enumerate(rows, 1):
            header = [cell.lower() for cell in row]
            if columns <= set(header):
                return [
                    _parse_clip(path, line, dict(zip(header, cells, strict=False)))
                    for line, cells in enumerate(rows[number:], number + 1)
                    if any(cells)
                ]
    raise InputError(f"{path} needs a UTF-8 header row with the columns file, role and anomalous_frames.")


def _parse_clip(path: Path, line: int, row: dict[str, str]) -> Clip:
    role, ranges = row.get("role", "").lower(), row.get("anomalous_frames", "")
    if role not in list(Role):
        raise InputError(f"{path}, line {line}: the role is {role!r}, not one of {', '.join(Role)}.")
    try:
        anomalies = tuple(
            (int(first), int(last)) for first, last in (part.split("-") for part in ranges.split())
        )
    except ValueError:
        raise InputError(f"{path}, line {line}: write frames like 10-25 80-95, not {ranges!r}.") from None
    return Clip(path.parent / row.get("file", ""), Role(role), anomalies)
