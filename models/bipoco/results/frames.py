"""Per-frame scores, and their packed form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bipoco.arrays import Floats, Ints, check_shapes
from bipoco.results import packing
from bipoco.results.kinds import KINDS, columns_of, in_todays_columns
from bipoco.results.reasons import Reason
from bipoco.results.scored_tracks import ScoredTracks, unnamed

NOBODY = -1

RAISED_SCORE = 0.1
"""Everyone over this is kept by name. Below it, where most people are, only each frame's worst is."""

_RAISED_FIELDS = [
    ("frame", "<i4"),
    ("track_id", "<i4"),
    ("kind", "u1"),
    ("score", "<f4"),
    ("box", "<f4", 4),
    ("reason", "u1"),
]
RAISED = np.dtype([*_RAISED_FIELDS, ("zone", object)])
"""One person's score for one kind in one frame. `kind` is its column, and `zone` a name or None."""

_PACKED_RAISED = np.dtype([*_RAISED_FIELDS, ("zone", "u1")])

Raised = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class FrameScores:
    """One row for each decoded frame.

    time_s: (F,)
    people: (F,), tracked people, scored or not
    track_id: (F,), the worst person, or NOBODY
    by_kind: (F, kinds), the highest score of each kind; NaN where nobody was scored for it
    raised: RAISED records in frame order, from which events at any threshold are found
    prediction_error: (F,), that of the worst-predicted person; NaN where nobody could be predicted
    """

    time_s: Floats
    people: Ints
    track_id: Ints
    by_kind: Floats
    raised: Raised = field(default_factory=lambda: np.empty(0, RAISED))
    prediction_error: Floats = field(default_factory=lambda: np.empty(0))

    def __post_init__(self) -> None:
        count = len(self.time_s)
        if self.prediction_error.size == 0:
            object.__setattr__(self, "prediction_error", np.full(count, np.nan, np.float32))
        check_shapes(self, prediction_error=(count,))
        check_shapes(self, people=(count,), track_id=(count,), by_kind=(count, len(KINDS)))

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: slice) -> Self:
        first, stop, _ = rows.indices(len(self))
        low, high = np.searchsorted(self.raised["frame"], [first, stop])
        return replace(self.take(rows), raised=_shifted(self.raised[low:high], -first))

    def take(self, rows: Ints | slice) -> Self:
        """Any of the frames, without the raised records."""
        columns = self.time_s[rows], self.people[rows], self.track_id[rows], self.by_kind[rows]
        return type(self)(*columns, prediction_error=self.prediction_error[rows])

    @property
    def score(self) -> Floats:
        """(F,), the score of each frame's worst person."""
        return np.asarray(np.fmax.reduce(self.by_kind, axis=1))

    @property
    def worst_column(self) -> Ints:
        """(F,), the index in KINDS of that score."""
        return np.asarray(np.nan_to_num(self.by_kind, nan=-1).argmax(axis=1))

    @classmethod
    def empty(cls) -> Self:
        nobody = np.empty(0, np.int32)
        return cls(np.empty(0), nobody, nobody, np.empty((0, len(KINDS)), np.float32))

    @classmethod
    def from_tracks(cls, time_s: Floats, tracks: ScoredTracks, first_frame: int = 0) -> Self:
        """`time_s` are the times of the frames from `first_frame` on, in which all the rows lie."""
        frame = tracks.frame - first_frame
        frames = cls.from_people(
            time_s, frame, tracks.track_id, tracks.by_kind, tracks.box, tracks.reason, tracks.zone
        )
        np.fmax.at(frames.prediction_error, frame, tracks.prediction_error)
        return frames

    @classmethod
    def from_people(
        cls,
        time_s: Floats,
        frame: Ints,
        track_id: Ints,
        score: Floats,
        box: Floats | None = None,
        reason: Ints | None = None,
        zone: NDArray[np.object_] | None = None,
    ) -> Self:
        """One row for each person in each frame. `score` is (N, kinds), or (N,) for `unusual` alone."""
        scores = unnamed(score) if score.ndim == 1 else score.astype(np.float32)
        by_kind = np.full((len(time_s), len(KINDS)), np.nan, np.float32)
        np.fmax.at(by_kind, frame, scores)

        worst = np.fmax.reduce(scores, axis=1)
        order = np.lexsort((track_id, -worst, frame))
        order = order[~np.isnan(worst[order])]
        scored_frames, firsts = np.unique(frame[order], return_index=True)
        worst_id = np.full(len(time_s), NOBODY, np.int32)
        worst_id[scored_frames] = track_id[order[firsts]]

        place, kind = np.nonzero(scores[order] > RAISED_SCORE)
        row = order[place]
        raised = raised_records(
            frame[row], track_id[row], kind, scores[row, kind], None if box is None else box[row]
        )
        if reason is not None and zone is not None:
            raised["reason"], raised["zone"] = reason[row, kind], zone[row, kind]
        return cls(time_s, np.bincount(frame, minlength=len(time_s)), worst_id, by_kind, raised)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        parts = [cls.empty(), *parts]
        firsts = np.cumsum([0, *map(len, parts)])
        return cls(
            np.concatenate([part.time_s for part in parts]),
            np.concatenate([part.people for part in parts]),
            np.concatenate([part.track_id for part in parts]),
            np.concatenate([part.by_kind for part in parts]),
            np.concatenate(
                [_shifted(part.raised, first) for part, first in zip(parts, firsts, strict=False)]
            ),
            np.concatenate([part.prediction_error for part in parts]),
        )

    @classmethod
    def from_bytes(cls, packed: bytes, raised: bytes = b"") -> Self:
        """From any number of `to_bytes()`, and the `raised_bytes()` of them all, which only events need."""
        parts, records = [], np.empty(0, RAISED)
        for header, content in packing.blocks(packed + raised):
            if "zones" in header:
                stored = np.frombuffer(content, _PACKED_RAISED)
                records = stored.astype(RAISED)
                records["kind"] = np.array(columns_of(header["kinds"]), np.uint8)[stored["kind"]]
                records["zone"] = packing.names_of(header["zones"], stored["zone"])
            else:
                parts.append(cls.from_rows(content, header["kinds"]))
        return replace(cls.concatenate(parts), raised=records)

    @classmethod
    def from_rows(cls, content: bytes | memoryview, kinds: Sequence[str]) -> Self:
        """From some of the records in `to_bytes()`, whose header names the `kinds`."""
        rows = np.frombuffer(content, packed_frame(len(kinds)))
        by_kind, error = in_todays_columns(rows["by_kind"], kinds), rows["prediction_error"]
        return cls(rows["time_s"], rows["people"], rows["track_id"], by_kind, prediction_error=error)

    def to_bytes(self) -> bytes:
        """Without the raised records, and without the kinds for which nobody was scored."""
        scored = np.flatnonzero(~np.isnan(self.by_kind).all(axis=0))
        rows = np.empty(len(self), packed_frame(len(scored)))
        rows["time_s"] = self.time_s
        rows["people"] = np.minimum(self.people, np.iinfo(np.uint16).max)
        rows["track_id"] = self.track_id
        rows["prediction_error"] = self.prediction_error
        rows["by_kind"] = self.by_kind[:, scored]
        return packing.pack(rows, kinds=[KINDS[column] for column in scored])

    def raised_bytes(self) -> bytes:
        records = self.raised.copy()
        columns, records["kind"] = np.unique(records["kind"], return_inverse=True)
        zones, records["zone"] = packing.number_names(records["zone"])
        return packing.pack(records.astype(_PACKED_RAISED), kinds=[KINDS[at] for at in columns], zones=zones)

    def to_dicts(self, first_index: int = 0) -> list[dict[str, Any]]:
        """The result document's `frames`. `first_index` numbers a page that starts later in the clip."""
        columns = (self.time_s, self.score, self.people, self.track_id, self.worst_column)
        errors = [None if math.isnan(error) else round(error, 4) for error in self.prediction_error.tolist()]
        rows = zip(*(column.tolist() for column in columns), errors, strict=True)
        return [
            {
                "index": index,
                "time_s": round(time_s, 6),
                "score": None if track_id == NOBODY else score,
                "people": people,
                "track_id": None if track_id == NOBODY else track_id,
                "kind": None if track_id == NOBODY else KINDS[column].value,
                "prediction_error": error,
            }
            for index, (time_s, score, people, track_id, column, error) in enumerate(rows, first_index)
        ]


def packed_frame(kind_count: int) -> np.dtype[np.void]:
    """Fixed-size records, so that a page of frames is a range of bytes."""
    head = [("time_s", "<f8"), ("people", "<u2"), ("track_id", "<i4"), ("prediction_error", "<f4")]
    return np.dtype([*head, ("by_kind", "<f4", (kind_count,))])


def raised_records(frame: Ints, track_id: Ints, kind: Ints, score: Floats, box: Floats | None) -> Raised:
    records = np.empty(len(frame), RAISED)
    records["frame"], records["track_id"], records["kind"], records["score"] = frame, track_id, kind, score
    records["box"] = np.nan if box is None else box
    records["reason"], records["zone"] = Reason.UNKNOWN, None
    return records


def _shifted(raised: Raised, frames: int) -> Raised:
    moved = raised.copy()
    moved["frame"] += frames
    return moved
