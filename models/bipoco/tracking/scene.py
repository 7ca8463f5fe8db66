"""What changed between two small grey pictures: the camera's aim, the light, parts of the scene, or all."""

from dataclasses import dataclass

import cv2
import numpy as np

from bipoco.arrays import Floats, Image

CHANGE_LEVELS = 12
"""Grey levels by which a pixel must change. Averaging into a small picture leaves noise well under this."""

CHANGED_PIXELS = 4
CUT_CORRELATION = 0.5
SAME_EDGES = 0.45
CORNER_GRID = (6, 8)


@dataclass(frozen=True)
class SceneChange:
    changed: Image
    camera: Floats | None = None
    cut: bool = False
    relit: bool = False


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
    if cv2.countNonZero(changed) <= 0.3 * changed.size:
        return SceneChange(changed, camera)
    if _is_only_light(before, after, changed):
        return SceneChange(np.zeros_like(changed), relit=True)
    return SceneChange(changed, camera, cut=correlation(before, after) < CUT_CORRELATION)


def correlation(before: Image | Floats, after: Image | Floats) -> float:
    return float(cv2.matchTemplate(before, after, cv2.TM_CCOEFF_NORMED).item())


def _is_only_light(before: Image, after: Image, changed: Image) -> bool:
    """Under another lamp or under infrared, the edges still run the same way where the picture changed."""
    slopes = [
        (cv2.Sobel(each, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(each, cv2.CV_32F, 0, 1))[changed > 0]
        for each in (before, after)
    ]
    # Doubling the angle makes an edge the same whichever side is brighter.
    first, second = (slope**2 / (np.abs(slope) ** 2 + np.median(np.abs(slope)) ** 2 + 1) for slope in slopes)
    first, second = first - first.mean(), second - second.mean()
    return bool(np.vdot(first, second).real > SAME_EDGES * np.linalg.norm(first) * np.linalg.norm(second))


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
