"""Keep a few programs running until a signal says stop."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from typing import Self

from bipoco.errors import BipocoError
from bipoco_store.processes.awake_clock import AwakeClock
from bipoco_store.processes.pulse import PIPE_VARIABLE, SHOW_STACK

log = logging.getLogger(__name__)

STOP_PATIENCE_S = 4
RESTART_PAUSE_S = 1
_TICK_S = 0.1

HUNG = os.EX_TEMPFAIL
"""The exit status of a program that found its own work stuck."""

SILENCE_S = 20
"""A program without a pulse for this long is replaced. By then its jobs have gone to other workers."""


@contextmanager
def give_up_on_setup_errors() -> Iterator[None]:
    """For supervised programs: tell the supervisor that starting again won't help."""
    try:
        yield
    except (BipocoError, OSError) as error:
        log.error("%s", error)
        sys.exit(os.EX_CONFIG)


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[str]
    prepare: Callable[[], None] = lambda: None
    relies_on: "Program | None" = None
    """Started afresh too when this one exits with HUNG, since it may be the cause."""


def python_program(name: str, module: str, *arguments: str, relies_on: Program | None = None) -> Program:
    return Program(name, [sys.executable, "-m", module, *arguments], relies_on=relies_on)


class _Child:
    """A program in its own process group, which Ctrl-C doesn't reach, so that parts stop in order."""

    def __init__(self, program: Program) -> None:
        program.prepare()
        self.program = program
        self.started_at = time.monotonic()
        self._pulse, their_end = os.pipe()
        os.set_blocking(self._pulse, False)
        self._heard_at: float | None = None
        # A folder named like a package in the working directory must shadow nothing, in helpers either.
        environment = {**os.environ, PIPE_VARIABLE: str(their_end), "PYTHONSAFEPATH": "1"}
        self.process = subprocess.Popen(
            program.command, stdin=subprocess.DEVNULL, env=environment, pass_fds=[their_end], process_group=0
        )
        os.close(their_end)
        # Kills the group when our end of its pipe closes, as it does even if we die by SIGKILL.
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", "trap '' TERM HUP; read _; kill -s KILL 0"],
            stdin=subprocess.PIPE,
            process_group=self.process.pid,
        )

    def silent_s(self, now: float) -> float:
        """0 until its first pulse."""
        with suppress(BlockingIOError):
            if os.read(self._pulse, 2**16):
                self._heard_at = now
        return 0 if self._heard_at is None else now - self._heard_at

    def kill(self) -> None:
        self._guard.send_signal(signal.SIGCONT)  # The whole group may have been stopped.
        self._guard.communicate()
        self.process.kill()
        self.process.wait()
        os.close(self._pulse)


class Supervisor:
    def __init__(self, silence_s: float = SILENCE_S) -> None:
        self._silence_s = silence_s
        self._clock = AwakeClock()
        self._stages: list[list[_Child]] = []
        self._stopping = False

    def __enter__(self) -> Self:
        for signal_number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            # Under nohup a closed terminal is no reason to stop.
            if signal_number != signal.SIGHUP or signal.getsignal(signal_number) != signal.SIG_IGN:
                signal.signal(signal_number, self._request_stop)
        return self

    def __exit__(self, *exception: object) -> None:
        for stage in reversed(self._stages):
            for child in stage:
                child.process.terminate()
            deadline = time.monotonic() + STOP_PATIENCE_S
            for child in stage:
                with suppress(subprocess.TimeoutExpired):
                    child.process.wait(max(0, deadline - time.monotonic()))
                child.kill()

    def start(self, *programs: Program) -> None:
        """Programs that start together stop together, before those that started earlier."""
        self._stages.append([_Child(program) for program in programs])

    def start_beside(self, *programs: Program) -> None:
        """These stop together with those that were started last."""
        self._stages[-1] += map(_Child, programs)

    def wait_until(self, is_ready: Callable[[], bool]) -> bool:
        """False if a program exits first."""
        while not (self._stopping or is_ready()):
            if any(child.process.poll() is not None for stage in self._stages for child in stage):
                return False
            time.sleep(_TICK_S)
        return True

    def watch(self, until: Callable[[], bool] = lambda: False) -> bool:
        """False if a signal said stop."""
        while not (self._stopping or until()):
            for stage in self._stages:
                stage[:] = map(self._revive, stage)
            time.sleep(_TICK_S)
        return not self._stopping

    def _revive(self, child: _Child) -> _Child:
        status = child.process.poll()
        if status is None and child.silent_s(self._clock.read()) > self._silence_s:
            log.warning("The %s is stopped or frozen", child.program.name)
            child.process.send_signal(SHOW_STACK)
            time.sleep(_TICK_S)
            child.process.kill()
            status = child.process.wait()
        if status == os.EX_CONFIG:
            raise BipocoError(f"The {child.program.name} could not start, for the reason above.")
        if status is None or time.monotonic() - child.started_at < RESTART_PAUSE_S:
            return child
        log.warning("Starting the %s again", child.program.name, extra={"exit_status": status})
        child.kill()
        for other in chain.from_iterable(self._stages) if status == HUNG else ():
            if other.program is child.program.relies_on:
                other.process.kill()
        return _Child(child.program)

    def _request_stop(self, *_: object) -> None:
        self._stopping = True
