"""What changed between two small grey pictures: the camera's aim, parts of the scene, or all of it."""

from dataclasses import dataclass

import cv2
import numpy as np

from bipoco.arrays import Floats, Image

CHANGE_LEVELS = 12
"""Grey levels by which a pixel must change. Averaging into a small picture leaves noise well under this."""

CHANGED_PIXELS = 4
CUT_CORRELATION = 0.5
CORNER_GRID = (6, 8)


@dataclass(frozen=True)
class SceneChange:
    changed: Image
    camera: Floats | None
    cut: bool


def differs(before: Image, after: Image) -> bool:
    return cv2.countNonZero(_changed(before, after)) >= CHANGED_PIXELS


def compare(before: Image, after: Image) -> SceneChange:
    changed = _changed(before, after)
    camera = _camera_motion(before, after) if _is_widespread(changed) else None
    if camera is not None:
        size, border = before.shape[::-1], cv2.BORDER_TRANSPARENT
        before = np.asarray(cv2.warpAffine(before, camera, size, after.copy(), borderMode=border))
        # Resampling blurs `before`, so sharp edges would count as change.
        changed = _changed(*(np.asarray(cv2.blur(picture, (3, 3)), np.uint8) for picture in (before, after)))
    cut = (
        cv2.countNonZero(changed) > 0.3 * changed.size
        and cv2.matchTemplate(before, after, cv2.TM_CCOEFF_NORMED).item() < CUT_CORRELATION
    )
    return SceneChange(changed, camera, bool(cut))


def _changed(before: Image, after: Image) -> Image:
    return np.asarray(cv2.threshold(cv2.absdiff(before, after), CHANGE_LEVELS, 1, cv2.THRESH_BINARY)[1])


def _is_widespread(changed: Image) -> bool:
    """A moving camera changes the edges all over the picture."""
    (rows, columns), (height, width) = CORNER_GRID, changed.shape
    sums = cv2.integral(changed)[:: max(height // rows, 1), :: max(width // columns, 1)]
    cells = sums[1:, 1:] - sums[1:, :-1] - sums[:-1, 1:] + sums[:-1, :-1]
    return bool(np.count_nonzero(cells > 0.005 * changed.size / cells.size) > 0.3 * cells.size)


def _camera_motion(before: Image, after: Image) -> Floats | None:
    """The motion that most of the picture shares. Each cell has one vote, so a near person can't win."""
    corners = _best_corner_of_each_cell(before)
    if len(corners) < 8:
        return None
    followed, found, _ = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy(), winSize=(13, 13))
    if np.mean(np.linalg.norm(followed - corners, axis=1) < 0.15) > 0.3:
        return None
    motion, agree = cv2.estimateAffinePartial2D(corners, followed, ransacReprojThreshold=0.6)
    agreeing = corners[np.logical_and(agree, found).ravel()]
    if motion is None or len(agreeing) < len(corners) / 2 or np.ptp(agreeing[:, 0]) < before.shape[1] / 2:
        return None
    return np.asarray(motion)


def _best_corner_of_each_cell(picture: Image) -> Floats:
    rows, columns = CORNER_GRID
    height, width = picture.shape[0] // rows, picture.shape[1] // columns
    strength = cv2.cornerMinEigenVal(picture, 5)[: rows * height, : columns * width]
    cells = strength.reshape(rows, height, columns, width).swapaxes(1, 2).reshape(rows * columns, -1)
    cell = np.flatnonzero(cells.max(axis=1, initial=0) > 1e-4)
    y, x = np.divmod(cells[cell].argmax(axis=1), width) if len(cell) else (cell, cell)
    return np.column_stack([cell % columns * width + x, cell // columns * height + y]).astype(np.float32)
