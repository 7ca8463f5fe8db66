"""Per-frame scores, and their packed form."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from bipoco.arrays import Floats, Ints, check_shapes
from bipoco.results.kinds import KINDS, Kind

NOBODY = -1

RAISED_SCORE = 0.1
"""Everyone over this is kept by name. Below it, where most people are, only each frame's worst is."""

PACKED_FRAME = np.dtype(
    [("time_s", "<f8"), ("people", "<u2"), ("track_id", "<i4"), ("by_kind", "<f4", len(KINDS))]
)
"""Fixed-size records, so that a page of frames is a range of bytes. Part of result format 2."""

PACKED_RAISED = np.dtype(
    [("frame", "<i4"), ("track_id", "<i4"), ("kind", "u1"), ("score", "<f4"), ("box", "<f4", 4)]
)
"""One person's score for one kind in one frame. Part of result format 2."""

Raised = NDArray[np.void]


@dataclass(frozen=True, eq=False)
class FrameScores:
    """One row for each decoded frame.

    time_s: (F,)
    people: (F,), tracked people, scored or not
    track_id: (F,), the worst person, or NOBODY
    by_kind: (F, kinds), the highest score of each kind; NaN where nobody was scored for it
    raised: PACKED_RAISED records in frame order, from which events at any threshold are found
    """

    time_s: Floats
    people: Ints
    track_id: Ints
    by_kind: Floats
    raised: Raised = field(default_factory=lambda: np.empty(0, PACKED_RAISED))

    def __post_init__(self) -> None:
        count = len(self.time_s)
        check_shapes(self, people=(count,), track_id=(count,), by_kind=(count, len(KINDS)))

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: slice) -> Self:
        first, stop, _ = rows.indices(len(self))
        low, high = np.searchsorted(self.raised["frame"], [first, stop])
        raised = _shifted(self.raised[low:high], -first)
        return type(self)(
            self.time_s[rows], self.people[rows], self.track_id[rows], self.by_kind[rows], raised
        )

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
        return cls.from_bytes(b"")

    @classmethod
    def from_people(
        cls, time_s: Floats, frame: Ints, track_id: Ints, score: Floats, box: Floats | None = None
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
        )

    @classmethod
    def from_bytes(cls, packed: bytes, raised: bytes = b"") -> Self:
        """From `to_bytes()` and `raised.tobytes()`. Only events need the second."""
        rows = np.frombuffer(packed, PACKED_FRAME)
        records = np.frombuffer(raised, PACKED_RAISED)
        return cls(rows["time_s"], rows["people"], rows["track_id"], rows["by_kind"], records)

    def to_bytes(self) -> bytes:
        rows = np.empty(len(self), PACKED_FRAME)
        rows["time_s"] = self.time_s
        rows["people"] = np.minimum(self.people, np.iinfo(np.uint16).max)
        rows["track_id"] = self.track_id
        rows["by_kind"] = self.by_kind
        return rows.tobytes()

    def to_dicts(self, first_index: int = 0) -> list[dict[str, Any]]:
        """The result document's `frames`. `first_index` numbers a page that starts later in the clip."""
        columns = (self.time_s, self.score, self.people, self.track_id, self.worst_column)
        rows = zip(*(column.tolist() for column in columns), strict=True)
        return [
            {
                "index": index,
                "time_s": round(time_s, 6),
                "score": None if track_id == NOBODY else score,
                "people": people,
                "track_id": None if track_id == NOBODY else track_id,
                "kind": None if track_id == NOBODY else KINDS[column].value,
            }
            for index, (time_s, score, people, track_id, column) in enumerate(rows, first_index)
        ]


def unnamed(score: Floats) -> Floats:
    """(N, kinds), for scores that say only how unusual something is."""
    by_kind = np.full((len(score), len(KINDS)), np.nan, np.float32)
    by_kind[:, Kind.UNUSUAL.column] = score
    return by_kind


def raised_records(frame: Ints, track_id: Ints, kind: Ints, score: Floats, box: Floats | None) -> Raised:
    records = np.empty(len(frame), PACKED_RAISED)
    records["frame"], records["track_id"], records["kind"], records["score"] = frame, track_id, kind, score
    records["box"] = np.nan if box is None else box
    return records


def _shifted(raised: Raised, frames: int) -> Raised:
    moved = raised.copy()
    moved["frame"] += frames
    return moved
