"""Draw one frame's tracks on its picture."""

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats, Image, Ints
from bipoco.exports.chart import DARK
from bipoco.exports.drawing import Colour, draw_text, text_width
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.tracks.skeleton import DRAWN_LIMBS, SHOULDERS

OBSERVED: Colour = (62, 230, 190)
PREDICTED: Colour = (110, 170, 255)
ALARM: Colour = (255, 60, 48)
WORST_JOINT: Colour = (255, 214, 64)
UNSCORED: Colour = (190, 195, 205)

WORST_JOINTS = 3
_NOSE = 0
_EYES_AND_EARS = [1, 2, 3, 4]
_SHIFT = 4
"""OpenCV draws at fractions of a pixel when given coordinates with this many more bits."""


def draw_tracks(image: Image, tracks: ScoredTracks, scale: Floats, threshold: float) -> None:
    """`scale` takes the tracks' (x, y) to the image's."""
    line_px = max(1, round(max(image.shape[:2]) / 900))
    draw = _draw_point if tracks.observed.shape[1] == 1 else _draw_person
    for row in np.argsort(np.nan_to_num(tracks.score, nan=-1), kind="stable"):
        score = float(tracks.score[row])
        colour = UNSCORED if np.isnan(score) else ALARM if score > threshold else OBSERVED
        draw(image, tracks, int(row), scale, colour, line_px)


def _draw_point(
    image: Image, tracks: ScoredTracks, row: int, scale: Floats, colour: Colour, line_px: int
) -> None:
    observed, predicted = tracks.observed[row, 0] * scale, tracks.predicted[row, 0] * scale
    if tracks.confidence[row, 0] == 0:  # Something should have been here.
        _circle(image, observed, 7 * line_px, colour, line_px)
        return
    if colour == ALARM and np.isfinite(predicted).all():
        _lines(image, np.array([[observed, predicted]]), PREDICTED, line_px)
    _circle(image, observed, (2 if colour == UNSCORED else 3.5) * line_px, colour, cv2.FILLED)


def _draw_person(
    image: Image, tracks: ScoredTracks, row: int, scale: Floats, colour: Colour, line_px: int
) -> None:
    observed, predicted = tracks.observed[row] * scale, tracks.predicted[row] * scale
    seen = (tracks.confidence[row] > 0) & np.isfinite(observed).all(axis=1)
    _limbs(image, predicted, np.isfinite(predicted).all(axis=1) & (seen | ~seen.any()), PREDICTED, line_px)
    _limbs(image, observed, seen, colour, line_px + (colour == ALARM))
    if colour != ALARM:
        return
    error = np.where(seen, np.nan_to_num(tracks.joint_error[row]), 0)
    error[_EYES_AND_EARS] = 0  # The nose stands for the head, or it would take every mark.
    height_px = float(np.nan_to_num(tracks.height_px[row] * scale[1]))
    for joint in np.argsort(-error)[:WORST_JOINTS]:
        if error[joint] > 0:
            _circle(image, observed[joint], max(3, height_px / 28), WORST_JOINT, line_px)
    located = observed[seen] if seen.any() else observed[np.isfinite(observed).all(axis=1)]
    if len(located):
        _labelled_box(
            image, located, height_px / 8, f"#{tracks.track_id[row]}  {tracks.score[row]:.2f}", line_px
        )


def _labelled_box(image: Image, points: Floats, margin_px: float, label: str, line_px: int) -> None:
    height, width = image.shape[:2]
    corners = np.clip(
        [points.min(axis=0) - margin_px, points.max(axis=0) + margin_px], 0, (width - 1, height - 1)
    )
    (left, top), (right, bottom) = corners.astype(int).tolist()
    cv2.rectangle(image, (left, top), (right, bottom), ALARM, line_px)
    text_px = 8 + 6 * line_px
    tag_width, tag_height = text_width(label, text_px) + 8, text_px + 6
    left, top = max(0, min(left, width - tag_width)), max(0, top - tag_height)
    image[top : top + tag_height, left : left + tag_width] = ALARM
    draw_text(image, label, left + 4, top + text_px, text_px, DARK.background)


def _limbs(image: Image, joints: Floats, known: Bools, colour: Colour, line_px: int) -> None:
    limbs = np.array(DRAWN_LIMBS)
    _lines(image, joints[limbs[known[limbs].all(axis=1)]], colour, line_px)
    if known[_NOSE] and known[SHOULDERS].all():
        _lines(image, np.array([[joints[_NOSE], joints[SHOULDERS].mean(axis=0)]]), colour, line_px)


def _lines(image: Image, ends: Floats, colour: Colour, line_px: int) -> None:
    cv2.polylines(image, list(_fixed_point(ends)), False, colour, line_px, cv2.LINE_AA, _SHIFT)


def _circle(image: Image, centre: Floats, radius_px: float, colour: Colour, line_px: int) -> None:
    if np.isfinite(centre).all():
        radius = round(radius_px * 2**_SHIFT)
        cv2.circle(image, _fixed_point(centre).tolist(), radius, colour, line_px, cv2.LINE_AA, _SHIFT)


def _fixed_point(points: Floats) -> Ints:
    return np.asarray(np.clip(points, -30_000, 30_000) * 2**_SHIFT, np.int32)
