"""How long-running calls report that they are alive."""

from collections.abc import Callable

ProgressCallback = Callable[[float], None]
"""Called on the caller's thread with the share done, 0 to 1. Raising from it stops the work."""


def ignore_progress(fraction: float) -> None:
    """The callback of a caller that isn't watching."""


def share(on_progress: ProgressCallback, start: float, size: float) -> ProgressCallback:
    """The callback for a stage that takes up part of the whole."""
    return lambda fraction: on_progress(min(start + size * fraction, 1.0))
