"""Geometry of boxes, each (left, top, right, bottom) along the last axis."""

import math

import numpy as np

from bipoco.arrays import Floats


def centre(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def extent(boxes: Floats) -> Floats:
    """Width and height."""
    return boxes[..., 2:] - boxes[..., :2]


def longer_side(box: Floats) -> float:
    left, top, right, bottom = box.tolist()
    return float(max(right - left, bottom - top))


def area(boxes: Floats) -> Floats:
    sides = np.maximum(extent(boxes), 0)
    return np.asarray(sides[..., 0] * sides[..., 1])


def moved(boxes: Floats, shift: Floats) -> Floats:
    return np.asarray(boxes + np.concatenate([shift, shift], axis=-1))


def widened(box: Floats, reach_px: float) -> Floats:
    return np.asarray(box + reach_px * np.array([-1, -1, 1, 1]))


def shared_area(first: Floats, second: Floats) -> Floats:
    top_left = np.maximum(first[..., :2], second[..., :2])
    bottom_right = np.minimum(first[..., 2:], second[..., 2:])
    return area(np.concatenate([top_left, bottom_right], axis=-1))


def overlap(first: Floats, second: Floats) -> Floats:
    """Intersection over union."""
    shared = shared_area(first, second)
    return shared / np.maximum(area(first) + area(second) - shared, 1e-9)


def share_inside(inner: Floats, outer: Floats) -> Floats:
    return shared_area(inner, outer) / np.maximum(area(inner), 1e-9)


def distance(first: Floats, second: Floats) -> float:
    """Between centres, in body sizes. A different size counts as distance too."""
    (left, top, right, bottom), (x0, y0, x1, y1) = first.tolist(), second.tolist()
    one, other = max(right - left, bottom - top, 1e-9), max(x1 - x0, y1 - y0, 1e-9)
    apart = math.hypot(left + right - x0 - x1, 0.7 * (top + bottom - y0 - y1)) / 2 / max(one, other)
    return float(apart + 0.4 * abs(math.log(one / other)))


def body_shift(before: Floats, after: Floats) -> Floats:
    """How far the body in a box moved: as far as both sides did.

    One side alone moves when a limb stretches or is hidden. The exception is a head that drops far.
    """
    near, far = after[:2] - before[:2], after[2:] - before[2:]
    shift = np.where(near * far > 0, np.sign(near) * np.minimum(np.abs(near), np.abs(far)), 0.0)
    if near[1] - shift[1] > 0.3 * extent(before)[1]:
        shift[1] = 0.7 * near[1] + 0.3 * far[1]
    return shift
