"""Find the pose of the person in a box: how to crop them, and which answers to believe."""

import numpy as np

from bipoco.arrays import Floats
from bipoco.boxes import centre, extent, longer_side
from bipoco.networks.poses import Crop, Pose
from bipoco.tracking.picture import Picture
from bipoco.tracks.skeleton import SHOULDERS

CROP_MARGIN = 1.45

SMALLEST_TILTED_PX = 36
"""In smaller boxes, the network finds people lying in cones and bins."""


class PoseSearch:
    """The search for the pose in one box. `crops` are those still worth trying.

    A `hurried` search, as in a crowd, tries only the likeliest tilt of someone who doesn't lie.
    """

    def __init__(
        self, box: Floats, picture: Picture, last_tilt: float = 0.0, *, hurried: bool = False
    ) -> None:
        self.box, self.picture = box, picture
        self.pose: Floats | None = None
        self._refined = False
        width, height = extent(box)
        # The network needs the body upright, and a box doesn't say at which end the head is.
        upright = width < 0.75 * height or longer_side(box) <= SMALLEST_TILTED_PX
        degrees = (0,) if upright else (0, 55, -55) if width < 1.4 * height else (90, -90, 0)
        tilts = (
            sorted(np.radians(degrees), key=lambda tilt: abs(tilt - last_tilt))
            if last_tilt
            else np.radians(degrees)
        )
        tilts = tilts[:1] if hurried and width < 1.4 * height else tilts
        self.crops = [Crop(centre(box), CROP_MARGIN * longer_side(box), tilt) for tilt in tilts]
        self.tilt = 0.0

    def consider(self, pose: Pose) -> None:
        """Take the network's answer for the first of `crops`."""
        crop = self.crops.pop(0)
        if pose.present < 0.5:
            return
        if fits(pose.as_array(), self.box):
            self.pose, self.tilt, self.crops = pose.as_array(), pose.best_crop.tilt, []
        if not self._refined and _is_far(crop, pose.best_crop):
            self._refined = True
            self.crops.insert(0, pose.best_crop)


def fits(pose: Floats, box: Floats) -> bool:
    """A pose is of the person in a box if what was seen of it lies in the box and spans it.

    That holds alike for someone who stands, lies, or is cut by the picture's edge.
    """
    margin = 0.08 * longer_side(box)
    joints, seen = pose[:, :2], pose[:, 2] > 0.5
    inside = np.all((joints > box[:2] - margin) & (joints < box[2:] + margin), axis=1)
    if not (seen & inside)[SHOULDERS].any() or inside[seen].mean() < 0.8:
        return False
    along = int(extent(box).argmax())
    return bool(np.ptp(joints[inside, along]) > 0.5 * longer_side(box))


def _is_far(used: Crop, best: Crop) -> bool:
    turn = abs((best.tilt - used.tilt + np.pi) % (2 * np.pi) - np.pi)
    shift = np.hypot(*(best.centre - used.centre)) / used.side_px
    return bool(turn > 0.5 or shift > 0.2 or best.side_px > 1.5 * used.side_px)
