"""Detect instances of the prototype by hashing pairs of moving points.

A pair's distance, speeds and angles don't change under rotation and translation. A recorded pair that
lands in the same cell as one of the prototype's suggests a time shift, a rotation and a translation.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.prototypes.input.motion import STEPS_PER_CYCLE, PointMotion, StepIndex
from bipoco.prototypes.registration.assignment import UNMATCHED_COST
from bipoco.prototypes.registration.prototype import Prototype, PrototypePose
from bipoco.prototypes.registration.rigid import MAX_STRETCH, procrustes

_LAGS = np.array([0, STEPS_PER_CYCLE // 4])
"""Steps between a pair's points. With the second, one trajectory alone makes pairs too."""

_CELL = 0.8
_STORED_PAIRS = 3000
_PAIRS_PER_STEP = 5
_PAIRS_PER_BATCH = 3000
_COLLISIONS_COMPARED = 12
_PROBES = 24
_MIN_SPEED = 0.3
_KEPT_PER_BATCH = 10
_HOPELESS = 0.8


def detect(prototype: Prototype, motion: PointMotion) -> Iterator[list[tuple[float, PrototypePose]]]:
    """Yield rough poses with their misfits, for one stretch of the recording after another."""
    random = np.random.default_rng(0)
    table = _PairTable(prototype, random)
    index = StepIndex(motion.step, np.hstack([motion.position / prototype.reach, motion.velocity]))
    for steps in np.array_split(np.arange(motion.steps), batch_count(motion)):
        rows = motion.rows_between(steps[0], steps[-1])
        pairs = _draw_pairs(motion, rows, _PAIRS_PER_BATCH, random)
        pairs, stored = table.collide(motion, pairs, random)
        yield _best_poses(prototype, motion, index, table, pairs, stored) if len(pairs) else []


def batch_count(motion: PointMotion) -> int:
    return motion.steps * _PAIRS_PER_STEP // _PAIRS_PER_BATCH + 1


class _PairTable:
    """The prototype's pairs, each filed under the cells nearest to its key."""

    def __init__(self, prototype: Prototype, random: np.random.Generator) -> None:
        part, step = np.nonzero(prototype.present)
        self.reach = prototype.reach
        self.points = PointMotion(part, step, prototype.position[part, step], np.ones(prototype.steps, bool))
        self.pairs = np.unique(_draw_pairs(self.points, np.arange(len(part)), _STORED_PAIRS, random), axis=0)
        self.probes = random.permutation(len(part))[:_PROBES]
        self.keys = self._keys(self.points, self.pairs)
        corners = np.array(list(product([0, 1], repeat=self.keys.shape[1])))
        cells = np.floor(self.keys / _CELL - 0.5)[:, None] + corners
        codes = _codes(cells, _lags(self.points, self.pairs)[:, None]).ravel()
        order = np.argsort(codes)
        self.codes, self.filed = codes[order], order // len(corners)

    def _keys(self, motion: PointMotion, pairs: Ints) -> Floats:
        line = np.diff(motion.position[pairs], axis=1)
        length = np.linalg.norm(line, axis=2)
        velocity = motion.velocity[pairs]
        along = (velocity * line).sum(axis=2) / np.maximum(length, 1e-9)
        parting = np.linalg.norm(np.diff(velocity, axis=1), axis=2)
        return np.hstack([2 * np.log1p(length / self.reach), motion.speed[pairs], along, parting])

    def collide(self, motion: PointMotion, pairs: Ints, random: np.random.Generator) -> tuple[Ints, Ints]:
        """The recorded pairs that share a cell with stored ones, and a close stored pair for each."""
        keys = self._keys(motion, pairs)
        codes = _codes(np.floor(keys / _CELL), _lags(motion, pairs))
        low, high = np.searchsorted(self.codes, codes), np.searchsorted(self.codes, codes, side="right")
        hit = high > low
        drawn = random.random((hit.sum(), _COLLISIONS_COMPARED)) * (high - low)[hit, None]
        rivals = self.filed[low[hit, None] + drawn.astype(int)]
        closest = ((self.keys[rivals] - keys[hit, None]) ** 2).sum(axis=2).argmin(axis=1)
        return pairs[hit], self.pairs[rivals[np.arange(len(rivals)), closest]]


