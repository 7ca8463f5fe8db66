"""Find people on the floor or in bed, whom detectors often miss. The appearance network has the last word."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

import cv2
import numpy as np

from bipoco.arrays import Bools, Floats, Image
from bipoco.boxes import extent, longer_side, overlap, share_inside, widened
from bipoco.networks.detections import Detections, Detector
from bipoco.networks.loading import Networks
from bipoco.networks.poses import Crop, PoseNetwork
from bipoco.tracking.appearance import appearances
from bipoco.tracking.budget import Budget
from bipoco.tracking.picture import Picture
from bipoco.tracking.scene import correlation
from bipoco.tracking.tracklet import Tracklet
from bipoco.tracks.prompts import Subject, probabilities

FLOOR_ROWS, FLOOR_COLUMNS = (0.55, 0.8), (0.3, 0.5, 0.7)
ROUNDS, CROPS_KEPT = 3, 3
SURE_POSE = 0.85
MOST_CANDIDATES = 3

TILE_SIDES, TILE_ROW = (0.48, 0.32), 0.72
"""In picture heights."""

MOST_TILES, SMALLEST_TILED_PX = 5, 120
LEAST_IN_A_TILE = 0.8

SMALLEST_SHARE = 0.12
"""Of the picture's height, for the longer side of someone who is searched for."""

DIFFERENT_LEVELS = 24.0
RESTING_SHARE = 0.04
"""A place is at rest while less than this share of it changes from picture to picture."""

LEAST_DETAIL, SAME_DETAIL = 0.05, 0.78
"""A body brings folds and edges of its own: their spread, and their correlation with what was there."""

RELIT_WAIT_S = 1.5
"""After a change of light, the search waits this long for whoever is falling to land."""

LEAST_PROBABILITY, LEAST_IF_UNDETECTED = 0.5, 0.75
"""That a crop shows someone down. Rugs and clothes can reach the first, but the detector ignores them."""

_DOWN = [Subject.ON_FLOOR, Subject.SITTING_ON_FLOOR, Subject.CROUCHING, Subject.IN_BED]


