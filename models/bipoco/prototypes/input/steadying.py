"""Take a camera's shake out of a pair of pictures."""

import cv2
import numpy as np

from bipoco.arrays import Floats, Image

_TILES = 8
_LEAST_CORNER = 2e-5
_LEAST_AGREEING = 12
_AGREES_PIXELS = 0.4
_STILL_PIXELS = 0.08
_STILL_SHARE = 0.25
_LEAST_SPREAD = 0.4
"""The share of the picture that agreeing corners must span. In less, they may all lie on the performer."""


def steadied(before: Image, after: Image) -> Image:
    """The grey picture `before`, moved as the camera moved, if the background shows that it did."""
    corners = _corners(before)
    if len(corners) < _LEAST_AGREEING:
        return before
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, corners, corners.copy(), winSize=(15, 15), maxLevel=2
    )
    corners, moved = corners[found.ravel() == 1], moved[found.ravel() == 1]
    still = np.linalg.norm(moved - corners, axis=1) < _STILL_PIXELS
    if len(corners) < _LEAST_AGREEING or still.mean() > _STILL_SHARE:
        return before
    shake, agrees = cv2.estimateAffinePartial2D(corners, moved, ransacReprojThreshold=_AGREES_PIXELS)
    if shake is None or agrees.sum() < _LEAST_AGREEING:
        return before
    if cv2.contourArea(cv2.convexHull(corners[agrees.ravel() == 1])) < _LEAST_SPREAD * before.size:
        return before
    # The rim that the move uncovers is taken from `after`, so that it shows no change.
    size = after.shape[1], after.shape[0]
    return np.asarray(
        cv2.warpAffine(before, shake, size, after.copy(), cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT), np.uint8
    )


def _corners(picture: Image) -> Floats:
    """(N, 2), the best corner of each tile that has one, so that a textured performer gets no more votes."""
    height, width = (side // _TILES for side in picture.shape)
    strength = cv2.cornerMinEigenVal(picture, 5)[: height * _TILES, : width * _TILES]
    tiles = strength.reshape(_TILES, height, _TILES, width).swapaxes(1, 2).reshape(_TILES**2, -1)
    tile = np.flatnonzero(tiles.max(axis=1) > _LEAST_CORNER)
    row, column = np.divmod(tiles[tile].argmax(axis=1), width)
    return np.column_stack([tile % _TILES * width + column, tile // _TILES * height + row]).astype(np.float32)
