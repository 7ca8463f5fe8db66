"""The tracker's options."""

import hashlib
from dataclasses import dataclass

from bipoco.tracking.appearance import PROMPT_EMBEDDINGS

REVISION = 24
"""Raise it when the same frames and the same answers of the networks would give other observations."""


@dataclass(frozen=True)
class TrackerSettings:
    """Distances are in body sizes, the longer side of a person's box."""

    sample_rate_hz: float = 10.0
    """How many pictures a second people are followed through."""

    samples_per_interval: int = 4
    """The detector can look at the last picture of each interval."""

    longest_step_s: float = 1.05
    """Nobody can be followed across a longer gap between frames."""

    longest_unsettled_s: float = 0.8
    """How long a doubtful path may wait for the detector to correct it. This is the tracker's look-ahead."""

    moving_look_s: float = 1.6
    """Between looks of the detector while people move and are easy to follow."""

    idle_look_s: float = 4.8
    """Between looks while only leaves, screens or a clock in the picture move."""

    whole_look_s: float = 9.6
    """For this long after a look at the whole picture, others may cover only the people and the motion."""

    same_place: float = 0.25
    """A detection this near to where someone was followed is that person."""

    same_person: float = 0.6
    """So is one this near, if it has their colours."""

    certain_likeness: float = 0.65
    """Someone who looks less like their last detection has turned, bent or been hidden."""

    most_misses: int = 3
    """How many looks in a row may miss someone who has no silhouette to show for it."""

    lost_for_s: float = 2.5
    """How long someone who was lost can still get their track id back."""

    pose_spacing_s: float = 0.2
    """Between the poses of someone who moves."""

    poses_per_s: float = 20.0
    """The most for the whole picture. In a crowd, the liveliest people get them."""

    @property
    def version(self) -> str:
        digest = hashlib.sha256(repr(self).encode() + PROMPT_EMBEDDINGS.read_bytes())
        return f"{REVISION}-{digest.hexdigest()[:6]}"
