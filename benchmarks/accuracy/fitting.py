"""Fit one judgement's conditions to its bags, starting from a prior and staying near it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from benchmarks.accuracy.examples import Bag
from benchmarks.accuracy.priors import KEPT_AT_PRIOR
from bipoco.arrays import Bools, Floats, Ints
from bipoco.scoring.formula import Condition

WEIGHT_PULL, LEVEL_PULL = 0.4, 0.1
"""How firmly the prior holds each weight, and each condition's value for a typical positive."""

ROUNDS, ROWS_KEPT = 4, 4
FORGIVENESS = 0.15
"""Bounds the loss of one bag, since some positives show nobody and some labels are wrong."""

Conditions = dict[str, Condition]


class Problem:
    def __init__(self, bags: Sequence[Bag], prior: Conditions, miss_cost: float) -> None:
        self.bags, self.prior = bags, prior
        self.positive = np.array([bag.positive for bag in bags])
        self.cameras = np.array([bag.table.footage.camera for bag in bags])
        self._names = names = [name for condition in prior.values() for name in condition.weights]
        self._cues = np.column_stack(
            [np.concatenate([bag.table.cues[name][bag.rows] for bag in bags]) for name in names]
        )
        counts = [len(bag.rows) for bag in bags]
        self._starts, self._bag_of_row = np.cumsum([0, *counts[:-1]]), np.repeat(np.arange(len(bags)), counts)
        self._member = np.repeat(np.eye(len(prior)), [len(each.weights) for each in prior.values()], axis=0)
        self._start = self._packed(prior)
        # Thirty falls before one camera say less about other cameras than thirty before many.
        per_camera = Counter(self.cameras[self.positive])
        self._costs = np.array(
            [
                miss_cost * min(1, (4 / per_camera[bag.table.footage.camera]) ** 0.5) if bag.positive else 1
                for bag in bags
            ]
        )

    def fit(self, used: Bools | None = None) -> Conditions:
        used = np.ones(len(self.bags), bool) if used is None else used
        vector = self._start
        bounds = [_bounds(*each) for each in zip(self._names, vector, strict=False)]
        bounds += [(None, None)] * len(self.prior)
        positives = self._cues[self._best_rows(vector)[self.positive & used, 0]]
        typical = positives.mean(axis=0) if len(positives) else np.zeros(len(self._names))
        rows = np.empty((used.sum(), 0), np.intp)
        for _ in range(ROUNDS):
            # A fit moves the peaks to other rows. Keeping the earlier ones stops it from swinging back.
            rows = np.sort(np.hstack([rows, self._best_rows(vector)[used]]), axis=1)
            repeated = np.diff(rows, axis=1, prepend=-1) == 0
            arguments = self._cues[rows], repeated, self.positive[used], self._costs[used], typical
            vector = minimize(self._loss, vector, arguments, "L-BFGS-B", jac=True, bounds=bounds).x
        weights = iter(vector.round(2).tolist())
        fitted = {name: {cue: next(weights) for cue in each.weights} for name, each in self.prior.items()}
        return {name: Condition(bias=next(weights), weights=own) for name, own in fitted.items()}

    def peaks(self, conditions: Conditions) -> Floats:
        """Each bag's highest log odds."""
        return np.maximum.reduceat(self._log_odds(self._cues, self._packed(conditions)), self._starts)

    def typical(self, cue: str) -> float:
        """A cue's mean at the peaks of the positive bags."""
        return float(
            self._cues[self._best_rows(self._start)[self.positive, 0], self._names.index(cue)].mean()
        )

    def cost(self, peaks: Floats) -> float:
        surprise = np.logaddexp(0, np.where(self.positive, -peaks, peaks))
        return float(self._costs @ (1 - np.exp(-FORGIVENESS * surprise)) / FORGIVENESS)

    @staticmethod
    def _packed(conditions: Conditions) -> Floats:
        weights = [weight for condition in conditions.values() for weight in condition.weights.values()]
        return np.array([*weights, *(condition.bias for condition in conditions.values())])

    def _sums(self, cues: Floats, vector: Floats) -> Floats:
        count = len(self._member)
        return cues @ (vector[:count, None] * self._member).astype(cues.dtype) + vector[count:]

    def _log_odds(self, cues: Floats, vector: Floats) -> Floats:
        sums = self._sums(cues, vector)
        weakest = sums.min(axis=-1, keepdims=True)
        return weakest[..., 0] - np.log(np.exp(weakest - sums).sum(axis=-1))

    def _best_rows(self, vector: Floats) -> Ints:
        """(bags, ROWS_KEPT). Only the highest rows of a bag matter, and a small bag repeats some."""
        log_odds, best = self._log_odds(self._cues, vector), []
        for _ in range(ROWS_KEPT):
            rows = np.flatnonzero(log_odds == np.maximum.reduceat(log_odds, self._starts)[self._bag_of_row])
            best.append(rows[np.diff(self._bag_of_row[rows], prepend=-1) > 0])
            log_odds[best[-1]] -= 1000
        return np.column_stack(best)

    def _loss(
        self, vector: Floats, cues: Floats, repeated: Bools, positive: Bools, costs: Floats, typical: Floats
    ) -> tuple[float, Floats]:
        cues, sign = cues.astype(np.float64), np.where(positive, 1, -1)
        sums = self._sums(cues, vector)
        rows = np.where(repeated, -np.inf, -logsumexp(-sums, axis=-1))
        rows[rows < np.sort(rows, axis=1)[:, [-ROWS_KEPT]]] = -np.inf
        surprise = np.logaddexp(0, -sign * (logsumexp(rows, axis=1) - np.log(ROWS_KEPT)))
        kept = np.exp(-FORGIVENESS * surprise)
        by_bag = -sign * (1 - np.exp(-surprise)) * kept * costs
        by_sum = by_bag[:, None, None] * softmax(rows, axis=1)[..., None] * softmax(-sums, axis=-1)
        by_weight = (np.tensordot(cues, by_sum, ([0, 1], [0, 1])) * self._member).sum(axis=1)
        moved = (vector - self._start)[: len(self._member)]
        level = self._sums(typical, vector) - self._sums(typical, self._start)
        loss = (
            costs @ (1 - kept) / FORGIVENESS + (WEIGHT_PULL * moved @ moved + LEVEL_PULL * level @ level) / 2
        )
        by_weight += WEIGHT_PULL * moved + LEVEL_PULL * (self._member @ level) * typical
        return loss, np.concatenate([by_weight, by_sum.sum(axis=(0, 1)) + LEVEL_PULL * level])


def _bounds(cue: str, prior: float) -> tuple[float | None, float | None]:
    if cue in KEPT_AT_PRIOR:
        return prior, prior
    return (0, None) if prior > 0 else (None, 0)


def left_out_peaks(problem: Problem, folds: int = 6) -> Floats:
    """Each bag's peak under conditions that were fitted without its camera."""
    positives = Counter(problem.cameras[problem.positive])
    order = sorted(set(problem.cameras), key=lambda camera: (-positives[camera], camera))
    fold_of = np.array([order.index(camera) % folds for camera in problem.cameras])
    peaks = np.empty(len(problem.bags))
    for fold in range(folds):
        peaks[fold_of == fold] = problem.peaks(problem.fit(fold_of != fold))[fold_of == fold]
    return peaks
