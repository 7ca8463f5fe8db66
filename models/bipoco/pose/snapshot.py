"""A frame that the pose stage looks at."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from bipoco.arrays import Floats, Image


@dataclass(eq=False)
class Snapshot:
    """Coordinates are those of `picture`.

    picture: (H, W, 3), RGB
    changed: (h, w), 1 where a small copy differs from the snapshot before, apart from the camera's motion
    camera: (2, 3), the affine map that takes the background from the snapshot before to this one
    """

    time_s: float
    picture: Image
    changed: Image
    camera: Floats
    _halvings: dict[int, Image] = field(default_factory=dict)

    @property
    def bounds(self) -> Floats:
        return np.array([0.0, 0.0, self.picture.shape[1], self.picture.shape[0]])

    def camera_shift(self, point: Floats) -> Floats:
        return np.asarray(self.camera[:, :2] @ point + self.camera[:, 2] - point)

    def region(self, box: Floats) -> tuple[slice, slice]:
        """The rows and columns of `changed` that a box covers."""
        left, top, right, bottom = np.maximum(box * self.changed.shape[1] / self.picture.shape[1], 0)
        return slice(int(top), int(bottom) + 1), slice(int(left), int(right) + 1)

    def changed_share(self, box: Floats) -> float:
        changed = self.changed[self.region(box)]
        return cv2.countNonZero(changed) / changed.size if changed.size else 0.0

    def colours(self, box: Floats) -> Floats:
        """The mean colours of the chest, the hips and the legs of the person in a box."""
        left, top, width, height = *box[:2], *(box[2:] - box[:2])
        to_picture = np.array([[width / 12, 0, left + width / 3], [0, height / 16, top + height / 6]])
        return np.asarray(self.cut_out(to_picture, (5, 12)).reshape(3, -1, 3).mean(axis=1))

    def cut_out(self, to_picture: Floats, size: tuple[int, int], border: int = cv2.BORDER_REPLICATE) -> Image:
        """Sample through a (2, 3) map from the cut-out's pixels, at a scale that doesn't alias."""
        level = max(int(np.log2(np.hypot(*to_picture[:, 0])) + 0.4), 0)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        source = self._halved(level)
        return np.asarray(cv2.warpAffine(source, to_picture / 2**level, size, flags=flags, borderMode=border))

    def _halved(self, times: int) -> Image:
        if times == 0:
            return self.picture
        if times not in self._halvings:
            self._halvings[times] = np.asarray(cv2.pyrDown(self._halved(times - 1)))
        return self._halvings[times]
