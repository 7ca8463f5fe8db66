"""A supervised program's sign of life, by which its supervisor tells that it is stopped or frozen."""

import faulthandler
import os
import signal
import threading
import time
from contextlib import suppress

PIPE_VARIABLE = "BIPOCO_PULSE_PIPE"
SHOW_STACK = signal.SIGUSR1
_PERIOD_S = 0.5


def start_pulse() -> None:
    """Call once the slow start is over. From then on, the program is replaced if it falls silent."""
    # Its handler runs outside the interpreter, so it works even when native code hangs holding the GIL.
    faulthandler.register(SHOW_STACK)
    if pipe := os.environ.pop(PIPE_VARIABLE, None):
        threading.Thread(target=_beat, args=(int(pipe),), daemon=True).start()


def _beat(pipe: int) -> None:
    with suppress(BrokenPipeError):
        while os.write(pipe, b"."):
            time.sleep(_PERIOD_S)
