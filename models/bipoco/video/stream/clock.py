"""Put a camera's packets on a clock that never jumps, and tie that clock to the time of day."""

import math
from bisect import bisect_right
from dataclasses import dataclass

from bipoco.video.continuity import MIN_JUMP_S

_LEAST_STEP_S = 0.001
_REORDER_FRAMES = 4
_REVIEW_EVERY_S = 3.0
_DRIFT_S = 0.1
_TIES_KEPT = 10_000


class StreamClock:
    """The camera's own steps, which know nothing of network delays, but for jumps that arrivals disprove."""

    def __init__(self) -> None:
        self._shift_s: float | None = None
        self._stamp_s: float | None = None
        self._latest_s: float | None = None
        self._arrived_s = 0.0
        self._step_s = 0.04

    def time_of(self, stamp_s: float | None, arrived_s: float) -> float:
        """`arrived_s` is on the monotonic clock. The first packet is at 0."""
        waited_s, self._arrived_s = arrived_s - self._arrived_s, arrived_s
        latest_s, repeated = self._latest_s, stamp_s == self._stamp_s
        self._stamp_s = stamp_s
        if latest_s is None:
            time_s, self._shift_s = 0.0, None if stamp_s is None else -stamp_s
        elif stamp_s is None or repeated:
            time_s = latest_s + max(waited_s, _LEAST_STEP_S)
        else:
            if self._shift_s is None or self._is_jump(stamp_s + self._shift_s - latest_s, waited_s):
                self._shift_s = latest_s + max(waited_s, self._step_s) - stamp_s
            time_s = stamp_s + self._shift_s
            if 0 < time_s - latest_s < MIN_JUMP_S:
                self._step_s = time_s - latest_s
        self._latest_s = max(time_s, latest_s or 0)
        return time_s

    def _is_jump(self, step_s: float, waited_s: float) -> bool:
        reorder_s = max(MIN_JUMP_S, _REORDER_FRAMES * self._step_s)
        # A camera that the network holds up drops frames, and sends those on both sides of the hole at once.
        return step_s < -reorder_s or step_s > waited_s + reorder_s + _REVIEW_EVERY_S


@dataclass(frozen=True)
class _Tie:
    from_s: float
    offset_s: float
    not_before: float


class WallClock:
    """Packets are delayed but never early, so those that came soonest tell the time of day best."""

    def __init__(self) -> None:
        self._ties = [_Tie(-math.inf, math.inf, -math.inf)]
        self._least_s = math.inf
        self._review_at = math.inf
        self._is_first_review = True

    def observe(self, time_s: float, arrived_at: float) -> None:
        """`arrived_at` is in seconds since the epoch."""
        offset_s = arrived_at - time_s
        self._least_s = min(self._least_s, offset_s)
        self._review_at = min(self._review_at, arrived_at + _REVIEW_EVERY_S)
        if self._is_first_review:  # A camera may open with a rush of older frames.
            self._ties = [_Tie(-math.inf, self._least_s, -math.inf)]
        if arrived_at >= self._review_at:
            if abs(self._least_s - self._ties[-1].offset_s) > _DRIFT_S:
                tie = _Tie(time_s, self._least_s, self.at(time_s))
                self._ties = [*self._ties[-_TIES_KEPT:], tie]
            self._least_s, self._review_at, self._is_first_review = math.inf, math.inf, False

    def at(self, time_s: float) -> float:
        """Seconds since the epoch; never less for a later time. Any thread may ask."""
        ties = self._ties
        tie = ties[max(0, bisect_right(ties, time_s, key=lambda tie: tie.from_s) - 1)]
        return max(time_s + tie.offset_s, tie.not_before)
