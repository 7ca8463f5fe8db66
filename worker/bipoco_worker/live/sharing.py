"""Share the cores among cameras, so that crowded ones can't starve a quiet room."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING
from weakref import WeakSet

if TYPE_CHECKING:
    from bipoco.video.frame import Frame

USAGE_MEMORY_S = 30
"""Long enough that the few costly seconds of a fall leave a quiet camera under its share."""

TURN_S = 3.0
"""Finding everyone again after a jump costs as much as many frames, so a turn is a run of them."""

COST_MEMORY_S = 300
_LONGEST_STEP_S = 0.5
"""A longer step between frames holds ones that were left out, and not scored."""


class Cores:
    """Cameras take turns, least served first. One that needs far less than others never waits."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._changed = threading.Condition()
        self._shares = WeakSet["Share"]()
        self._waiting: set[Share] = set()
        self._working: set[Share] = set()

    def share(self) -> Share:
        """It starts level with the others, or they would all wait until it had caught up."""
        with self._changed:
            usages = [each.usage(time.monotonic()) for each in self._shares]
            self._shares.add(share := Share(self, sum(usages) / max(len(usages), 1)))
        return share

    def acquire(self, share: Share) -> None:
        with self._changed:
            # A camera that waited measures more than a core, since it pays for every jump.
            costliest = min(max(each.demand for each in self._shares), 1)
            uses_much = share.usage(time.monotonic()) > 0.5 * self.count / len(self._shares)
            if uses_much and share.demand >= 0.5 * costliest:
                self._waiting.add(share)
                self._changed.wait_for(lambda: self._is_next(share))
                self._waiting.remove(share)
                self._working.add(share)
                self._changed.notify_all()

    def release(self, share: Share) -> None:
        with self._changed:
            if share in self._working:
                self._working.remove(share)
                self._changed.notify_all()

    def _is_next(self, share: Share) -> bool:
        has_room = len(self._working) < self.count
        now = time.monotonic()
        return has_room and all(share.usage(now) <= other.usage(now) for other in self._waiting)


class Share:
    """One camera's. `cost` is the cores that scoring all of its frames takes, once that is known."""

    def __init__(self, cores: Cores, usage: float) -> None:
        self._cores = cores
        self.usage_then, self._then = usage, time.monotonic()
        self._worked_s = self._video_s = 0.0
        self._turn_until = -math.inf

    def usage(self, now: float) -> float:
        """The cores that it has lately kept busy."""
        return self.usage_then * math.exp((self._then - now) / USAGE_MEMORY_S)

    @property
    def cost(self) -> float | None:
        return self.demand if self._video_s > USAGE_MEMORY_S else None

    @property
    def demand(self) -> float:
        """The same, from however little has been measured."""
        return self._worked_s / max(self._video_s, 1)

    def paced(self, frames: Iterable[Frame]) -> Generator[Frame, None, None]:
        """The caller works on each frame within a turn. Call `end_turn` before waiting for a frame."""
        last_s, decoding_from = 0.0, time.thread_time()
        try:
            for frame in frames:
                decoded_s = time.thread_time() - decoding_from
                self._keep_or_take_turn()
                began = time.monotonic()
                yield frame
                self.note(decoded_s + time.monotonic() - began, min(frame.time_s - last_s, _LONGEST_STEP_S))
                self._keep_or_take_turn()  # Before the next frame, so that a wait ends in a jump.
                last_s, decoding_from = frame.time_s, time.thread_time()
        finally:
            self.end_turn()

    def end_turn(self) -> None:
        self._turn_until = -math.inf
        self._cores.release(self)

    def _keep_or_take_turn(self) -> None:
        if time.monotonic() > self._turn_until:
            self._cores.release(self)
            self._cores.acquire(self)
            self._turn_until = time.monotonic() + TURN_S

    def note(self, worked_s: float, step_s: float) -> None:
        now, kept = time.monotonic(), math.exp(-step_s / COST_MEMORY_S)
        self.usage_then, self._then = self.usage(now) + worked_s / USAGE_MEMORY_S, now
        self._worked_s, self._video_s = self._worked_s * kept + worked_s, self._video_s * kept + step_s
