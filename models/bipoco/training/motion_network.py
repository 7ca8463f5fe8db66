"""Tells a second of real motion from made-up running, riding, falling and so on.

A steady cyclist is easy to predict, so the prediction error alone misses them. Both classes get the same
pose-estimator noise, which therefore says nothing about the class, and the network learns to ignore it.
"""

import torch
from torch import Tensor, nn

from bipoco.scoring.recipe import Motion
from bipoco.tracks.skeleton import ROOT, SHOULDERS

_FACE = SHOULDERS[0]
"""The joints before this one, merged into one point: pose estimators disagree on which are visible."""

_PARTS = ROOT - _FACE + 1
_WIDTH = 96


def _asinh(values: Tensor) -> Tensor:
    """Written out, since the exporter lacks it."""
    return values.sign() * (values.abs() + (values.square() + 1).sqrt()).log()


class MotionNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.step = nn.Sequential(nn.Linear(5 * _PARTS + 4, _WIDTH), nn.ReLU())
        self.stretch = nn.Sequential(nn.Linear(3 * _WIDTH, _WIDTH), nn.ReLU())
        self.verdict = nn.Sequential(nn.Linear(_WIDTH, _WIDTH), nn.ReLU(), nn.Linear(_WIDTH, len(Motion)))

    def forward(self, points: Tensor, seen: Tensor) -> Tensor:
        """(B, kinds), the log odds of each kind against real motion."""
        seen = seen[..., None]
        root, present = points[:, :, ROOT:], seen[:, :, ROOT:]
        pose = (points - root) * seen
        face_count = seen[:, :, :_FACE].sum(2, keepdim=True)
        head = pose[:, :, :_FACE].sum(2, keepdim=True) / face_count.clamp(min=1)
        pose = torch.cat([head, pose[:, :, _FACE:ROOT]], dim=2)
        seen = torch.cat([face_count.clamp(max=1), seen[:, :, _FACE:ROOT]], dim=2)

        counted = present[:, 1:] * present[:, :-1]
        travel = (root[:, 1:] - root[:, :-1]) * counted
        speed = torch.linalg.vector_norm(travel, dim=-1, keepdim=True)
        change = (pose[:, 1:] - pose[:, :-1]) * seen[:, 1:] * seen[:, :-1]
        # asinh keeps a glitch of a whole body height from swamping the rest of the window.
        moves = [_asinh(15 * part) for part in (travel, speed, change)]
        features = [part.flatten(2) for part in (*moves, 4 * pose[:, 1:], seen[:, 1:], counted)]

        counted = counted[:, :, 0]
        steps = self.step(torch.cat(features, dim=-1)) * counted
        stretches = self.stretch(torch.cat([steps[:, :-2], steps[:, 1:-1], steps[:, 2:]], dim=-1))
        weights = counted[:, 1:-1]
        log_odds: Tensor = self.verdict((stretches * weights).sum(1) / weights.sum(1).clamp(min=1))
        return log_odds

    def loss(self, points: Tensor, seen: Tensor, labels: Tensor) -> Tensor:
        """Label 0 is real motion, and the kinds count from 1."""
        logits = nn.functional.pad(self(points, seen), (1, 0))
        return nn.functional.cross_entropy(logits, labels)
