"""Take a camera's shake out of its pictures."""

import cv2
import numpy as np

from bipoco.arrays import Floats, Image

_TILES = 8
_LEAST_CORNER = 2e-5
_LEAST_AGREEING = 12
_AGREES_PIXELS = 0.4
_STILL_SHARE = 0.25
_LEAST_SPREAD = 0.4
"""The share of the picture that agreeing corners must span. In less, they may all lie on the performer."""


class View:
    """A grey picture, into whose view others can be moved."""

    def __init__(self, picture: Image) -> None:
        self.picture = picture
        self._corners = _corners(picture)

    def steadied(self, picture: Image, rim: Image, still_px: float) -> Image:
        """`picture` with the camera's move undone, if its background shows one of more than `still_px`.

        What the move uncovers is taken from `rim`, so that it shows no change.
        """
        grey = (
            picture if picture.ndim == 2 else np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), np.uint8)
        )
        if (shake := self._shake(grey, still_px)) is None:
            return picture
        size, flags = (grey.shape[1], grey.shape[0]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(
            cv2.warpAffine(picture, shake, size, rim.copy(), flags, cv2.BORDER_TRANSPARENT), np.uint8
        )

    def _shake(self, grey: Image, still_px: float) -> Floats | None:
        if len(corners := self._corners) < _LEAST_AGREEING:
            return None
        moved, found, _ = cv2.calcOpticalFlowPyrLK(
            self.picture, grey, corners, corners.copy(), winSize=(15, 15), maxLevel=2
        )
        corners, moved = corners[found.ravel() == 1], moved[found.ravel() == 1]
        if (
            len(corners) < _LEAST_AGREEING
            or (np.linalg.norm(moved - corners, axis=1) < still_px).mean() > _STILL_SHARE
        ):
            return None
        shake, agrees = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=_AGREES_PIXELS)
        if shake is None or agrees.sum() < _LEAST_AGREEING:
            return None
        spread = cv2.contourArea(cv2.convexHull(corners[agrees.ravel() == 1])) / grey.size
        return np.asarray(shake, float) if spread >= _LEAST_SPREAD else None


def _corners(picture: Image) -> Floats:
    """(N, 2), the best corner of each tile that has one, so that a textured performer gets no more votes."""
    height, width = (side // _TILES for side in picture.shape)
    strength = cv2.cornerMinEigenVal(picture, 5)[: height * _TILES, : width * _TILES]
    tiles = strength.reshape(_TILES, height, _TILES, width).swapaxes(1, 2).reshape(_TILES**2, -1)
    tile = np.flatnonzero(tiles.max(axis=1) > _LEAST_CORNER)
    row, column = np.divmod(tiles[tile].argmax(axis=1), width)
    return np.column_stack([tile % _TILES * width + column, tile // _TILES * height + row]).astype(np.float32)
