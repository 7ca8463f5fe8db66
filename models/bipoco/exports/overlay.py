"""Draw one frame's tracks on its picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats, Image, Ints
from bipoco.drawing import Colour
from bipoco.exports.labels import Labels
from bipoco.results.kinds import KINDS
from bipoco.results.scored_tracks import ScoredTracks
from bipoco.tracks.skeleton import DRAWN_LIMBS, SHOULDERS

OBSERVED: Colour = (62, 230, 190)
PREDICTED: Colour = (110, 170, 255)
ALARM: Colour = (255, 60, 48)
WORST_JOINT: Colour = (255, 214, 64)
UNSCORED: Colour = (190, 195, 205)

WORST_JOINTS = 3
EXPLAINED_PEOPLE = 3
"""Rings on a whole crowd would hide it."""

_NOSE = 0
_EYES_AND_EARS = [1, 2, 3, 4]
_SHIFT = 4
"""OpenCV draws at fractions of a pixel when given coordinates with this many more bits."""


@dataclass(frozen=True)
class _Mark:
    """What is happening, and a box around it in the tracks' pixels."""

    box: Floats
    label: str
    colour: Colour


def draw_tracks(
    image: Image,
    tracks: ScoredTracks,
    scale: Floats,
    threshold: float,
    *,
    explain: bool = True,
) -> None:
    """`scale` takes the tracks' (x, y) to the image's.

    `explain` adds predicted poses, worst joints and track ids.
    """
    line_px = max(1, round(max(image.shape[:2]) / 900))
    worst_last = np.argsort(np.nan_to_num(tracks.score, nan=-1), kind="stable").tolist()
    are_people = tracks.observed.shape[1] > 1
    for row in worst_last:
        score = float(tracks.score[row])
        colour = UNSCORED if np.isnan(score) else ALARM if score > threshold else OBSERVED
        if are_people:
            _draw_person(image, tracks, row, scale, colour, line_px, explain)
        else:
            _draw_point(image, tracks, row, scale, colour, line_px)
    if not are_people:
        return
    boxes, box_scale = _boxes(tracks), np.tile(scale, 2)
    alarming = [row for row in reversed(worst_last) if tracks.score[row] > threshold and explain]
    for row in alarming[:EXPLAINED_PEOPLE]:
        _ring_worst_joints(image, tracks, row, scale, line_px)
    labels, text_px = Labels(image, boxes * box_scale), 8 + 6 * line_px
    marks = _find_marks(tracks, boxes, threshold)
    for mark in marks:
        corners = np.clip((mark.box * box_scale).reshape(2, 2), 0, np.array(image.shape[1::-1]) - 1)
        start, end = corners.astype(int).tolist()
        cv2.rectangle(image, start, end, mark.colour, line_px)
    for mark in marks:
        labels.put(mark.label, mark.box * box_scale, text_px + 2, mark.colour, or_further_off=True)
    for row in alarming:
        if np.isfinite(boxes[row]).all():
            colour = KINDS[np.nanargmax(tracks.by_kind[row])].info.rgb
            labels.put(f"#{tracks.track_id[row]}", boxes[row] * box_scale, text_px - 2, colour)


def _boxes(tracks: ScoredTracks) -> Floats:
    """The stored box, or else one around the joints; NaN without either."""
    seen = tracks.confidence > 0
    joints = np.where((seen | ~seen.any(axis=1, keepdims=True))[..., None], tracks.observed, np.nan)
    margin = np.nan_to_num(tracks.height_px)[:, None] / 8
    around = np.hstack([np.fmin.reduce(joints, axis=1) - margin, np.fmax.reduce(joints, axis=1) + margin])
    return np.where(np.isnan(tracks.box), around, tracks.box)


def _find_marks(tracks: ScoredTracks, boxes: Floats, threshold: float) -> list[_Mark]:
    """As in events, each fall stands alone and people who do anything else together share a box."""
    marks = []
    for kind in KINDS:
        scores = tracks.by_kind[:, kind.column]
        rows = np.flatnonzero((scores > threshold) & np.isfinite(boxes).all(axis=1))
        for group in rows[:, None] if kind.info.per_person or not len(rows) else [rows]:
            box = np.hstack([boxes[group, :2].min(axis=0), boxes[group, 2:].max(axis=0)])
            marks.append(_Mark(box, f"{kind.info.title} {scores[group].max():.2f}", kind.info.rgb))
    return marks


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
    image: Image, tracks: ScoredTracks, row: int, scale: Floats, colour: Colour, line_px: int, explain: bool
) -> None:
    observed, predicted = tracks.observed[row] * scale, tracks.predicted[row] * scale
    seen = (tracks.confidence[row] > 0) & np.isfinite(observed).all(axis=1)
    if explain:
        expected = np.isfinite(predicted).all(axis=1) & (seen | ~seen.any())
        _limbs(image, predicted, expected, PREDICTED, line_px)
    _limbs(image, observed, seen, colour, line_px + (colour == ALARM))


def _ring_worst_joints(image: Image, tracks: ScoredTracks, row: int, scale: Floats, line_px: int) -> None:
    error = np.where(tracks.confidence[row] > 0, np.nan_to_num(tracks.joint_error[row]), 0)
    error[_EYES_AND_EARS] = 0  # The nose stands for the head, or it would take every mark.
    radius_px = max(3, float(np.nan_to_num(tracks.height_px[row] * scale[1])) / 28)
    for joint in np.argsort(-error)[:WORST_JOINTS]:
        if error[joint] > 0:
            _circle(image, tracks.observed[row, joint] * scale, radius_px, WORST_JOINT, line_px)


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
