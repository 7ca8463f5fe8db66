"""BiPOCO as the paper has it: one timescale, and bone vectors scaled by the frame (appendix D)."""

from torch import Tensor, nn

from bipoco.scoring.recipe import Recipe
from bipoco.training.bones import bones_seen, to_bones, to_points
from bipoco.training.losses import pose_loss
from bipoco.training.network import POSE_SIZE, Bipoco


class PaperModel(nn.Module):
    output_names = ("predicted",)

    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        (self.frames,) = recipe.timescales
        self.network = Bipoco(POSE_SIZE, self.frames, recipe.width)

    def forward(self, points: Tensor, confidence: Tensor) -> tuple[Tensor]:
        prediction = self.network(self._observe(points, confidence))
        return (self._last(points) + to_points(prediction.path),)

    def loss(self, points: Tensor, confidence: Tensor) -> Tensor:
        seen = (confidence > 0).float()
        last, future, seen = (
            self._last(points),
            points[:, self.frames :],
            seen[:, self.frames :] * self._last(seen),
        )
        true_path = to_bones(future - last) * bones_seen(seen)[..., None]
        prediction = self.network(self._observe(points, confidence), true_path)
        loss = pose_loss(prediction, last, future, seen, self.recipe.constraints, endpoint_as_printed=True)
        total: Tensor = (loss + prediction.divergence).mean()
        return total

    def _observe(self, points: Tensor, confidence: Tensor) -> Tensor:
        seen = bones_seen((confidence[:, : self.frames] > 0).float())
        return (to_bones(points[:, : self.frames]) * seen[..., None]).flatten(2)

    def _last(self, window: Tensor) -> Tensor:
        return window[:, self.frames - 1 : self.frames]
