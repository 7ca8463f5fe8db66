"""Everyone's observations on one even clock, so that all people are judged at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bipoco.arrays import Bools, Floats, Ints
from bipoco.boxes import extent
from bipoco.scoring import windows
from bipoco.scoring.windows import TICK_RATE_HZ
from bipoco.tracks.body import height_from_bones
from bipoco.tracks.observations import FLOW_CELLS, Observations
from bipoco.tracks.prompts import PROMPTS
from bipoco.tracks.skeleton import JOINT_COUNT

HEIGHT_OVER_WIDTH = 2.6
"""Of a whole person's box; it gives the height of someone whom the picture's edge cuts short."""

LONGEST_STEP_S = 1.06
"""Two of a person's rows that are further apart say nothing of the time between."""

_NEXT_SAMPLE_S = 0.17


def tick_of(time_s: Floats) -> Ints:
    """A frame belongs to the tick that it follows, as in the tracker's sampling."""
    return np.asarray(np.floor(time_s * TICK_RATE_HZ + 0.25), np.int64)


@dataclass(frozen=True)
class Grid:
    """The arrays are (P, T, ...), for P people and T ticks, and NaN where a person is absent.

    They are the columns of `Observations`, but `velocity` is in pixels a second.
    recorded: (T,), whether the stream has frames up to that tick
    """

    track_ids: Ints
    first_tick: int
    size: tuple[int, int]
    recorded: Bools
    box: Floats
    velocity: Floats
    detected: Floats
    riding: Floats
    likeness: Floats
    foreground: Floats
    appearance: Floats
    pose: Floats
    flow: Floats

    @classmethod
    def of(
        cls, people: Sequence[Observations], frame_times_s: Floats, size: tuple[int, int], ticks: range
    ) -> Self:
        def unknown(*shape: int) -> Floats:
            return np.full((len(people), len(ticks), *shape), np.nan)

        grid = cls(
            np.array([person.track_id[0] for person in people], np.int32),
            ticks.start,
            size,
            np.array(ticks) <= tick_of(frame_times_s[-1]),
            *(unknown(4), unknown(2)),
            *(unknown(), unknown(), unknown(), unknown()),
            unknown(len(PROMPTS)).astype(np.float32),
            unknown(JOINT_COUNT, 3),
            unknown(FLOW_CELLS, FLOW_CELLS, 2).astype(np.float32),
        )
        for index, person in enumerate(people):
            grid._fill(index, person, frame_times_s)
        return grid

    @cached_property
    def time_s(self) -> Floats:
        return (self.first_tick + np.arange(len(self.recorded))) / TICK_RATE_HZ

    @cached_property
    def present(self) -> Bools:
        return np.asarray(~np.isnan(self.box[..., 0]))

    @cached_property
    def has_pictures(self) -> bool:
        """Tracks that another program found have none."""
        return bool(np.isfinite(self.likeness).any())

    @cached_property
    def cut_short(self) -> Bools:
        """By the top or the bottom of the picture."""
        return np.asarray((self.box[..., 1] < 0.01 * self.size[1]) | (self.box[..., 3] > 0.99 * self.size[1]))

    @cached_property
    def height_px(self) -> Floats:
        """How tall each person would stand. Hiding and bending only shorten, so it is a high recent value."""
        width, height = np.moveaxis(extent(self.box), -1, 0)
        from_box = np.fmax(
            height, np.where(self.cut_short & (height > 1.1 * width), HEIGHT_OVER_WIDTH, 1) * width
        )
        poses = self.pose.reshape(-1, JOINT_COUNT, 3)
        # The network guesses hidden legs, so its bones hold for someone behind a counter too.
        from_bones = height_from_bones(poses[..., :2], poses[..., 2]).reshape(height.shape)
        estimates = (windows.quantile(each, 0.7, -2.0, 0.8) for each in (from_box, from_bones))
        return np.asarray(np.fmax(*estimates).clip(min=1))

    def _fill(self, index: int, person: Observations, frame_times_s: Floats) -> None:
        """Each tick takes the row that ends it. A row stands for the ticks back to the one before it."""
        time_s, step_s = person.time_s, np.diff(person.time_s, prepend=-np.inf)
        frame = np.searchsorted(frame_times_s, time_s - 1e-6)
        joined = ~np.isnan(person.shift[:, 0]) | (step_s < _NEXT_SAMPLE_S) | (np.diff(frame, prepend=-2) == 1)
        joined &= step_s < LONGEST_STEP_S
        own_tick = tick_of(time_s) - self.first_tick
        ticks = np.arange(max(own_tick[0], 0), min(own_tick[-1] + 1, len(self.recorded)))
        row = np.searchsorted(own_tick, ticks)
        own = own_tick[row] == ticks
        ticks, row, own = (each[own | joined[row]] for each in (ticks, row, own))
        for name in ("box", "likeness", "foreground", "appearance", "flow"):
            getattr(self, name)[index, ticks] = getattr(person, name)[row]
        for name in ("detected", "riding", "pose"):
            getattr(self, name)[index, ticks[own]] = getattr(person, name)[row[own]]
        # Where rows come faster than ticks, all since the last tick's row count.
        since = np.searchsorted(own_tick, own_tick[np.maximum(row - 1, 0)]) + (row > 0)
        travel = np.vstack([np.zeros(2), np.nan_to_num(person.shift).cumsum(axis=0, dtype=np.float64)])
        known_s = np.append(0, np.where(joined & ~np.isnan(person.shift[:, 0]), step_s, 0).cumsum())
        span_s = known_s[row + 1] - known_s[since]
        self.velocity[index, ticks] = (travel[row + 1] - travel[since]) / np.where(
            span_s > 1e-6, span_s, np.nan
        )[:, None]
