"""Put a file's packets on one clock, through pauses, wild timestamps and clocks that were set anew."""

from collections import deque
from collections.abc import Iterable
from statistics import median

MAX_REORDER_FRAMES = 16
MIN_JUMP_S = 1.0

MAX_PAUSE_S = 3600.0
"""A longer pause is taken for a setting of the clock, where the format allows one at any point."""

DAY_S = 24 * 3600.0
"""In the other formats it is taken for one only if the recording would otherwise run past this."""

_USUAL_STEP_S = 0.04


class Continuity:
    """Times count from the first packet. `offset_s` is what is added to the file's own at present."""

    def __init__(self, clock_may_jump: bool) -> None:
        self.offset_s: float | None = None
        self.latest_s = 0.0
        self.resets_s: list[float] = []
        self._clock_may_jump = clock_may_jump
        self._previous_s: float | None = None
        self._steps_s = deque[float](maxlen=15)
        self._before_jump: tuple[float, float] | None = None
        self._stragglers = 0

    def resume(self) -> None:
        """After a seek, the next timestamp is believed."""
        self._previous_s, self._stragglers = None, 0

    def time_of(self, stamp_s: float, following_s: Iterable[float | None]) -> float | None:
        """None for a wild timestamp. `following_s` are those of the next packets, in decoding order."""
        if self.offset_s is None:
            self.offset_s = -stamp_s
        time_s: float | None = stamp_s + self.offset_s
        assert time_s is not None
        if self._previous_s is None:
            self.latest_s = time_s
        elif abs(time_s - self.latest_s) > MIN_JUMP_S and abs(time_s - self.latest_s) > self._reorder_s:
            if (straggler_s := self._as_straggler(stamp_s)) is not None:
                return straggler_s
            time_s = self._after_jump(
                stamp_s, self.offset_s, [each for each in following_s if each is not None]
            )
            if time_s is None:
                return None
        if self._previous_s is not None and time_s != self._previous_s:
            self._steps_s.append(abs(time_s - self._previous_s))
        self._previous_s, self.latest_s = time_s, max(self.latest_s, time_s)
        return time_s

    @property
    def _reorder_s(self) -> float:
        return max(MIN_JUMP_S, MAX_REORDER_FRAMES * median(self._steps_s or [0]))

    def _as_straggler(self, stamp_s: float) -> float | None:
        """B-frames from before a jump may be stored after the first frame that follows it."""
        if self._stragglers and self._before_jump:
            offset_s, latest_s = self._before_jump
            if abs(stamp_s + offset_s - latest_s) <= self._reorder_s:
                self._stragglers -= 1
                return stamp_s + offset_s
        return None

    def _after_jump(self, stamp_s: float, offset_s: float, following_s: list[float]) -> float | None:
        reach_s = self._reorder_s
        in_line_s = [
            each + offset_s for each in following_s if abs(each + offset_s - self.latest_s) <= reach_s
        ]
        if in_line_s and abs(following_s[-1] + offset_s - self.latest_s) <= reach_s + self._span_s(
            following_s
        ):
            return None  # The packets after it carry on as before.
        self._before_jump, self._stragglers = (offset_s, self.latest_s), len(in_line_s)
        time_s = stamp_s + offset_s
        pause_s = time_s - self.latest_s
        if pause_s > 0 and not (pause_s > MAX_PAUSE_S and (self._clock_may_jump or time_s > DAY_S)):
            return time_s
        resumes_s = max([self.latest_s, *in_line_s]) + min(self._steps_s, default=_USUAL_STEP_S)
        alike_s = [each for each in [stamp_s, *following_s] if abs(each - stamp_s) <= reach_s]
        self.offset_s = resumes_s - min(alike_s)
        self.resets_s.append(resumes_s)
        return stamp_s + self.offset_s

    def _span_s(self, following_s: list[float]) -> float:
        return len(following_s) * min(self._steps_s, default=_USUAL_STEP_S)
