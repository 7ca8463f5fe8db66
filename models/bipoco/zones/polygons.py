"""Areas of the picture. Corners are x and y, in shares of the upright picture."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from bipoco.arrays import Bools, Floats

MOST_CORNERS = 100

Corners = list[tuple[float, float]]


def _in_shares(corners: Corners) -> Corners:
    if not all(0 <= value <= 1 for corner in corners for value in corner):
        raise ValueError("Points are shares of the picture's width and height, from 0 to 1, and not pixels")
    return corners


def _simple(corners: Corners) -> Corners:
    starts = np.array(corners)
    ends = np.roll(starts, -1, axis=0)
    # Two edges cross if each has the other's ends on opposite sides.
    sides = [_cross((ends - starts)[:, None], points - starts[:, None]) for points in (starts, ends)]
    parts = sides[0] * sides[1] < -1e-15
    if (parts & parts.T).any():
        raise ValueError("The outline crosses itself. Give the corners in order around the area")
    if area(starts) < 1e-6:
        raise ValueError("The outline encloses nothing")
    return corners


Polygon = Annotated[Corners, Field(min_length=3, max_length=MOST_CORNERS), AfterValidator(_in_shares)]
SimplePolygon = Annotated[Polygon, AfterValidator(_simple)]


def area(corners: Floats) -> float:
    return abs(float(_cross(corners, np.roll(corners, -1, axis=0)).sum())) / 2


def inside(points: Floats, corners: Floats) -> Bools:
    """For (..., 2) points. A ray to the right from a point inside crosses an odd number of edges."""
    x, y = points[..., :1], points[..., 1:]
    (x0, y0), (x1, y1) = corners.T, np.roll(corners, 1, axis=0).T
    crosses = ((y0 > y) != (y1 > y)) & (((x - x0) * (y1 - y0) < (y - y0) * (x1 - x0)) == (y1 > y0))
    return np.asarray(crosses.sum(axis=-1) % 2 == 1)


def distance_to_edges(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """(N,), to the nearest of the line segments; infinite without any."""
    along, offset = ends - starts, points[:, None] - starts
    share = ((offset * along).sum(axis=-1) / np.maximum((along**2).sum(axis=-1), 1e-12)).clip(0, 1)
    return np.asarray(np.linalg.norm(offset - share[..., None] * along, axis=-1).min(axis=1, initial=np.inf))


def _cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]
