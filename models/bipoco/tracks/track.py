"""One person followed through time."""

from dataclasses import dataclass, replace

from bipoco.arrays import Bools, Floats, check_shapes
from bipoco.tracks.skeleton import JOINT_COUNT


@dataclass(frozen=True)
class Track:
    """Samples may be unevenly spaced.

    time_s: (T,), strictly rising
    joints: (T, 17, 2), pixels; finite, but meaningless where the confidence is 0
    confidence: (T, 17), 0 to 1; 0 marks a missing joint
    height_px: (T,), how tall the whole person would stand in the picture
    """

    id: int
    time_s: Floats
    joints: Floats
    confidence: Floats
    height_px: Floats

    def __post_init__(self) -> None:
        count = len(self.time_s)
        check_shapes(
            self, joints=(count, JOINT_COUNT, 2), confidence=(count, JOINT_COUNT), height_px=(count,)
        )

    def __len__(self) -> int:
        return len(self.time_s)

    def __getitem__(self, rows: slice | Bools) -> "Track":
        return Track(
            self.id, self.time_s[rows], self.joints[rows], self.confidence[rows], self.height_px[rows]
        )

    def moved(self, shift: Floats) -> "Track":
        """`shift` is (T, 2)."""
        return replace(self, joints=self.joints + shift[:, None])
