"""Share the cores among cameras, so that crowded ones can't starve a quiet room."""

from __future__ import annotations

import math
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from weakref import WeakSet

if TYPE_CHECKING:
    from bipoco.video.frame import Frame

USAGE_MEMORY_S = 30
"""Long enough that the few costly seconds of a fall leave a quiet camera under its share."""

TURN_S = 3.0
"""Finding everyone again after a jump costs as much as many frames, so a turn is a run of them."""

COST_MEMORY_S = 300
_CAUGHT_UP_S = 0.02
_LONGEST_STEP_S = 0.5
"""A longer step between frames holds ones that were left out, and not scored."""


class Cores:
    """Cameras take turns, least served first. One that needs far less than others never waits."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._changed = threading.Condition()
        self._shares = WeakSet["Share"]()
        self._waiting: set[Share] = set()
        self._working: dict[Share, bool] = {}

    @property
    def is_wanted(self) -> bool:
        return bool(self._waiting)

    def share(self) -> Share:
        """It starts level with the others, or they would all wait until it had caught up."""
        with self._changed:
            usages = [each.usage(time.monotonic()) for each in self._shares]
            self._shares.add(share := Share(self, sum(usages) / max(len(usages), 1)))
        return share

    @contextmanager
    def turn(self, share: Share) -> Iterator[None]:
        with self._changed:
            # A camera that waited measures more than a core, since it pays for every jump.
            costliest = min(max(each.demand for each in self._shares), 1)
            uses_much = share.usage(time.monotonic()) > 0.5 * self.count / len(self._shares)
            if is_over := uses_much and share.demand >= 0.5 * costliest:
                self._waiting.add(share)
                self._changed.wait_for(lambda: self._is_next(share))
                self._waiting.remove(share)
                self._changed.notify_all()
            self._working[share] = is_over
        try:
            yield
        finally:
            with self._changed:
                del self._working[share]
                self._changed.notify_all()

    def _is_next(self, share: Share) -> bool:
        has_room = sum(self._working.values()) < self.count
        now = time.monotonic()
        return has_room and all(share.usage(now) <= other.usage(now) for other in self._waiting)


class Share:
    """One camera's. `cost` is the cores that scoring all of its frames takes, once that is known."""

    def __init__(self, cores: Cores, usage: float) -> None:
        self._cores = cores
        self.usage_then, self._then = usage, time.monotonic()
        self._worked_s = self._video_s = 0.0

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
        """The caller works on each frame within a turn."""
        last_s, waiting = 0.0, iter(frames)
        while True:
            with self._cores.turn(self):
                until = time.monotonic() + TURN_S
                while time.monotonic() < until:
                    asked, decoding_from = time.monotonic(), time.thread_time()
                    if (frame := next(waiting, None)) is None:
                        return
                    began, decoded_s = time.monotonic(), time.thread_time() - decoding_from
                    yield frame
                    self.note(
                        decoded_s + time.monotonic() - began, min(frame.time_s - last_s, _LONGEST_STEP_S)
                    )
                    last_s = frame.time_s
                    if began - asked - decoded_s > _CAUGHT_UP_S and self._cores.is_wanted:
                        break

    def note(self, worked_s: float, step_s: float) -> None:
        now, kept = time.monotonic(), math.exp(-step_s / COST_MEMORY_S)
        self.usage_then, self._then = self.usage(now) + worked_s / USAGE_MEMORY_S, now
        self._worked_s, self._video_s = self._worked_s * kept + worked_s, self._video_s * kept + step_s
