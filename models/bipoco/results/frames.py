"""Per-frame scores, and their packed form."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from bipoco.arrays import Floats, Ints, check_shapes

RANKS = 4
"""People kept for each frame, so that an event at any threshold can name more than its worst person."""

NOBODY = -1

PACKED_FRAME = np.dtype(
    [("time_s", "<f8"), ("people", "<u2"), ("scores", "<f4", RANKS), ("track_ids", "<i4", RANKS)]
)
"""Fixed-size records, so that a page of frames is a range of bytes. Part of result format 1."""


@dataclass(frozen=True)
class FrameScores:
    """One row for each decoded frame.

    time_s: (F,)
    people: (F,), tracked people, scored or not
    scores: (F, RANKS), the highest person scores, falling; NaN where there are fewer people
    track_ids: (F, RANKS), whose they are; NOBODY beside a NaN
    """

    time_s: Floats
    people: Ints
    scores: Floats
    track_ids: Ints

    def __post_init__(self) -> None:
        count = len(self.time_s)
        check_shapes(self, people=(count,), scores=(count, RANKS), track_ids=(count, RANKS))

    def __len__(self) -> int:
        return len(self.time_s)

    @property
    def score(self) -> Floats:
        """(F,), the score of each frame's worst person."""
        return self.scores[:, 0]

    @classmethod
    def from_people(cls, time_s: Floats, frame: Ints, track_id: Ints, score: Floats) -> Self:
        """Rank people within frames. One row for each person in each frame; NaN if seen but unscored."""
        scores = np.full((len(time_s), RANKS), np.nan, np.float32)
        track_ids = np.full((len(time_s), RANKS), NOBODY, np.int32)
        scored = np.flatnonzero(~np.isnan(score))
        order = scored[np.lexsort((track_id[scored], -score[scored], frame[scored]))]
        rank = np.arange(len(order)) - np.searchsorted(frame[order], frame[order])
        order, rank = order[rank < RANKS], rank[rank < RANKS]
        scores[frame[order], rank] = score[order]
        track_ids[frame[order], rank] = track_id[order]
        return cls(time_s, np.bincount(frame, minlength=len(time_s)), scores, track_ids)

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        rows = np.frombuffer(packed, PACKED_FRAME)
        return cls(rows["time_s"], rows["people"], rows["scores"], rows["track_ids"])

    def to_bytes(self) -> bytes:
        rows = np.empty(len(self), PACKED_FRAME)
        rows["time_s"] = self.time_s
        rows["people"] = np.minimum(self.people, np.iinfo(np.uint16).max)
        rows["scores"] = self.scores
        rows["track_ids"] = self.track_ids
        return rows.tobytes()

    def to_dicts(self, first_index: int = 0) -> list[dict[str, Any]]:
        """The result document's `frames`. `first_index` numbers a page that starts later in the clip."""
        columns = zip(
            self.time_s.tolist(),
            self.score.tolist(),
            self.people.tolist(),
            self.track_ids[:, 0].tolist(),
            strict=True,
        )
        return [
            {
                "index": index,
                "time_s": round(time_s, 6),
                "score": None if track_id == NOBODY else score,
                "people": people,
                "track_id": None if track_id == NOBODY else track_id,
            }
            for index, (time_s, score, people, track_id) in enumerate(columns, first_index)
        ]