class FloorSearch:
    """For one shot. It searches the whole picture at the start and after a change of light.

    In between, it checks where someone was lost, and where something has come to rest that no track covers.
    `last_down` are the boxes in which people lay before a seam. The first search tries them first.
    """

    def __init__(self, networks: Networks, last_down: Sequence[Floats] = ()) -> None:
        self._networks, self._last_down = networks, last_down
        self._checked: Image | None = None
        """A thumbnail in which each place is as it was when last checked."""
        self._hidden: Image | None = None
        """1 where `_checked` shows a person, who would leave a patch behind by walking away."""
        self._due_s = -np.inf
        self._lost_s = -np.inf
        self._budget = Budget(per_s=0.15, most=4)
        self._whole_budget = Budget(per_s=0.1, most=2)

    def note(self, pictures: Sequence[Picture]) -> None:
        self._due_s = min([self._due_s, *(each.time_s + RELIT_WAIT_S for each in pictures if each.relit)])
        if any(picture.relit or picture.camera is not None for picture in pictures):
            self._checked = None

    def wants_whole_picture(self, now: Picture) -> bool:
        is_due = now.time_s > self._due_s or (now.is_at_rest and self._due_s < np.inf)
        return is_due and self._whole_budget.take(now.time_s)

    def in_whole_picture(self, now: Picture, found: Detections) -> list[Floats]:
        """The boxes of people who are down, and are not among the sure ones in `found`."""
        self._due_s = np.inf
        thresholds = self._networks.detector.thresholds
        known, down = list(found.boxes[found.confidence >= thresholds.start]), list[Floats]()
        tried: list[Floats] = []
        self._start_over(now, known)

        upside_down = _detected_upside_down(self._networks.detector, now)
        boxes = np.vstack([found.boxes, upside_down.boxes])
        # Where someone now stands at such a place, its crop would show their legs.
        people = np.reshape(known, (-1, 4))
        last_down = [box for box in self._last_down if not np.any(overlap(box, people))]
        self._last_down = ()

        def candidates() -> Iterator[Floats]:
            yield from last_down
            yield from boxes[np.argsort(-np.append(found.confidence, upside_down.confidence))]
            if self._networks.pose:
                yield from _posed_on_the_floor(self._networks.pose, now)

        def is_worth_a_crop(box: Floats) -> bool:
            repeated = np.any(overlap(box, np.reshape(tried, (-1, 4))) > 0.4)
            return not repeated and _is_new(box, [*known, *down], now)

        for box in islice(filter(is_worth_a_crop, candidates()), MOST_CANDIDATES + len(last_down)):
            tried.append(box)
            down += [box] * self._shows_someone_down(now, box, boxes)
        return down if down or known else self._in_tiles(now)

    def _in_tiles(self, now: Picture) -> list[Floats]:
        """Where the other networks see nobody at all, ask about each part of the floor. The box is rough."""
        width, height = now.size
        half = height * np.array(TILE_SIDES) / 2
        columns = np.linspace(half[0], width - half[0], min(round(2.6 * width / height), MOST_TILES))
        tiles = [
            np.concatenate([middle - half, middle + half]) for middle in product(columns, [TILE_ROW * height])
        ]
        if height < SMALLEST_TILED_PX or not tiles:
            return []
        logits = np.array(appearances(self._networks.appearance, [(now, tile) for tile in tiles]))
        shares = probabilities(logits)
        on_floor = shares[Subject.ON_FLOOR] + shares[Subject.CROUCHING]
        return [tiles[on_floor.argmax()]] * bool(on_floor.max() > LEAST_IN_A_TILE)

    def in_suspect_places(
        self, now: Picture, tracklets: Sequence[Tracklet], found: Detections | None
    ) -> list[Floats]:
        """As `in_whole_picture`, for at most one crop. `found` is None if the detector has not looked."""
        known = [each.box for each in tracklets if not each.lost and (found is None or each.is_followed)]
        if found is not None:
            known += list(found.boxes[found.confidence >= self._networks.detector.thresholds.start])
        if self._checked is None or self._hidden is None:
            self._start_over(now, known)
            return []
        uncovered = self._hidden & (1 - _mask(now, known))
        cv2.copyTo(now.thumbnail, uncovered, self._checked)
        self._hidden -= uncovered
        lost = [
            each
            for each in tracklets
            if each.lost and each.hits and each.seen_s > self._lost_s and each.is_large
        ]
        places = [*_changed_places(self._checked, now, known), *(each.settled.box for each in lost)]
        for box in places:
            if not _is_new(box, known, now) or any(_is_beside(box, person) for person in known):
                continue
            # The margin leaves out the shadow of someone who walks by.
            resting = now.changed_share(box, 0.25) < RESTING_SHARE
            if resting and self._budget.allows(now):
                self._lost_s = max([self._lost_s, *(e.seen_s for e in lost if overlap(e.settled.box, box))])
                self._checked[now.region(box)] = now.thumbnail[now.region(box)]
                detected = [each.settled.box for each in lost] + ([] if found is None else list(found.boxes))
                return [box] * self._shows_someone_down(now, box, np.reshape(detected, (-1, 4)))
        return []

    def _start_over(self, now: Picture, people: Sequence[Floats]) -> None:
        self._checked, self._hidden = now.thumbnail.copy(), _mask(now, people)

    def _shows_someone_down(self, picture: Picture, box: Floats, detected: Floats) -> bool:
        (appearance,) = appearances(self._networks.appearance, [(picture, box)])
        by_subject = probabilities(appearance)
        least = LEAST_PROBABILITY if np.any(overlap(box, detected) > 0.3) else LEAST_IF_UNDETECTED
        return bool(sum(by_subject[subject] for subject in _DOWN) > least)


def _mask(picture: Picture, people: Sequence[Floats]) -> Image:
    mask = np.zeros_like(picture.changed)
    for box in people:
        mask[picture.region(box, 0.1)] = 1
    return mask


