"""Read the frames of older results."""

import numpy as np

from bipoco.results.frames import NOBODY, FrameScores, raised_records
from bipoco.results.kinds import Kind, columns_of, in_todays_columns
from bipoco.results.scored_tracks import unnamed

FORMAT_1_FRAME = np.dtype(
    [("time_s", "<f8"), ("people", "<u2"), ("scores", "<f4", 4), ("track_ids", "<i4", 4)]
)
"""Each frame's four worst people, worst first."""

FORMAT_2_KINDS = ("fall", "run", "ride", "fight", "unusual")
FORMAT_2_FRAME = np.dtype([("time_s", "<f8"), ("people", "<u2"), ("track_id", "<i4"), ("by_kind", "<f4", 5)])
_FORMAT_2_RAISED = np.dtype(
    [("frame", "<i4"), ("track_id", "<i4"), ("kind", "u1"), ("score", "<f4"), ("box", "<f4", 4)]
)


def frames_from_format_1(packed: bytes) -> FrameScores:
    rows = np.frombuffer(packed, FORMAT_1_FRAME)
    frame, rank = np.nonzero(rows["track_ids"] != NOBODY)
    kind = np.full(len(frame), Kind.UNUSUAL.column)
    raised = raised_records(frame, rows["track_ids"][frame, rank], kind, rows["scores"][frame, rank], None)
    by_kind = unnamed(rows["scores"][:, 0])
    return FrameScores(rows["time_s"], rows["people"], rows["track_ids"][:, 0], by_kind, raised)


def frames_from_format_2(packed: bytes, raised: bytes = b"") -> FrameScores:
    rows, old = np.frombuffer(packed, FORMAT_2_FRAME), np.frombuffer(raised, _FORMAT_2_RAISED)
    kind = np.array(columns_of(FORMAT_2_KINDS))[old["kind"]]
    records = raised_records(old["frame"], old["track_id"], kind, old["score"], old["box"])
    by_kind = in_todays_columns(rows["by_kind"], FORMAT_2_KINDS)
    return FrameScores(rows["time_s"], rows["people"], rows["track_id"], by_kind, records)
