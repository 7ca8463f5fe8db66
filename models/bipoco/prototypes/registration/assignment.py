"""Assign recorded trajectories to the prototype's, by dynamic programming."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bipoco.arrays import Bools, Floats, Ints
from bipoco.prototypes.input.motion import PointMotion
from bipoco.prototypes.registration.prototype import UNMATCHED, Placement, Prototype, PrototypePose

UNMATCHED_COST = 4.0
"""Squared errors are truncated here, and a point without a partner costs as much."""

SWITCH_COST = 3.0
"""For changing partner between two steps."""

_FOLLOWS_COST = 0.6
_MARGIN_STEPS = 8
_MAX_TRACKS = 200


@dataclass(frozen=True)
class Window:
    """The N tracks around a placement, over T steps from `first`.

    state: (N, T, 2 * D), position and velocity; held at the nearest value where the track is absent
    row: (N, T), rows of the motion, or UNMATCHED
    """

    motion: PointMotion
    first: int
    state: Floats
    row: Ints

    @classmethod
    def around(cls, motion: PointMotion, prototype: Prototype, pose: PrototypePose) -> Self:
        times = pose.times(prototype)
        first, last = int(times[0]) - _MARGIN_STEPS, int(times[-1]) + _MARGIN_STEPS
        rows = motion.rows_between(first, last)
        placed = pose.place(prototype.position[prototype.present])
        position = motion.position[rows]
        outside = np.maximum(placed.min(axis=0) - position, position - placed.max(axis=0)).max(axis=1)
        near, counts = np.unique(motion.track[rows[outside < 2 * prototype.reach]], return_counts=True)
        tracks = np.sort(near[np.argsort(-counts, kind="stable")[:_MAX_TRACKS]])
        rows = rows[np.isin(motion.track[rows], tracks)]

        row = np.full((max(len(tracks), 1), last - first + 1), UNMATCHED)
        row[np.searchsorted(tracks, motion.track[rows]), motion.step[rows] - first] = rows
        column = np.arange(row.shape[1])
        held = np.maximum.accumulate(np.where(row >= 0, column, 0), axis=1)
        filled = np.take_along_axis(row, np.maximum(held, (row >= 0).argmax(axis=1)[:, None]), axis=1)
        return cls(motion, first, np.concatenate([motion.position[filled], motion.velocity[filled]], 2), row)

    def sample(self, track: Ints, time: Floats) -> tuple[Floats, Floats]:
        """The state of each track at each time, and its change in a step."""
        columns = self.row.shape[1]
        inside = np.clip(time - self.first, 0, columns - 1 - 1e-9)
        left = inside.astype(int)
        flat, cell = self.state.reshape(-1, self.state.shape[2]), track * columns + left
        before = flat.take(cell, axis=0)
        slope = flat.take(cell + 1, axis=0) - before
        state = before + slope * (inside - left)[..., None]
        return state, slope * (inside == time - self.first)[..., None]

    def rows_at(self, track: Ints, time: Floats) -> Ints:
        column = np.clip(np.rint(time).astype(int) - self.first, 0, self.row.shape[1] - 1)
        return np.asarray(self.row[track, column])


def match(
    window: Window, prototype: Prototype, pose: PrototypePose, position: Floats, time: Floats
) -> tuple[Placement, Ints]:
    """Match prototype points that lie at `position` (M, K, D) at `time`, (M, K) or (1, K).

    Also gives each point's track in the window, (M, K).
    """
    dimensions = prototype.dimensions
    tracks = np.arange(len(window.row))
    state, _ = window.sample(tracks, time[..., None])
    wanted = np.concatenate([position, pose.place_velocity(prototype.velocity)], axis=2)
    cost = (state - wanted[:, :, None]) ** 2 @ np.repeat([prototype.reach**-2, 1.0], dimensions)
    cost = np.where(window.rows_at(tracks, time[..., None]) >= 0, cost, np.inf)
    expected = prototype.present & window.motion.is_recorded(time)
    cost[~expected] = np.inf

    if prototype.spacing:
        cost = np.where(_taken_by_rivals(cost, prototype.rivals)[:, None], np.inf, cost)
    track = assign(cost, prototype.rivals)
    time, matched, partner = np.broadcast_to(time, track.shape), track >= 0, np.maximum(track, 0)
    paid = np.where(matched, np.take_along_axis(cost, partner[..., None], 2)[..., 0], np.inf)
    misfit = np.minimum(paid[expected] / UNMATCHED_COST, 1).mean() if expected.any() else 1.0
    found, _ = window.sample(partner, time)
    row = np.where(matched, window.rows_at(partner, time), UNMATCHED)
    placement = Placement(
        pose, row, time, expected, found[..., :dimensions], found[..., dimensions:], float(misfit)
    )
    return placement, partner


def _taken_by_rivals(cost: Floats, rivals: Bools) -> Bools:
    """(M, N): tracks that follow another part closely throughout, and only pass by this one.

    In a cloud each part has tracks to spare, so a missing ball would otherwise settle on the hand beside it.
    """
    known = np.isfinite(cost)
    mean = np.where(known, np.minimum(cost, UNMATCHED_COST), 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
    covers = known.sum(axis=1) > 0.8 * known.any(axis=0).sum(axis=0)
    followed = np.where(covers & (mean < _FOLLOWS_COST), mean, np.inf)
    best_rival = np.where(rivals[..., None], followed[None], np.inf).min(axis=1)
    return np.asarray(mean > best_rival + _FOLLOWS_COST)


def assign(cost: Floats, rivals: Bools) -> Ints:
    """From costs (M, K, N), each point's track or UNMATCHED. Of two rivals, the closer one wins."""
    cost = np.concatenate([np.full((*cost.shape[:2], 1), UNMATCHED_COST), cost], axis=2)
    choice = cheapest_paths(cost)
    for retry in (True, True, False):
        paid = np.take_along_axis(cost, choice[..., None], 2)[..., 0]
        contested = (choice[:, None] == choice[None]) & (choice > 0) & rivals[..., None]
        # Judged over the whole contested stretch, so that two close parts don't trade a track back and forth.
        lead = np.where(contested, paid[:, None] - paid[None], 0).sum(axis=2)
        loser, step = np.nonzero((contested & (lead > 0)[..., None]).any(axis=1))
        if len(loser) == 0:
            break
        if retry:
            cost[loser, step, choice[loser, step]] = np.inf
            again = np.unique(loser)
            choice[again] = cheapest_paths(cost[again])
        else:
            choice[loser, step] = 0
    return choice - 1


def cheapest_paths(cost: Floats) -> Ints:
    """Viterbi: for each of M rows of costs (M, K, N), the K labels with the least cost and switches."""
    total = cost.transpose(1, 0, 2).copy()
    for step in range(1, len(total)):
        previous = total[step - 1]
        total[step] += np.minimum(previous, previous.min(axis=1, keepdims=True) + SWITCH_COST)
    best = total.argmin(axis=2)
    stays = total <= total.min(axis=2, keepdims=True) + SWITCH_COST
    path, rows = best.copy(), np.arange(len(cost))
    for step in range(len(total) - 2, -1, -1):
        path[step] = np.where(stays[step, rows, path[step + 1]], path[step + 1], best[step])
    return np.asarray(path.T)
