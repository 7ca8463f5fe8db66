"""Progress over the stages of learning and scoring."""

from bipoco.progress import ProgressCallback


def share(on_progress: ProgressCallback, start: float, size: float) -> ProgressCallback:
    """The callback for a stage that takes up part of the whole."""
    return lambda fraction: on_progress(min(start + size * fraction, 1.0))
