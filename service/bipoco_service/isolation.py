"""Run what decodes users' files in helper processes, where a crash or a hang can't reach the gateway."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

from anyio import CapacityLimiter, to_thread

from bipoco.errors import BipocoError
from bipoco_store.processes.supervisor import python_program

Answer = TypeVar("Answer")

HELPER_COUNT = 3
TIMEOUT_S = 30


class HelperLostError(BipocoError):
    """The helper crashed or ran out of time."""


class _Helper:
    def __init__(self) -> None:
        self._pipe, their_end = Pipe()
        with their_end:
            command = python_program("helper", __name__, str(their_end.fileno())).command
            self.process = subprocess.Popen(command, pass_fds=[their_end.fileno()])

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        self._pipe.close()

    def call(self, function: Callable[[], Any], timeout_s: float) -> tuple[Any, Exception | None]:
        try:
            self._pipe.send(function)
            if not self._pipe.poll(timeout_s):
                raise TimeoutError
            answer, error = self._pipe.recv()
        except (EOFError, OSError) as cause:
            self.close()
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

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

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
            if helper.process.poll() is None:
                return helper


def _answer_calls(pipe: Connection) -> None:
    while True:
        try:
            function = pipe.recv()
        except EOFError:
            return
        try:
            pipe.send((function(), None))
        except Exception as error:
            pipe.send((None, error))


if __name__ == "__main__":
    _answer_calls(Connection(int(sys.argv[1])))
