"""The bi-directional CVAE trajectory predictor (BiPOCO, section 2.1 and appendix A)."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from bipoco.tracks.windows import POINT_COUNT

POSE_SIZE = 2 * POINT_COUNT
LATENT_SIZE = 32
RECOGNITION_SIZE = 32


@dataclass(frozen=True)
class Prediction:
    """Bone vectors as offsets from the last observed pose.

    goal: (B, 18, 2), the first guess at the last step
    path: (B, steps, 18, 2)
    divergence: (B,), KL from the recognition network to the prior; 0 without the true future
    """

    goal: Tensor
    path: Tensor
    divergence: Tensor


class Gaussian(NamedTuple):
    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * (self.log_variance / 2).exp()


def _mlp(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, outputs)
    )


def _layer(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, outputs), nn.ReLU())


class Bipoco(nn.Module):
    def __init__(self, feature_size: int, steps: int, width: int) -> None:
        super().__init__()
        self.steps = steps
        self.embed = _layer(feature_size, width)
        self.encoder = nn.GRUCell(width, width)
        self.future_encoder = nn.GRU(POSE_SIZE, RECOGNITION_SIZE, batch_first=True, bidirectional=True)
        self.prior = _mlp(width, 2 * LATENT_SIZE)
        self.recognition = _mlp(width + 2 * RECOGNITION_SIZE, 2 * LATENT_SIZE)
        self.goal = _mlp(width + LATENT_SIZE, POSE_SIZE)
        self.forward_start = _layer(width + LATENT_SIZE, width)
        self.forward_input = _layer(width, width)
        self.forward_cell = nn.GRUCell(width, width)
        self.backward_start = _layer(width, width)
        self.backward_input = _layer(POSE_SIZE, width)
        self.backward_cell = nn.GRUCell(width, width)
        self.pose = nn.Linear(2 * width, POSE_SIZE)

    def forward(self, observed: Tensor, future: Tensor | None = None) -> Prediction:
        """`observed` is (B, T, features). Training passes `future`, the true path, and samples the latent.

        Without it the latent is the prior's mean, so inference is deterministic.
        """
        embedded = self.embed(observed)
        state = torch.zeros_like(embedded[:, 0])
        for step in embedded.unbind(1):
            state = self.encoder(step, state)
        prior = Gaussian(*self.prior(state).split(LATENT_SIZE, dim=-1))
        latent, divergence = prior.mean, torch.zeros_like(state[:, 0])
        if future is not None:
            _, summaries = self.future_encoder(future.flatten(2))
            recognition = Gaussian(
                *self.recognition(torch.cat([state, *summaries], -1)).split(LATENT_SIZE, -1)
            )
            latent, divergence = recognition.sample(), self.divergence(recognition, prior)
        intent = torch.cat([state, latent], dim=-1)
        goal = self.goal(intent)
        path = self._decode(state, intent, goal)
        return Prediction(
            goal.reshape(-1, POINT_COUNT, 2), path.reshape(-1, self.steps, POINT_COUNT, 2), divergence
        )

    @staticmethod
    def divergence(recognition: Gaussian, prior: Gaussian) -> Tensor:
        log_ratio = recognition.log_variance - prior.log_variance
        shift = (recognition.mean - prior.mean).square() / prior.log_variance.exp()
        return (log_ratio.exp() + shift - 1 - log_ratio).sum(-1) / 2

    def _decode(self, state: Tensor, intent: Tensor, goal: Tensor) -> Tensor:
        """Run forward from the present, then back from the goal, and join both states at each step."""
        ahead = [self.forward_start(intent)]
        for _ in range(self.steps):
            ahead.append(self.forward_cell(self.forward_input(ahead[-1]), ahead[-1]))
        behind, pose, poses = self.backward_start(state), goal, []
        for forward_state in reversed(ahead[1:]):
            behind = self.backward_cell(self.backward_input(pose), behind)
            pose = self.pose(torch.cat([forward_state, behind], dim=-1))
            poses.append(pose)
        return torch.stack(poses[::-1], dim=1)
