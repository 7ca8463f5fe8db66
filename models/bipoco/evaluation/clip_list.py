"""Read a `clips.csv`: videos beside it, each with a role and its anomalous frames."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import numpy as np

from bipoco.arrays import Bools
from bipoco.errors import InputError
from bipoco.evaluation.tables import Row, read_table

COLUMNS = ("file", "role", "anomalous_frames")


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
    rows = read_table(path, COLUMNS)
    if rows is None:
        raise InputError(f"{path} needs a header row with the columns file, role and anomalous_frames.")
    return [_parse_clip(row) for row in rows]


def _parse_clip(row: Row) -> Clip:
    role, ranges = row["role"].lower(), row["anomalous_frames"]
    if role not in list(Role):
        raise row.error(f"the role is {role!r}, not one of {', '.join(Role)}.")
    try:
        anomalies = tuple(
            (int(first), int(last)) for first, last in (part.split("-") for part in ranges.split())
        )
    except ValueError:
        raise row.error(f"write frames like 10-25 80-95, not {ranges!r}.") from None
    if any(last < first for first, last in anomalies):
        raise row.error(f"a range of {ranges!r} ends before it starts.")
    return Clip(row.table.parent / row["file"], Role(role), anomalies)
