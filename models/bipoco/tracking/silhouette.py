"""Follow someone by their outline, when they fall or bend and neither the detector nor their look will do."""

from collections.abc import Sequence

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats, Image, Ints
from bipoco.boxes import area, body_shift, extent, longer_side, share_inside
from bipoco.tracking.background import Background
from bipoco.tracking.follower import TrackPoint
from bipoco.tracking.picture import Picture

SMALLEST_THUMBNAIL_PX = 14
REACH = 0.3
"""How far an outline can spread from one picture to the next, in body sizes."""

LEAST_AREA = 0.025
"""In square body sizes. A whole body has about 0.2."""

SOLID_AREA = 0.06

LARGEST_SIZE = 2.0
"""Someone who falls toward the lens grows, but more than this is a group or a change of light."""

LEAST_CHANGE = 0.02
COVERED_SHARE = 0.4


def trace_silhouette(
    background: Background,
    start: TrackPoint,
    body_px: float,
    pictures: Sequence[Picture],
    others: Sequence[Floats],
) -> list[TrackPoint]:
    """A point for each picture, for as long as something is left of the person who was at `start`."""
    if body_px * pictures[0].thumbnail_scale < SMALLEST_THUMBNAIL_PX:
        return []
    points: list[TrackPoint] = []
    box = start.box
    for picture in pictures:
        covered = any(share_inside(box, other) > COVERED_SHARE for other in others)
        found = box
        first_time = not points and not start.outlined
        if not covered and (first_time or picture.changed_share(box) > LEAST_CHANGE):
            outline = _outline(background, picture, box, body_px, REACH, others)
            found = box if outline is None else outline
        if not covered and found is box and not _is_occupied(background, picture, box, body_px):
            break
        points.append(TrackPoint(picture, found, body_shift(box, found), False, 0.0, outlined=True))
        box = found
    return points


def _is_occupied(background: Background, picture: Picture, box: Floats, body_px: float) -> bool:
    share = background.foreground_share(picture, box)
    enough = share > 0.1 and share * area(box) > LEAST_AREA * body_px**2
    return bool(np.isnan(share) or (enough and not background.shows_through(picture, box)))


def whole_silhouette(
    background: Background, part: Floats, body_px: float, picture: Picture, others: Sequence[Floats]
) -> Floats | None:
    """The box of the body to which a detected part belongs."""
    outline = _outline(background, picture, part, body_px, 2.5 * REACH, others)
    if outline is None or body_px * picture.thumbnail_scale < SMALLEST_THUMBNAIL_PX:
        return None
    return np.concatenate([np.minimum(part, outline)[:2], np.maximum(part, outline)[2:]])


def _outline(
    background: Background,
    picture: Picture,
    box: Floats,
    body_px: float,
    reach: float,
    others: Sequence[Floats],
) -> Floats | None:
    """The box of the foreground that hangs together with what is in `box`."""
    mask = background.foreground(picture).copy()
    for other in others:
        mask[picture.region(other)] = 0
    rows, columns = picture.region(box, reach * body_px / longer_side(box))
    body_px *= picture.thumbnail_scale
    near, inside = mask[rows, columns], np.zeros_like(mask, bool)
    if near.size == 0:
        return None
    width, height = extent(box)
    # What hangs above someone who lies, such as a door that opens, is no part of them.
    inside[picture.region(box + np.array([0, height / 2, 0, 0]) if width > height else box)] = True
    solid = near & ~background.is_only_light(picture, (rows, columns))
    y, x = _parts_touching(solid, inside[rows, columns], body_px)
    if len(x) < SOLID_AREA * body_px**2:  # Grey clothes on a grey floor pass for a shadow.
        y, x = _parts_touching(near, inside[rows, columns], body_px)
    if len(x) < LEAST_AREA * body_px**2 or max(np.ptp(x), np.ptp(y)) > LARGEST_SIZE * body_px:
        return None
    stray = len(x) // 100
    (left, right), (top, bottom) = np.sort([x, y])[:, [stray, -1 - stray]]
    corner = np.array([columns.start, rows.start] * 2)
    return np.asarray((corner + np.array([left, top, right + 1, bottom + 1])) / picture.thumbnail_scale)


def _parts_touching(mask: Image, place: Bools, body_px: float) -> tuple[Ints, ...]:
    """The rows and columns of the larger patches of a mask that reach into a place."""
    gap = np.ones((int(body_px / 16) * 2 + 1,) * 2, np.uint8)
    closed = cv2.morphologyEx(cv2.medianBlur(mask, 3), cv2.MORPH_CLOSE, gap)
    parts = np.asarray(cv2.connectedComponents(closed)[1], np.int32)
    areas = np.bincount(parts.ravel())
    own = np.zeros(len(areas), bool)
    own[parts[place]] = True
    own[0] = False
    own &= areas >= 0.15 * areas[own].max(initial=0)
    return np.nonzero(own[parts])
