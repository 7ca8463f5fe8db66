"""What the tracker hands on."""

from dataclasses import dataclass

from bipoco.arrays import Floats
from bipoco.pose.snapshot import Snapshot


@dataclass(eq=False, slots=True)
class Sighting:
    """A person at one moment, in the snapshots' pixels.

    leg: counts up each time that the person was lost and found again
    travelled: (2,), their own motion so far in this leg, free of camera shake and of the detector's jitter
    certain: the box was checked to hold the person
    detections: how many confident ones this leg has had so far
    riding: the confidence of a bicycle under them; NaN between detections
    pose: (17, 3), x, y and confidence
    hidden: mostly behind someone nearer, or otherwise out of sight
    still: unchanged since an earlier sighting, whose pose this one repeats
    """

    track_id: int
    leg: int
    time_s: float
    box: Floats
    travelled: Floats
    certain: bool
    detections: int
    riding: float = float("nan")
    pose: Floats | None = None
    hidden: bool = False
    still: bool = False
    snapshot: Snapshot | None = None
