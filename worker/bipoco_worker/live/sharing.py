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

COST_MEMORY_S = 300
_LONGEST_STEP_S = 0.5
"""A longer step between frames holds ones that were left out, and not scored."""


class Cores:
    """A camera under its even share of them never waits. The others take turns, least served first."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._changed = threading.Condition()
        self._shares = WeakSet["Share"]()
        self._waiting: set[Share] = set()
        self._working: dict[Share, bool] = {}

    def share(self) -> Share:
        with self._changed:
            self._shares.add(share := Share(self))
        return share

    @contextmanager
    def turn(self, share: Share) -> Iterator[None]:
        with self._changed:
            if is_over := share.usage(time.monotonic()) > self.count / len(self._shares):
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
        has_room = len(self._working) < self.count or not any(self._working.values())
        now = time.monotonic()
        return has_room and all(share.usage(now) <= other.usage(now) for other in self._waiting)


class Share:
    """One camera's. `cost` is the cores that scoring all of its frames takes, once that is known."""

    def __init__(self, cores: Cores) -> None:
        self._cores = cores
        self.usage_then, self._then = 0.0, time.monotonic()
        self._worked_s = self._video_s = 0.0

    def usage(self, now: float) -> float:
        """The cores that it has lately kept busy."""
        return self.usage_then * math.exp((self._then - now) / USAGE_MEMORY_S)

    @property
    def cost(self) -> float | None:
        return self._worked_s / self._video_s if self._video_s > USAGE_MEMORY_S else None

    def paced(self, frames: Iterable[Frame]) -> Generator[Frame, None, None]:
        """The caller has a turn from each frame until it asks for the next."""
        last_s, decoding_from = 0.0, time.thread_time()
        for frame in frames:
            decoded_s = time.thread_time() - decoding_from
            with self._cores.turn(self):
                began = time.monotonic()
                yield frame
                worked_s = decoded_s + time.monotonic() - began
            now = time.monotonic()
            self.usage_then, self._then = self.usage(now) + worked_s / USAGE_MEMORY_S, now
            step_s = min(frame.time_s - last_s, _LONGEST_STEP_S)
            kept = math.exp(-step_s / COST_MEMORY_S)
            self._worked_s, self._video_s = self._worked_s * kept + worked_s, self._video_s * kept + step_s
            last_s, decoding_from = frame.time_s, time.thread_time()
