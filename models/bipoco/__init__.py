"""Find unusual motion in video: `bipoco.score_video("clip.mp4")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bipoco.pipeline import VideoScorer, score_video

__all__ = ["VideoScorer", "score_video"]


def __getattr__(name: str) -> Any:
    # Lazy, so that the gateway can import the result types without loading ONNX Runtime.
    if name in __all__:
        return getattr(import_module("bipoco.pipeline"), name)
    raise AttributeError(f"module 'bipoco' has no attribute {name!r}")
