"""The scene without its people, as far as it has been seen."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats, Image
from bipoco.tracking.picture import Picture

DIFFERENT_LEVELS = 28
"""By how much one colour must differ. A soft shadow stays under it."""

FULL_LIGHT = 190
"""The level of a well-lit scene's bright parts. In a dimmer one, down to half that difference is asked."""

SAME_HUE, LIGHT_CHANGE = 0.15, 0.5
"""Logarithms of ratios of brightness: between the colours, and for all of them."""

SAME_PATTERN = 0.85
_BOX_MARGIN = 0.08
_LOGARITHMS = np.log(np.arange(256, dtype=np.float32) + 8)


class Background:
    def __init__(self, picture: Picture) -> None:
        self._colours = picture.thumbnail.copy()
        self._known = np.zeros(picture.changed.shape, np.uint8)
        self._most_alike = _most_alike(self._colours)
        self._masks: dict[Picture, Image] = {}

    def learn(self, pictures: Sequence[Picture], boxes: Sequence[Floats]) -> None:
        """Take from the last picture all that stood still in these, and that is in nobody's box."""
        last = pictures[-1]
        busy = np.bitwise_or.reduce([picture.changed for picture in pictures])
        empty = 1 - cv2.dilate(busy, np.ones((5, 5), np.uint8))
        for box in boxes:
            empty[last.region(box, _BOX_MARGIN)] = 0
        if any(picture.camera is not None for picture in pictures):
            self._known[:] = 0
        cv2.copyTo(last.thumbnail, empty, self._colours)
        self._known |= empty.astype(np.uint8)
        self._most_alike = _most_alike(self._colours)
        self._masks.clear()

    def relight(self, earlier: Sequence[Picture], after: Picture, boxes: Sequence[Floats]) -> None:
        """Take the scene from a picture in a new light. What people hide changes as the rest has."""
        # Each mask is kept, so the earlier pictures get theirs now, while the old colours still hold.
        masks = [self.foreground(each) for each in earlier]
        hidden = cv2.dilate(masks[-1], np.ones((9, 9), np.uint8)) > 0
        for box in boxes:
            hidden[after.region(box, 3 * _BOX_MARGIN)] = True
        old = np.dstack([self._colours, np.ones(hidden.shape, np.float32)])
        colour_map = np.linalg.lstsq(old[~hidden][::16], after.thumbnail[~hidden][::16])[0]
        self._colours = after.thumbnail.copy()
        self._colours[hidden] = (old[hidden] @ colour_map).clip(0, 255)
        self._most_alike = _most_alike(self._colours)

    def forget(self, picture: Picture, box: Floats) -> None:
        """Someone was there unnoticed, and may have been taken for a part of the scene."""
        self._known[picture.region(box, _BOX_MARGIN)] = 0
        self._masks.clear()

    def foreground(self, picture: Picture) -> Image:
        """1 where something stands before the scene. Where the scene was never seen, 1 where it moves."""
        if picture not in self._masks:
            alike = cv2.inRange(cv2.absdiff(picture.thumbnail, self._colours), np.zeros(3), self._most_alike)
            different = (np.asarray(alike) == 0).view(np.uint8)
            self._masks[picture] = np.asarray(
                cv2.copyTo(different, self._known, picture.changed.copy()), np.uint8
            )
        return self._masks[picture]

    def is_only_light(self, picture: Picture, region: tuple[slice, slice]) -> Bools:
        """Where the scene is merely somewhat darker or brighter, as under a shadow or a new exposure."""
        red, green, blue = cv2.split(
            cv2.LUT(picture.thumbnail[region], _LOGARITHMS) - cv2.LUT(self._colours[region], _LOGARITHMS)
        )
        most, least = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
        return np.asarray(
            (most - least < SAME_HUE) & (np.abs(green) < LIGHT_CHANGE) & (self._known[region] > 0)
        )

    def foreground_share(self, picture: Picture, box: Floats) -> float:
        """Of the part of the box where the scene is known; NaN if that is little."""
        region = picture.region(box)
        known = self._known[region]
        count = np.count_nonzero(known)
        if count <= 0.25 * known.size:
            return np.nan
        return np.count_nonzero(self.foreground(picture)[region] & known) / count

    def shows_through(self, picture: Picture, box: Floats) -> bool:
        """Whether the scene's own pattern is in the box, so that only its light has changed."""
        region = picture.region(box)
        if self._known[region].size < 30 or self._known[region].mean() < 0.5:
            return False
        now, empty = (
            image[region].mean(axis=2)[self._known[region] > 0]
            for image in (picture.thumbnail, self._colours)
        )
        now, empty = now - now.mean(), empty - empty.mean()
        return bool(now @ empty > SAME_PATTERN * np.sqrt((now @ now) * (empty @ empty)))


def _most_alike(scene: Image) -> Floats:
    mean, spread = cv2.meanStdDev(scene)
    light = float(mean.max() + 2 * spread.max()) / FULL_LIGHT
    return np.full(3, DIFFERENT_LEVELS * min(max(light**2, 0.5), 1.0))
