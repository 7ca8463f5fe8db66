"""Read the frames of older results."""

import numpy as np

from bipoco.results.frames import NOBODY, FrameScores, raised_records, unnamed
from bipoco.results.kinds import Kind

FORMAT_1_FRAME = np.dtype(
    [("time_s", "<f8"), ("people", "<u2"), ("scores", "<f4", 4), ("track_ids", "<i4", 4)]
)
"""Each frame's four worst people, worst first."""


def frames_from_format_1(packed: bytes) -> FrameScores:
    rows = np.frombuffer(packed, FORMAT_1_FRAME)
    frame, rank = np.nonzero(rows["track_ids"] != NOBODY)
    kind = np.full(len(frame), Kind.UNUSUAL.column)
    raised = raised_records(frame, rows["track_ids"][frame, rank], kind, rows["scores"][frame, rank], None)
    by_kind = unnamed(rows["scores"][:, 0])
    return FrameScores(rows["time_s"], rows["people"], rows["track_ids"][:, 0], by_kind, raised)