def _codes(cells: Floats, lag: Ints) -> Ints:
    digits = np.clip(cells, -32, 31).astype(np.int64) + 32
    return np.asarray(digits @ 64 ** np.arange(1, cells.shape[-1] + 1) + lag)


def _lags(motion: PointMotion, pairs: Ints) -> Ints:
    return np.asarray(motion.step[pairs[:, 1]] - motion.step[pairs[:, 0]])


def _draw_pairs(motion: PointMotion, rows: Ints, count: int, random: np.random.Generator) -> Ints:
    """(P, 2) rows: a moving point among `rows`, and any other point at the same time or a lag later."""
    moving = rows[motion.speed[rows] > _MIN_SPEED]
    if len(moving) == 0:
        return np.empty((0, 2), int)
    first = random.choice(moving, count)
    order, begins = motion.by_step
    step = np.minimum(motion.step[first] + random.choice(_LAGS, count), motion.steps - 1)
    choices = begins[step + 1] - begins[step]
    second = order.take(begins[step] + (random.random(count) * choices).astype(int), mode="clip")
    return np.asarray(np.column_stack([first, second])[(choices > 0) & (first != second)])


def _best_poses(
    prototype: Prototype, motion: PointMotion, index: StepIndex, table: _PairTable, pairs: Ints, stored: Ints
) -> list[tuple[float, PrototypePose]]:
    """Turn collisions into poses, try each on a few points, and keep the best of each half cycle."""
    points, probes = table.points, table.probes
    source, source_centre = _pair_shapes(points, stored, prototype.reach)
    target, target_centre = _pair_shapes(motion, pairs, prototype.reach)
    rotation, scale = procrustes(source, target, np.ones(source.shape[:2]))
    scale = np.clip(scale, 1 / MAX_STRETCH, MAX_STRETCH) if prototype.spacing == 0 else np.ones(len(pairs))
    linear = (scale[:, None, None] * rotation).swapaxes(1, 2)
    translation = target_centre - source_centre @ linear
    shift = motion.step[pairs[:, 0]] - points.step[stored[:, 0]]

    step = shift[:, None] + points.step[probes]
    placed = (points.position[probes] @ linear + translation) / prototype.reach
    wanted = np.concatenate([placed, points.velocity[probes] @ linear], axis=2)
    distance, _ = index.nearest(step, wanted, np.sqrt(UNMATCHED_COST))
    # A probe outside the recording neither supports a pose nor refutes it.
    misfit = np.where(motion.is_recorded(step), np.minimum(distance**2 / UNMATCHED_COST, 1), 0.5).mean(axis=1)

    order = np.argsort(misfit, kind="stable")
    order = order[misfit[order] < _HOPELESS]
    place = np.floor(translation[order, 0] / (4 * (prototype.radius + 1))).astype(int)
    _, firsts = np.unique(np.column_stack([shift[order] // (STEPS_PER_CYCLE // 2), place]), True, axis=0)
    kept = order[np.union1d(firsts, np.arange(min(_KEPT_PER_BATCH, len(order))))]
    middle = shift - prototype.offsets[0]
    return [
        (
            float(misfit[at]),
            PrototypePose(rotation[at].copy(), translation[at, 0].copy(), middle[at], scale[at]),
        )
        for at in kept
    ]


def _pair_shapes(motion: PointMotion, pairs: Ints, reach: float) -> tuple[Floats, Floats]:
    """Each pair as four vectors (P, 4, D), its centred points and their velocities; and its centre."""
    position = motion.position[pairs]
    centre = position.mean(axis=1, keepdims=True)
    return np.concatenate([(position - centre) / reach, motion.velocity[pairs]], axis=1), centre
