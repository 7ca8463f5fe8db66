"""Fit the probes that read from the appearance network's features whether someone lies, or fights.

Their weights are shipped, so they learn only from footage whose terms allow that: the development
clips of GMDCSA24 and of `fights/`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from benchmarks.accuracy.altering import FORMS
from benchmarks.accuracy.footage import Footage
from bipoco.arrays import Bools, Floats, Image
from bipoco.boxes import centre, extent, moved, overlap
from bipoco.networks.appearance import AppearanceNetwork
from bipoco.networks.poses import Crop
from bipoco.tracking.flow import stir
from bipoco.tracking.inspecting import MEMORY_S, SMALLEST_FALLEN, THRASHING_S
from bipoco.tracking.picture import Picture
from bipoco.tracking.probes import crop_around
from bipoco.video.reader import VideoReader

HOME_CAMERA = "home-2"
LANDED_S = 1.6
RIDGE = 4.0

CROPS_AT_HOME = {"lying": 50, "upright": 16, "low": 20, "nobody": 40}
CROPS_ELSEWHERE = {"upright": 6, "low": 6, "nobody": 8, "thrashing": 6}
CROPS_OF_A_FIGHT = {"fighting": 12}
"""From each clip. Without many empty places, a bare floor looks like someone lying on it."""


@dataclass(frozen=True)
class _Degraded:
    """A picture whose cut-outs may be mirrored, coarse or dark, as another camera would give them."""

    picture: Picture
    random: np.random.Generator

    def cut_out(self, to_picture: Floats, size: tuple[int, int], border: int) -> Image:
        image = self.picture.cut_out(to_picture, size, border)
        side = round(min(36 * 7 ** self.random.random(), size[0]))
        image = cv2.resize(cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA), size)
        for form, chance in (("night", 0.35), ("mirrored", 0.5)):
            image = FORMS[form](image)(image) if self.random.random() < chance else image
        return image


def fit_probes(footage: list[Footage], network: AppearanceNetwork) -> Floats:
    features, groups = examples(footage, network)
    calm = groups != "fighting"  # In a fight, nobody has labelled who lies.
    return np.column_stack([ridge(features[calm], groups[calm] == "lying"), ridge(features, ~calm)])


def examples(footage: list[Footage], network: AppearanceNetwork) -> tuple[Floats, np.ndarray]:
    random, features, groups = np.random.default_rng(0), [], []
    for clip in footage:
        if len(clip.observed.people) and (clip.camera == HOME_CAMERA or clip.whole):
            with VideoReader(clip.path) as reader:
                frames = {frame.time_s: frame for frame in reader}
            for time_s, crop, group in _crops(clip, random):
                picture = Picture(frames[time_s], clip.size, np.zeros((1, 1), np.uint8))
                features += network.describe([(_Degraded(picture, random), _jittered(crop, random))])
                groups.append(group)
    return np.array(features, np.float64), np.array(groups)


def ridge(features: Floats, wanted: Bools) -> Floats:
    centred = features - features.mean(axis=0)
    spread = centred.T @ centred / len(wanted) + RIDGE * np.eye(features.shape[1])
    weights = np.linalg.solve(spread, centred.T @ wanted / len(wanted))
    return np.append(weights, wanted.mean() - features.mean(axis=0) @ weights).astype(np.float32)


def _crops(clip: Footage, random: np.random.Generator) -> Iterator[tuple[float, Crop, str]]:
    rows, sides = clip.observed.people, extent(clip.observed.people.box)
    body_px = np.array([sides[rows.track_id == track_id].max() for track_id in rows.track_id])
    groups = _groups(clip, body_px)
    counts = (CROPS_OF_A_FIGHT if clip.labels else CROPS_ELSEWHERE) if clip.whole else CROPS_AT_HOME
    for group, count in counts.items():
        among = np.flatnonzero(groups[group])
        for row in random.choice(among, min(count, 3 * len(among))):
            box = rows.box[row]
            if group == "nobody":
                box = moved(box, random.uniform([0, 0.4], 1) * clip.size - centre(box))
                if overlap(box, rows.box[rows.time_s == rows.time_s[row]]).any():
                    continue
            yield rows.time_s[row], crop_around(box, random.uniform(0.8, 1) * body_px[row]), group


def _groups(clip: Footage, body_px: Floats) -> dict[str, Bools]:
    """A label doesn't say who. The lowest in the picture has fallen, and whoever stirs most fights."""
    rows = clip.observed.people
    age_s, height = rows.time_s[:, None] - rows.time_s, extent(rows.box)[:, 1]
    own = rows.track_id[:, None] == rows.track_id
    low = height < 0.72 * ((own & (age_s >= 0) & (age_s < MEMORY_S + 0.5)) * height).max(axis=1)
    lately = own & (np.abs(age_s) < THRASHING_S / 2)
    vigour = lately @ stir(rows.flow) / lately.sum(axis=1).clip(min=3) * np.sqrt(body_px)
    thrashing = vigour > 0.85 * ((np.abs(age_s) < 0.3) * vigour).max(axis=1)
    ordinary, lying = body_px > SMALLEST_FALLEN * clip.size[1], np.zeros(len(rows), bool)
    for kind, start_s, end_s in clip.labels:
        ordinary &= rows.time_s < start_s - 0.3
        down = (rows.time_s > start_s + LANDED_S) & (rows.time_s < end_s) & (kind == "fall")
        if down.any():
            lying = down & (rows.track_id == rows.track_id[down][centre(rows.box[down])[:, 1].argmax()])
    calm = {"upright": ordinary & ~low, "low": ordinary & low, "nobody": ordinary}
    return {"lying": lying, "thrashing": thrashing, "fighting": thrashing, **calm}


def _jittered(crop: Crop, random: np.random.Generator) -> Crop:
    side_px = crop.side_px * np.exp(random.normal(0, 0.15))
    return Crop(crop.centre + random.normal(0, 0.07 * side_px, 2), side_px, random.normal(0, 0.15))
