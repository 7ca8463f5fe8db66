"""Fit a task's heads to its bags with PyTorch's L-BFGS."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from bipoco.arrays import Bools, Floats, Ints
from bipoco.fitting.examples import Bag
from bipoco.scoring.classifier import Condition, Heads, HeadWeights
from bipoco.tracks.prompts import PROMPTS

ROUNDS, ROWS_KEPT = 3, 3
"""A bag's log odds are the mean of its highest few rows, so one odd tick decides nothing."""

FORGIVENESS = 0.15
"""Bounds the loss of one bag, since some positives show nobody and some labels are wrong."""

_FAR_FROM_PASSING = -9.0


@dataclass(frozen=True)
class Pull:
    """How firmly a fit is held: each feature's weight, each prompt's, and a typical positive's log odds.

    With a `level`, the weights are held to those that the fit starts from. Otherwise they are held to 0.
    """

    weights: float
    prompts: float
    level: float = 0.0


class Objective:
    """The heads keep the features of `start`. Weights keep their signs too, except those of prompts."""

    def __init__(self, bags: Sequence[Bag], start: Heads, miss_cost: float, pull: Pull) -> None:
        self._start, self._pull = start, pull
        self.positive = np.array([bag.positive for bag in bags])
        self.groups = np.array([bag.table.group for bag in bags])
        conditions = [each for head in start.values() for each in head.conditions.values()]
        prompts = PROMPTS if bags[0].table.has_pictures else ()
        self._names = list(dict.fromkeys([*(name for each in conditions for name in each.weights), *prompts]))
        self._rows = torch.from_numpy(np.vstack([_rows_of(bag, self._names) for bag in bags]))
        self._firsts = np.cumsum([0, *(len(bag.rows) for bag in bags)])
        self._barred = torch.tensor([[0.0 if head in bag.heads else -99.0 for head in start] for bag in bags])
        self._sizes = [len(head.conditions) for head in start.values()]
        self._weights = torch.tensor(
            [[each.weights.get(name, 0.0) for each in conditions] for name in self._names]
        )
        self._used = torch.tensor([[name in each.weights for each in conditions] for name in self._names])
        self._biases = torch.tensor([each.bias for each in conditions])
        self._is_prompt = torch.tensor([[name in PROMPTS] for name in self._names])
        typical = [head.typical for head in start.values() for _ in head.conditions]
        self._typical = torch.tensor([[each.get(name, 0.0) for each in typical] for name in self._names])
        # Thirty falls before one camera say less about other cameras than thirty before many.
        counts = Counter(self.groups[self.positive])
        shares = np.array([min(1, (4 / max(counts[group], 1)) ** 0.5) for group in self.groups])
        self._costs = np.where(self.positive, miss_cost * shares, 1)

    def fit(self, used: Bools | None = None) -> Heads:
        used = np.ones(len(self.positive), bool) if used is None else used
        free = torch.where(self._is_prompt, self._weights, self._weights.abs().clip(min=0.01).sqrt())
        free, biases = free.requires_grad_(), self._biases.clone().requires_grad_()
        rows = np.empty((len(used), 0), np.intp)
        for _ in range(ROUNDS):
            # A fit moves the peaks to other rows. Keeping the earlier ones stops it from swinging back.
            best, peaks = self._best_rows(self._signed(free), biases)
            rows = np.sort(np.hstack([rows, best.reshape(len(best), -1)]), axis=1)
            self._descend(
                free, biases, rows, used & (self.positive | (peaks.max(axis=1) > _FAR_FROM_PASSING))
            )
        return self._heads(self._signed(free).detach(), biases.detach(), used)

    def peaks(self, heads: Heads) -> Floats:
        """Each bag's log odds."""
        conditions = [each for head in heads.values() for each in head.conditions.values()]
        weights = torch.tensor([[each.weights.get(name, 0.0) for each in conditions] for name in self._names])
        return np.asarray(
            self._best_rows(weights, torch.tensor([each.bias for each in conditions]))[1].max(axis=1)
        )

    def cost(self, peaks: Floats) -> float:
        return float(_losses(torch.from_numpy(np.where(self.positive, peaks, -peaks))).numpy() @ self._costs)

    def _signed(self, free: torch.Tensor) -> torch.Tensor:
        return self._used * torch.where(self._is_prompt, free, self._weights.sign() * free**2)

    def _log_odds(self, rows: torch.Tensor, weights: torch.Tensor, biases: torch.Tensor) -> torch.Tensor:
        """(..., heads), as `HeadWeights.log_odds` gives them."""
        sums = torch.split(rows @ weights + biases, self._sizes, dim=-1)
        return torch.stack([-torch.logsumexp(-each, dim=-1) for each in sums], dim=-1)

    def _best_rows(self, weights: torch.Tensor, biases: torch.Tensor) -> tuple[Ints, Floats]:
        """(bags, heads, ROWS_KEPT), of which a small bag repeats some, and their (bags, heads) log odds."""
        with torch.no_grad():
            log_odds = self._log_odds(self._rows, weights, biases).numpy()
        counts = np.diff(self._firsts)
        bag_of_row = np.repeat(np.arange(len(counts)), counts)
        places = self._firsts[:-1, None] + np.minimum(np.arange(ROWS_KEPT), counts[:, None] - 1)
        order = [np.argsort(1e4 * bag_of_row - own.astype(float), kind="stable") for own in log_odds.T]
        best = np.stack([each[places] for each in order], axis=1)
        peaks = log_odds[best, np.arange(len(order))[:, None]].mean(axis=-1)
        return best, peaks + self._barred.numpy()

    def _descend(self, free: torch.Tensor, biases: torch.Tensor, rows: Ints, chosen: Bools) -> None:
        rows, live = rows[chosen], self._used.any(dim=1)
        repeated = np.diff(rows, axis=1, prepend=-1) == 0
        repeated[(~repeated).sum(axis=1) < ROWS_KEPT] = False
        features = self._rows[:, live][rows]
        barred = self._barred[torch.from_numpy(chosen), None] - 99 * torch.from_numpy(repeated)[..., None]
        sign, costs = (
            torch.tensor(each[chosen], dtype=torch.float32) for each in (2 * self.positive - 1, self._costs)
        )
        pulls = torch.where(self._is_prompt, self._pull.prompts, self._pull.weights)
        optimiser = torch.optim.LBFGS(
            [free, biases], max_iter=60, history_size=15, tolerance_change=1e-3, line_search_fn="strong_wolfe"
        )

        def loss() -> torch.Tensor:
            optimiser.zero_grad()
            weights = self._signed(free)
            by_head = (
                (self._log_odds(features, weights[live], biases) + barred)
                .topk(ROWS_KEPT, dim=1)
                .values.mean(dim=1)
            )
            moved = weights - self._weights * bool(self._pull.level)
            level = (moved * self._typical).sum(dim=0) + biases - self._biases
            total = costs @ _losses(sign * by_head.logsumexp(dim=-1))
            total = total + ((pulls * moved**2).sum() + self._pull.level * (level**2).sum()) / 2
            total.backward()  # type: ignore[no-untyped-call]
            return total

        optimiser.step(loss)  # type: ignore[no-untyped-call]

    def _heads(self, weights: torch.Tensor, biases: torch.Tensor, used: Bools) -> Heads:
        best, peaks = self._best_rows(weights, biases)
        columns, fitted = iter(zip(weights.T.tolist(), biases.tolist(), strict=True)), {}
        for index, (head, start) in enumerate(self._start.items()):
            conditions = {}
            for name, condition in start.conditions.items():
                column, bias = next(columns)
                own = dict(zip(self._names, column, strict=True))
                conditions[name] = Condition(
                    bias=round(bias, 2), weights={each: round(own[each], 2) for each in condition.weights}
                )
            passing = best[used & self.positive & (peaks[:, index] > 0), index, 0]
            means = self._rows[passing].mean(dim=0).nan_to_num().tolist()
            typical = start.typical or {
                name: round(mean, 2)
                for name, mean in zip(self._names, means, strict=True)
                if mean and (name in PROMPTS or any(name in each.weights for each in conditions.values()))
            }
            fitted[head] = HeadWeights(conditions=conditions, typical=typical)
        return fitted


def _rows_of(bag: Bag, names: Sequence[str]) -> Floats:
    return np.column_stack([bag.table.features[name][bag.rows] for name in names])


def _losses(margins: torch.Tensor) -> torch.Tensor:
    return (1 - torch.exp(-FORGIVENESS * torch.nn.functional.softplus(-margins))) / FORGIVENESS