def _changed_places(checked: Image, now: Picture, people: Sequence[Floats]) -> list[Floats]:
    """The boxes of solid patches that differ from `checked`, away from people. The largest comes first.

    A patch that can't be a body is copied into `checked`.
    """
    alike = cv2.inRange(cv2.absdiff(now.thumbnail, checked), np.zeros(3), np.full(3, DIFFERENT_LEVELS))
    different = cv2.bitwise_not(alike) * (1 - _mask(now, people))
    least_px = 0.2 * (SMALLEST_SHARE * len(different)) ** 2
    if cv2.countNonZero(different) < least_px:
        return []
    solid = cv2.morphologyEx(cv2.medianBlur(different, 3), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    patches = sorted(cv2.connectedComponentsWithStats(solid)[2][1:].tolist(), key=lambda each: -each[4])
    places = []
    for x, y, width, height, area in patches:
        if area > max(least_px, 0.25 * width * height):
            region = np.s_[y : y + height, x : x + width]
            if _has_new_detail(checked[region], now.thumbnail[region]):
                places.append(np.array([x, y, x + width, y + height]) / now.thumbnail_scale)
            else:
                checked[region] = now.thumbnail[region]
    return places


def _has_new_detail(before: Image, after: Image) -> bool:
    """Not so under a shadow or another exposure, nor on a bare floor that someone has left."""
    was, now = _detail(before), _detail(after)
    return bool(now.std() > LEAST_DETAIL and correlation(was, now) < SAME_DETAIL)


def _detail(image: Image) -> Floats:
    """In logarithms, so that it is the same in any light."""
    levels = np.log(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) + np.float32(10))
    return np.asarray(cv2.GaussianBlur(levels, (0, 0), 0.7) - cv2.GaussianBlur(levels, (0, 0), 2.5))


def _is_beside(patch: Floats, person: Floats) -> bool:
    """As their shadow is. Its crop would show their legs."""
    around = widened(patch, 0.25 * longer_side(patch))
    return bool(longer_side(patch) < 0.7 * longer_side(person) and overlap(around, person) > 0)


def _is_new(box: Floats, people: Sequence[Floats], picture: Picture) -> bool:
    """Of someone who lies, the trunk and the legs are often found apart."""
    known = np.reshape(people, (-1, 4))
    low = _may_lie(known, picture)
    shared = np.maximum(share_inside(box, known), share_inside(known, box) * low)
    return bool(_may_lie(box, picture) and np.all(shared < np.where(low, 0.25, 0.5)))


def _detected_upside_down(detector: Detector, picture: Picture) -> Detections:
    """That shows upright someone whose head is toward the camera, and is a second chance for the others."""
    (found,) = detector.detect([picture.halved(picture.overview_level)[::-1, ::-1].copy()])
    boxes = (picture.size * 2 - found.boxes[:, [2, 3, 0, 1]] * 2**picture.overview_level).clip(min=0)
    return Detections(boxes, found.confidence, found.riding)


def _posed_on_the_floor(network: PoseNetwork, picture: Picture) -> list[Floats]:
    """Boxes. A pose network that sees part of a body says where to look for the whole."""
    size = np.array(picture.size)
    crops = [
        Crop(size * [x, y], float(size.min()), tilt)
        for y, x, tilt in product(FLOOR_ROWS, FLOOR_COLUMNS, (np.pi / 2, -np.pi / 2))
    ]
    for _ in range(ROUNDS):
        poses = sorted(network.estimate([(picture, crop) for crop in crops]), key=lambda pose: -pose.present)
        crops = [pose.best_crop for pose in poses[:CROPS_KEPT]]
    sure = (pose.joints.clip(0, size) for pose in poses if pose.present > SURE_POSE)
    return [np.concatenate([joints.min(axis=0), joints.max(axis=0)]) for joints in sure]


def _may_lie(boxes: Floats, picture: Picture) -> Bools:
    width, height = extent(boxes).T / picture.size[1]
    plausible = (height < 2 * width) & (width < 8 * height) & ((height < 0.9) | (width > height))
    return np.asarray(plausible & (np.maximum(width, height) > SMALLEST_SHARE))
