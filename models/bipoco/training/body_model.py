"""The default model: BiPOCO at several timescales, in body heights, beside a judge of the kind of motion."""

import torch
from torch import Tensor, nn

from bipoco.scoring.recipe import MIN_CONFIDENCE, MOTION_OFFSETS, STEPS_PER_TIMESCALE, Recipe
from bipoco.tracks.windows import POINT_COUNT
from bipoco.training.bones import bones_seen, to_bones, to_points
from bipoco.training.losses import pose_loss
from bipoco.training.motion_network import MotionNetwork
from bipoco.training.network import POSE_SIZE, Bipoco, Prediction

# Typical sizes in body heights, which bring the network's inputs and outputs near 1.
_BONE_SIZE = 0.2
_STEP_SIZE = 0.1


class Timescale(nn.Module):
    def __init__(self, recipe: Recipe, frames: int) -> None:
        super().__init__()
        self.constraints = recipe.constraints
        self.observed = recipe.columns(recipe.observed_offsets(frames))
        self.future = recipe.columns(recipe.future_offsets(frames))
        self.network = Bipoco(2 * POSE_SIZE + POINT_COUNT, STEPS_PER_TIMESCALE, recipe.width)

    def forward(self, points: Tensor, seen: Tensor) -> Tensor:
        return points[:, self.observed[-1:]] + to_points(self._predict(points, seen).path)

    def loss(self, points: Tensor, seen: Tensor) -> Tensor:
        last, future = points[:, self.observed[-1:]], points[:, self.future]
        future_seen = seen[:, self.future] * seen[:, self.observed[-1:]]
        true_path = to_bones(future - last) * bones_seen(future_seen)[..., None]
        prediction = self._predict(points, seen, true_path / _STEP_SIZE)
        loss = pose_loss(prediction, last, future, future_seen, self.constraints)
        total: Tensor = (loss + prediction.divergence).mean()
        return total

    def _predict(self, points: Tensor, seen: Tensor, true_path: Tensor | None = None) -> Prediction:
        bones, known = to_bones(points[:, self.observed]), bones_seen(seen[:, self.observed])[..., None]
        previous = [0, *range(STEPS_PER_TIMESCALE - 1)]
        change = (bones - bones[:, previous]) * known * known[:, previous]
        features = torch.cat([bones * known / _BONE_SIZE, change / _STEP_SIZE, known], dim=-1)
        raw = self.network(features.flatten(2), true_path)
        return Prediction(raw.goal * _STEP_SIZE, raw.path * _STEP_SIZE, raw.divergence)


class BodyModel(nn.Module):
    """Takes windows at `recipe.window_offsets`, in body heights from the anchor's root."""

    output_names = ("predicted", "motion")

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.timescales = nn.ModuleList(Timescale(recipe, frames) for frames in recipe.timescales)
        self.motion = MotionNetwork()
        self.motion_columns = recipe.columns(MOTION_OFFSETS)

    def forward(self, points: Tensor, confidence: Tensor) -> tuple[Tensor, Tensor]:
        """Poses of (B, timescales, steps, 18, 2), and the log odds of each kind of motion, (B, kinds)."""
        seen = is_seen(confidence)
        predicted = [timescale(points, seen) for timescale in self.timescales]
        motion = self.motion(points[:, self.motion_columns], seen[:, self.motion_columns])
        return torch.stack(predicted, dim=1), motion

    def loss(self, points: Tensor, confidence: Tensor) -> Tensor:
        seen = is_seen(confidence)
        losses = [part.loss(points, seen) for part in self.timescales if isinstance(part, Timescale)]
        return torch.stack(losses).mean()


def is_seen(confidence: Tensor) -> Tensor:
    return (confidence >= MIN_CONFIDENCE).float()
