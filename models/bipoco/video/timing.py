"""Give frames strictly rising times, whatever their timestamps do."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from bipoco.video.decoding import Decoded

LOOKAHEAD_FRAMES = 8
"""Covers the longest usual run of B-frames."""

_MIN_STEP_S = 1e-4
_MIN_SQUEEZE = 0.4


class FrameClock:
    def __init__(self, nominal_fps: float) -> None:
        self._nominal_step_s = 1 / nominal_fps
        self._steps_s = deque[float](maxlen=15)
        self._last_s: float | None = None
        self._offset_s = 0.0

    @property
    def step_s(self) -> float:
        """The usual time between the latest frames."""
        return median(self._steps_s) if self._steps_s else self._nominal_step_s

    @property
    def is_steady(self) -> bool:
        """Whether the latest frames came at a constant rate, but for a few."""
        usual_s = self.step_s
        on_time = sum(abs(step_s - usual_s) < 0.2 * usual_s for step_s in self._steps_s)
        return on_time >= max(5, 0.7 * len(self._steps_s))

    def run(self, frames: Iterable[Decoded]) -> Iterator[tuple[Decoded, float]]:
        """While a frame is out, `step_s` and `is_steady` describe the frames before it."""
        waiting = deque[Decoded]()
        stamps_s = deque[float | None]()
        for frame in frames:
            waiting.append(frame)
            stamps_s.append(frame.stamp_s)
            if len(waiting) > LOOKAHEAD_FRAMES:
                yield from self._release(waiting.popleft(), stamps_s)
        while waiting:
            yield from self._release(waiting.popleft(), stamps_s)

    def _release(self, frame: Decoded, stamps_s: deque[float | None]) -> Iterator[tuple[Decoded, float]]:
        if self._last_s is None:
            self._learn_first_step(stamps_s)
        self._bring_earliest_forward(stamps_s)
        time_s = self._time_of(stamps_s.popleft(), stamps_s)
        yield frame, time_s
        if self._last_s is not None:
            self._steps_s.append(time_s - self._last_s)
        self._last_s = time_s

    def _learn_first_step(self, stamps_s: deque[float | None]) -> None:
        """A time-lapse recording may still declare the camera's full rate."""
        if len(stamps_s) > 2 and None not in stamps_s:
            known_s = sorted(stamp for stamp in stamps_s if stamp is not None)
            step_s = median(later - earlier for earlier, later in pairwise(known_s))
            if step_s >= _MIN_STEP_S:
                self._nominal_step_s = step_s

    def _is_ahead(self, stamp_s: float) -> bool:
        return self._last_s is None or stamp_s + self._offset_s >= self._last_s + _MIN_STEP_S

    def _bring_earliest_forward(self, stamps_s: deque[float | None]) -> None:
        """In AVI, and in MP4 made from a raw stream, B-frames carry their times in decoding order."""
        first_s = stamps_s[0]
        if first_s is None or not self._is_ahead(first_s):
            return
        earliest_s = min(stamp for stamp in stamps_s if stamp is not None and self._is_ahead(stamp))
        stamps_s[stamps_s.index(earliest_s)] = first_s
        stamps_s[0] = earliest_s

    def _time_of(self, stamp_s: float | None, later_s: Iterable[float | None]) -> float:
        if self._last_s is None:
            return stamp_s or 0.0
        if stamp_s is not None and self._is_ahead(stamp_s):
            return stamp_s + self._offset_s
        # Missing or repeated: share out the time up to the next good timestamp, if that leaves room.
        for steps, later in enumerate(later_s, 2):
            if later is not None and self._is_ahead(later):
                step_s = (later + self._offset_s - self._last_s) / steps
                if step_s >= max(_MIN_SQUEEZE * self.step_s, _MIN_STEP_S):
                    return self._last_s + min(step_s, 2 * self.step_s)
                break
        time_s = self._last_s + self.step_s
        if stamp_s is not None:
            self._offset_s = time_s - stamp_s
        return time_s
