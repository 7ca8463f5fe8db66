"""Scored tracks as JSON, a bounded number of rows at a time."""

from typing import IO, Any

import numpy as np

from bipoco.arrays import Floats
from bipoco.results.kinds import KINDS
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.results.tracks_file import iter_tracks
from bipoco.tracks.skeleton import DRAWN_LIMBS, JOINT_NAMES

ROWS_PER_PAGE = 5000


def track_page(
    source: IO[bytes], start: int, end: int | None, *, are_points: bool, row_limit: int = ROWS_PER_PAGE
) -> dict[str, Any]:
    """Stops after the frame in which it reaches `row_limit`, so that no frame is split."""
    rows: list[dict[str, Any]] = []
    following = None
    for piece in iter_tracks(source, start, end):
        count = max(0, row_limit - len(rows))
        if 0 < count < len(piece):
            count = int(np.searchsorted(piece.frame, piece.frame[count - 1], "right"))
        rows += _rows(piece[:count])
        if count < len(piece):
            following = int(piece.frame[count])
            break
    return {
        "joints": ["point"] if are_points else JOINT_NAMES,
        "limbs": [] if are_points else DRAWN_LIMBS,
        "tracks": rows,
        "next": following,
    }


def _rows(tracks: ScoredTracks) -> list[dict[str, Any]]:
    columns = {
        "frame": tracks.frame.tolist(),
        "time_s": _rounded(tracks.time_s, 6),
        "track_id": tracks.track_id.tolist(),
        "score": _rounded(tracks.score, 6),
        "kind": _kinds(tracks),
        "box": _rounded(tracks.box, 1, are_points=True),
        "height_px": _rounded(tracks.height_px, 1),
        "observed": _rounded(tracks.observed, 1, are_points=True),
        "confidence": _rounded(tracks.confidence, 3),
        "predicted": [_unless_all_null(pose) for pose in _rounded(tracks.predicted, 1, are_points=True)],
        "joint_error": [_unless_all_null(errors) for errors in _rounded(tracks.joint_error, 3)],
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _kinds(tracks: ScoredTracks) -> list[str | None]:
    columns = np.nan_to_num(tracks.by_kind, nan=-1).argmax(axis=1).tolist()
    return [
        None if unscored else KINDS[column]
        for column, unscored in zip(columns, np.isnan(tracks.score), strict=True)
    ]


def _rounded(values: Floats, decimals: int, *, are_points: bool = False) -> list[Any]:
    """Nested lists, with None for NaN, or for a point that holds one."""
    lists: list[Any] = values.astype(np.float64).round(decimals).tolist()
    unknown = ~np.isfinite(values.sum(axis=-1) if are_points else values)
    for *row, place in np.argwhere(unknown).tolist():
        (lists[row[0]] if row else lists)[place] = None
    return lists


def _unless_all_null(values: list[Any]) -> list[Any] | None:
    return None if values.count(None) == len(values) else values
