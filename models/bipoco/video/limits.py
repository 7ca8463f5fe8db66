"""How large and how long a video may be."""

from dataclasses import dataclass

from bipoco.errors import LimitError


@dataclass(frozen=True)
class VideoLimits:
    max_pixels: int = 4096 * 4096
    """Above 4K and 12-megapixel fisheye cameras. A decoder holds up to 16 frames, so this bounds memory."""

    max_duration_s: float = 24 * 3600.0

    def check_size(self, width: int, height: int) -> None:
        if width * height > self.max_pixels:
            raise LimitError(
                f"The picture is {width}x{height}, over the limit of {self.max_pixels:,} pixels. "
                "Scale the video down."
            )

    def check_duration(self, duration_s: float) -> None:
        if duration_s > self.max_duration_s:
            raise LimitError(
                f"The video is longer than the limit of {self.max_duration_s:g} s. Cut it into parts."
            )


DEFAULT_LIMITS = VideoLimits()

NO_LIMITS = VideoLimits(max_pixels=2**30, max_duration_s=float("inf"))
"""For a video that was already accepted, perhaps under limits higher than the defaults."""
