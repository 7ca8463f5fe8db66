"""What decoding a recording showed of it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class VideoInfo:
    """Measured while decoding, not read from the header. The size is the one a player shows."""

    width: int
    height: int
    frames: int
    fps: float
    duration_s: float


@dataclass(frozen=True)
class Gap:
    """A stretch of the recording that could not be read."""

    start_s: float
    end_s: float
