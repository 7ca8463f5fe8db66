"""Group trajectories that stay together, bottom up, and stand their mean in for them."""

import numpy as np

from bipoco.arrays import Floats, Ints
from bipoco.prototypes.input.motion import PointMotion, StepIndex, group_means
from bipoco.prototypes.input.trajectories import run_starts

_NEIGHBOURS = 4
_PROBE_EVERY_STEPS = 8
_MIN_SHARED_STEPS = 3
_MAX_LEVELS = 24


def supertrajectories(motion: PointMotion, radius: float) -> PointMotion:
    """Merge the closest pairs, level by level, until no two are within `radius` throughout their shared time.

    A supertrajectory keeps the number of its longest member.
    """
    members: Floats = np.ones(len(motion))
    for _ in range(_MAX_LEVELS):
        if len(motion) == 0:
            break
        numbers, track, lengths = np.unique(motion.track, return_inverse=True, return_counts=True)
        pairs = _neighbouring_pairs(motion, track, radius)
        distance = _largest_distances(motion, track, pairs)
        close = np.flatnonzero(distance <= radius)
        if len(close) == 0:
            break
        parent, taken = np.arange(len(numbers)), set[int]()
        for pair in pairs[close[np.argsort(distance[close], kind="stable")]].tolist():
            if taken.isdisjoint(pair):
                taken.update(pair)
                parent[pair] = max(pair, key=lambda member: lengths[member])
        keys, merged = np.unique(parent[track] * motion.steps + motion.step, return_inverse=True)
        position = group_means(merged, motion.position, members)
        members = np.bincount(merged, members).astype(float)
        motion = PointMotion(numbers[keys // motion.steps], keys % motion.steps, position, motion.recorded)
    return motion


def _neighbouring_pairs(motion: PointMotion, track: Ints, radius: float) -> Ints:
    """(P, 2): only tracks that are close at some time can be close throughout."""
    rows = np.flatnonzero((motion.step % _PROBE_EVERY_STEPS == 0) | ~np.insert(motion.continues, 0, False))
    index = StepIndex(motion.step, motion.position)
    distance, neighbour = index.nearest(motion.step[rows], motion.position[rows], radius, _NEIGHBOURS + 1)
    probe, rank = np.nonzero(np.isfinite(distance))
    ends = np.sort([track[rows[probe]], track[neighbour[probe, rank]]], axis=0)
    pairs = np.column_stack(np.divmod(np.unique(ends[0] * len(track) + ends[1]), len(track)))
    return np.asarray(pairs[pairs[:, 0] != pairs[:, 1]])


def _largest_distances(motion: PointMotion, track: Ints, pairs: Ints) -> Floats:
    """For each pair, over the steps that both have; infinite if those are too few to tell."""
    keys = track * motion.steps + motion.step
    starts = run_starts(np.diff(track) != 0)
    lengths = np.diff(starts, append=len(track))
    pairs = np.take_along_axis(pairs, np.argsort(lengths[pairs], axis=1), axis=1)
    distances = [np.empty(0)]
    for batch in np.array_split(pairs, lengths[pairs[:, 0]].sum() // 500_000 + 1):
        if len(batch) == 0:
            continue
        counts = lengths[batch[:, 0]]
        begins = np.cumsum(counts) - counts
        shorter = np.arange(counts.sum()) + np.repeat(starts[batch[:, 0]] - begins, counts)
        wanted = np.repeat(batch[:, 1], counts) * motion.steps + motion.step[shorter]
        longer = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        shared = keys[longer] == wanted
        apart = np.linalg.norm(motion.position[shorter] - motion.position[longer], axis=1) * shared
        enough = np.add.reduceat(shared, begins) >= _MIN_SHARED_STEPS
        distances.append(np.where(enough, np.maximum.reduceat(apart, begins), np.inf))
    return np.concatenate(distances)
