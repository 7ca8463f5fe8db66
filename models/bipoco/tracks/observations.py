"""All that scoring needs from the pixels."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from bipoco.arrays import Bools, Floats, Ints, check_shapes, rows_by_key
from bipoco.tracks.prompts import PROMPTS
from bipoco.tracks.skeleton import JOINT_COUNT

FLOW_CELLS = 8
FLOW_WINDOW = 1.3
"""The side of the square around a person in which motion is kept, in their box's longer side."""


@dataclass(frozen=True)
class Observations:
    """One row for each person at each moment that was looked at, about ten a second, in time order.

    time_s, track_id: (N,)
    box: (N, 4), x0, y0, x1, y1 in the video's pixels
    shift: (N, 2), their own motion since their last row, without camera shake or jitter; NaN if unknown
    detected: (N,), the detector's certainty, from 0 (missed) to 1 (sure); NaN where it didn't look
    riding: (N,), its confidence in a bicycle under them; NaN where it didn't find them
    likeness: (N,), how much the box still looks as it did when they were detected, up to 1
    foreground: (N,), the share of the box that differs from the empty scene; NaN where that isn't known
    appearance: (N, prompts), logits of how well each prompt fits their last crop; NaN if they moved since
    pose: (N, 17, 3), x, y and confidence; NaN where none was sought, but confidence 0 where none was found
    flow: (N, 8, 8, 2), the picture's motion around them, in box sides a second; NaN without a picture
    """

    time_s: Floats
    track_id: Ints
    box: Floats
    shift: Floats
    detected: Floats
    riding: Floats
    likeness: Floats
    foreground: Floats
    appearance: Floats
    pose: Floats
    flow: Floats

    def __post_init__(self) -> None:
        rows = (len(self),)
        check_shapes(self, track_id=rows, detected=rows, riding=rows, likeness=rows, foreground=rows)
        check_shapes(self, box=(*rows, 4), shift=(*rows, 2), pose=(*rows, JOINT_COUNT, 3))
        check_shapes(self, appearance=(*rows, len(PROMPTS)), flow=(*rows, FLOW_CELLS, FLOW_CELLS, 2))

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: Ints | Bools | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def blank(cls, count: int) -> Self:
        """Rows of which nothing is known yet, to be filled in."""

        def unknown(*shape: int, dtype: type[np.floating] = np.float32) -> Floats:
            return np.full((count, *shape), np.nan, dtype)

        return cls(
            time_s=unknown(dtype=np.float64),
            track_id=np.zeros(count, np.int32),
            box=unknown(4),
            shift=unknown(2),
            detected=unknown(),
            riding=unknown(),
            likeness=unknown(),
            foreground=unknown(),
            appearance=unknown(len(PROMPTS), dtype=np.float16),
            pose=unknown(JOINT_COUNT, 3),
            flow=unknown(FLOW_CELLS, FLOW_CELLS, 2, dtype=np.float16),
        )

    @classmethod
    def empty(cls) -> Self:
        return cls.blank(0)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        parts = parts or [cls.empty()]
        return cls(
            *(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls))
        )

    def by_track(self) -> list[Self]:
        order = np.argsort(self.track_id, kind="stable")
        return [self[rows] for _, rows in rows_by_key(self.track_id, order)]


@dataclass(frozen=True)
class Observed:
    """A piece of a stream: the times of some consecutive frames, and everyone who was seen in them."""

    frame_times_s: Floats
    people: Observations

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        times_s = np.concatenate([np.empty(0), *(part.frame_times_s for part in parts)])
        return cls(times_s, Observations.concatenate([part.people for part in parts]))

    def between(self, after_s: float, until_s: float) -> Self:
        """Without what is at `after_s`, and with what is at `until_s`."""
        frames, rows = (
            slice(*np.searchsorted(time_s, [after_s, until_s], side="right"))
            for time_s in (self.frame_times_s, self.people.time_s)
        )
        return type(self)(self.frame_times_s[frames], self.people[rows])
