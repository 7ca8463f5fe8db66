"""Results as flat arrays by name, which `pandas.DataFrame` and its like take as they are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bipoco.arrays import Floats
from bipoco.results.events import Event
from bipoco.results.frames import NOBODY, FrameScores
from bipoco.results.kinds import KINDS
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.tracks.skeleton import JOINT_COUNT, JOINT_NAMES

Columns = dict[str, NDArray[Any]]

_BOX = ("x0", "y0", "x1", "y1")
_EVENT_COLUMNS = {
    "kind": str,
    "start_s": float,
    "end_s": float,
    "start_frame": int,
    "end_frame": int,
    "peak_frame": int,
    "peak_score": float,
}


def kind_columns(by_kind: Floats) -> Columns:
    return {kind.value: by_kind[:, kind.column].copy() for kind in KINDS}


def frame_columns(frames: FrameScores) -> Columns:
    names = np.array([kind.value for kind in KINDS], object)
    return {
        "frame": np.arange(len(frames)),
        "time_s": frames.time_s.copy(),
        "score": frames.score,
        "people": frames.people.astype(int),
        "track_id": frames.track_id.astype(int),
        "kind": np.where(frames.track_id == NOBODY, np.array(None), names[frames.worst_column]),
        **kind_columns(frames.by_kind),
        "prediction_error": frames.prediction_error.copy(),
    }


def event_columns(events: Sequence[Event]) -> Columns:
    boxes = np.array([event.box or np.full(4, np.nan) for event in events], float).reshape(-1, 4)
    return {
        **{
            name: np.array([dtype(getattr(event, name)) for event in events], dtype)
            for name, dtype in _EVENT_COLUMNS.items()
        },
        "track_ids": np.fromiter((event.track_ids for event in events), object, len(events)),
        **dict(zip(_BOX, boxes.T, strict=True)),
        **{
            name: np.array([getattr(event, name) for event in events], object)
            for name in ("witnessed", "reason", "zone")
        },
    }


def track_columns(tracks: ScoredTracks) -> Columns:
    """A joint that was not seen is NaN."""
    columns = {name: getattr(tracks, name) for name in ("frame", "time_s", "track_id", "score")}
    columns |= kind_columns(tracks.by_kind) | dict(zip(_BOX, tracks.box.T, strict=True))
    columns["height_px"] = tracks.height_px
    points = np.where(tracks.confidence[..., None] > 0, tracks.observed, np.nan)
    for joint, name in enumerate(JOINT_NAMES if points.shape[1] == JOINT_COUNT else ["point"]):
        columns[f"{name}_x"], columns[f"{name}_y"] = points[:, joint].T
        columns[f"{name}_confidence"] = tracks.confidence[:, joint]
    return columns | {"prediction_error": tracks.prediction_error}
