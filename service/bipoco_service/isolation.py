"""Run what decodes users' files in helper processes, where a crash or a hang can't reach the gateway."""

import asyncio
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import TypeVar

from anyio import BrokenWorkerProcess, CapacityLimiter, fail_after, to_process
from anyio.from_thread import BlockingPortal, start_blocking_portal

from bipoco.errors import BipocoError

Answer = TypeVar("Answer")

HELPER_COUNT = 3
TIMEOUT_S = 30


class HelperLostError(BipocoError):
    """The helper crashed or ran out of time."""


class Isolation:
    """AnyIO's process pool, on an event loop of its own so that plain threads can use it too."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self._starting = threading.Lock()
        self._started: BlockingPortal | None = None
        self._turns = CapacityLimiter(HELPER_COUNT)

    @property
    def _portal(self) -> BlockingPortal:
        """Started on first use. Left open by a gateway that fails to start, it would hang Python's exit."""
        with self._starting:
            if self._started is None:
                self._started = self._cleanup.enter_context(start_blocking_portal())
            return self._started

    async def run(
        self, function: Callable[..., Answer], *arguments: object, timeout_s: float = TIMEOUT_S
    ) -> Answer:
        """Cancelling it ends the helper."""
        return await asyncio.wrap_future(
            self._portal.start_task_soon(self._run, function, arguments, timeout_s)
        )

    def call(
        self, function: Callable[..., Answer], *arguments: object, timeout_s: float = TIMEOUT_S
    ) -> Answer:
        answer: Answer = self._portal.call(self._run, function, arguments, timeout_s)
        return answer

    def close(self) -> None:
        if self._started:
            self._started.call(self._started.stop, True)
        self._cleanup.close()

    async def _run(
        self, function: Callable[..., Answer], arguments: tuple[object, ...], timeout_s: float
    ) -> Answer:
        async with self._turns:  # Taken here, so that the wait for a helper doesn't count against the time.
            try:
                with fail_after(timeout_s):
                    return await to_process.run_sync(
                        function, *arguments, cancellable=True, limiter=CapacityLimiter(1)
                    )
            except (TimeoutError, BrokenWorkerProcess) as cause:
                raise HelperLostError("The file could not be read in time, or crashed its reader.") from cause
