"""Train the default model on normal tracks, and measure what is typical of them."""

from collections.abc import Sequence

import numpy as np
import torch

from bipoco.arrays import Floats
from bipoco.progress import ProgressCallback, ignore_progress, share
from bipoco.scoring.measurements import log_error, measure
from bipoco.scoring.model_file import Predictor, PredictorSpec, TermScale
from bipoco.settings import ModelSettings
from bipoco.tracks.track import Track
from bipoco.tracks.windows import PoseTable
from bipoco.training.batches import Batches, to_tensors
from bipoco.training.body_model import BodyModel, is_seen
from bipoco.training.checkpoint import Checkpoint
from bipoco.training.export import export_onnx
from bipoco.training.optimise import optimise, training_device

_SCALE_SAMPLES = 150_000


def train_model(
    tracks: Sequence[Track],
    spec: PredictorSpec,
    settings: ModelSettings,
    start: Checkpoint | None = None,
    on_progress: ProgressCallback = ignore_progress,
) -> Checkpoint:
    """`start` gives the first weights, and must have the recipe's timescales and width."""
    recipe, device = spec.recipe, training_device(settings)
    torch.manual_seed(recipe.seed)
    rng = np.random.default_rng(recipe.seed)
    batches, offsets = Batches(PoseTable.from_tracks(tracks), rng), recipe.window_offsets
    model = BodyModel(recipe).to(device)
    if start is not None:
        model.load_state_dict(start.model.state_dict())

    def prediction_loss() -> torch.Tensor:
        return model.loss(*to_tensors(batches.normal(recipe.batch_size, offsets), device))

    def motion_loss() -> torch.Tensor:
        windows, labels = batches.contrasted(recipe.batch_size)
        points, confidence = to_tensors(windows, device)
        return model.motion.loss(points, is_seen(confidence), torch.from_numpy(labels).to(device))

    optimise(model.timescales, prediction_loss, recipe, share(on_progress, 0, 0.5))
    # The motion network is far smaller: twice the steps, at twice the rate, take no longer.
    longer = recipe.model_copy(update={"steps": 2 * recipe.steps, "learning_rate": 2 * recipe.learning_rate})
    optimise(model.motion, motion_loss, longer, share(on_progress, 0.5, 0.5))
    return fit_scales(Checkpoint(model.cpu(), spec), tracks, settings)


def fit_scales(checkpoint: Checkpoint, tracks: Sequence[Track], settings: ModelSettings) -> Checkpoint:
    """Measure the typical prediction errors, with the code that will do the scoring."""
    every = max(1, sum(map(len, tracks)) // _SCALE_SAMPLES)
    table = PoseTable.from_tracks(tracks[::every])
    measurements = measure(Predictor(settings, export_onnx(checkpoint)), table)
    joint_scales = [_typical_errors(errors) for errors in measurements.errors]
    scales = {
        "joint_scales": joint_scales,
        "prediction_scale": TermScale.fit(log_error(measurements, table, joint_scales)),
    }
    return Checkpoint(checkpoint.model, checkpoint.spec.model_copy(update=scales))


def _typical_errors(errors: Floats) -> list[float]:
    """The median of each joint. One that this footage never shows takes the median of all."""
    columns = (errors if np.isnan(column).all() else column for column in errors.T)
    return [round(max(float(np.nanmedian(column)), 1e-3), 5) for column in columns]
