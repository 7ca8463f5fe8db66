"""Judge others' silence only by the time in which we could have heard them."""

import time

LONGEST_STEP_S = 1.5


class AwakeClock:
    """Read it often. A longer wait between readings, as when the machine was paused, counts for little."""

    def __init__(self) -> None:
        self._last = time.monotonic()
        self._awake_s = 0.0

    def read(self) -> float:
        now = time.monotonic()
        self._awake_s += min(now - self._last, LONGEST_STEP_S)
        self._last = now
        return self._awake_s
