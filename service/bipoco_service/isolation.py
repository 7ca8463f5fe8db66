"""Run what decodes users' files in helper processes, where a crash or a hang can't reach the gateway."""

import multiprocessing
import signal
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread

from bipoco.errors import BipocoError

Answer = TypeVar("Answer")

HELPER_COUNT = 3
TIMEOUT_S = 30


class HelperLostError(BipocoError):
    """The helper crashed or ran out of time."""


class _Helper:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, their_end = context.Pipe()
        self.process = context.Process(target=_answer_calls, args=(their_end,), daemon=True)
        self.process.start()
        their_end.close()

    def call(self, function: Callable[[], Any], timeout_s: float) -> tuple[Any, Exception | None]:
        try:
            self._pipe.send(function)
            if not self._pipe.poll(timeout_s):
                raise TimeoutError
            answer, error = self._pipe.recv()
        except (EOFError, OSError) as cause:
            self.process.kill()
            self.process.join()
            raise HelperLostError("The file could not be read in time, or crashed its reader.") from cause
        return answer, error


class Isolation:
    """Helpers start when first needed, and are used again."""

    def __init__(self) -> None:
        self._idle: list[_Helper] = []
        self._limiter = CapacityLimiter(HELPER_COUNT)

    async def run(
        self, function: Callable[..., Answer], *arguments: object, timeout_s: float = TIMEOUT_S
    ) -> Answer:
        call = partial(function, *arguments)
        return await to_thread.run_sync(self._run, call, timeout_s, limiter=self._limiter)

    def _run(self, call: Callable[[], Answer], timeout_s: float) -> Answer:
        helper = self._take_helper()
        answer: Answer
        answer, error = helper.call(call, timeout_s)
        self._idle.append(helper)
        if error:
            raise error
        return answer

    def _take_helper(self) -> _Helper:
        while True:
            try:
                helper = self._idle.pop()
            except IndexError:
                return _Helper()
            if helper.process.is_alive():
                return helper


def _answer_calls(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    while True:
        try:
            function = pipe.recv()
        except EOFError:
            return
        try:
            pipe.send((function(), None))
        except Exception as error:
            pipe.send((None, error))
