"""Find falls, runs, riders and fights in video: `bipoco.score_video("clip.mp4")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bipoco.pipeline import VideoScorer, score_video
    from bipoco.track_pipeline import score_tracks

__all__ = ["VideoScorer", "score_tracks", "score_video"]

_HOMES = {"VideoScorer": "pipeline", "score_video": "pipeline", "score_tracks": "track_pipeline"}


def __getattr__(name: str) -> Any:
    # Lazy, so that the gateway can import the result types without loading ONNX Runtime.
    if name in _HOMES:
        return getattr(import_module(f"bipoco.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'bipoco' has no attribute {name!r}")
