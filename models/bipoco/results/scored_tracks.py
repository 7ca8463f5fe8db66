"""Who was where in each frame, what was predicted for them, and their score."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bipoco.arrays import Bools, Floats, Ints, check_shapes
from bipoco.results.kinds import KINDS, Kind, in_todays_columns
from bipoco.tracks.skeleton import JOINT_COUNT


@dataclass(frozen=True)
class ScoredTracks:
    """One row for each track in each frame. J is 17 for people and 1 for the prototype method's points.

    frame, track_id, time_s: (N,)
    observed: (N, J, 2), pixels
    confidence: (N, J); 0 marks a joint that was not seen
    predicted: (N, J, 2), pixels; NaN without a prediction
    joint_error: (N, J), distance from the prediction in body heights; NaN without one
    height_px: (N,), the person's standing height
    raw_error: (N,), before calibration and before any camera profile; NaN if unscored
    score: (N,), 0 to 1, the highest of any kind; NaN if unscored
    by_kind: (N, kinds), the score for each; if it isn't given, `score` counts as `unusual`
    box: (N, 4), x0, y0, x1, y1 in pixels; NaN where it isn't known
    reason: (N, kinds), the `Reason` for each score; UNKNOWN if it isn't given
    zone: (N, kinds), the name of the zone that raised each score, or None
    prediction_error: (N,), the predictor's, in standard deviations above a usual walker's; NaN without one
    """

    frame: Ints
    track_id: Ints
    time_s: Floats
    observed: Floats
    confidence: Floats
    predicted: Floats
    joint_error: Floats
    height_px: Floats
    raw_error: Floats
    score: Floats
    by_kind: Floats = field(default_factory=lambda: np.empty(0))
    box: Floats = field(default_factory=lambda: np.empty(0))
    reason: Ints = field(default_factory=lambda: np.empty(0, np.uint8))
    zone: NDArray[np.object_] = field(default_factory=lambda: np.empty(0, object))
    prediction_error: Floats = field(default_factory=lambda: np.empty(0))

    def __post_init__(self) -> None:
        rows = (len(self.frame),)
        if self.by_kind.ndim == 1:
            object.__setattr__(self, "by_kind", unnamed(self.score))
        by_kind = (*rows, len(KINDS))
        for name, shape, unknown, dtype in (
            ("box", (*rows, 4), np.nan, np.float32),
            ("reason", by_kind, 0, np.uint8),
            ("zone", by_kind, None, object),
            ("prediction_error", rows, np.nan, np.float32),
        ):
            if getattr(self, name).size == 0:
                object.__setattr__(self, name, np.full(shape, unknown, dtype))
        check_shapes(self, by_kind=by_kind, reason=by_kind, zone=by_kind)
        check_shapes(self, box=(*rows, 4), prediction_error=rows)
        joints = (*rows, self.observed.shape[1])
        check_shapes(self, track_id=rows, time_s=rows, height_px=rows, raw_error=rows, score=rows)
        check_shapes(
            self, confidence=joints, joint_error=joints, observed=(*joints, 2), predicted=(*joints, 2)
        )

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def empty(cls, joint_count: int = JOINT_COUNT) -> Self:
        ids, values = np.empty(0, np.int32), np.empty(0, np.float32)
        joints, points = np.empty((0, joint_count), np.float32), np.empty((0, joint_count, 2), np.float32)
        return cls(ids, ids, np.empty(0), points, joints, points, joints, values, values, values)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        if not parts:
            return cls.empty()
        return cls(
            *(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls))
        )


def unnamed(score: Floats) -> Floats:
    """(N, kinds), for scores that say only how unusual something is."""
    return in_todays_columns(score.astype(np.float32)[:, None], [Kind.UNUSUAL])
