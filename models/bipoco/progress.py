"""How long-running calls report that they are alive."""

from collections.abc import Callable

ProgressCallback = Callable[[float], None]
"""Called on the caller's thread with the share done, 0 to 1. Raising from it stops the work."""


def ignore_progress(fraction: float) -> None:
    """The callback of a caller that isn't watching."""
