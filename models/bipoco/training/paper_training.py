"""Train by the paper's recipe: no augmentation, and only windows that lie wholly within a track."""

import numpy as np
import torch

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback, ignore_progress
from bipoco.scoring.model_file import PredictorSpec
from bipoco.scoring.paper_errors import frame_windows, whole_window_anchors
from bipoco.tracks.windows import PoseTable
from bipoco.training.batches import to_tensors
from bipoco.training.checkpoint import Checkpoint
from bipoco.training.optimise import optimise
from bipoco.training.paper_model import PaperModel


def train_paper_model(
    table: PoseTable,
    frame_size: tuple[int, int],
    spec: PredictorSpec,
    device: torch.device,
    on_progress: ProgressCallback = ignore_progress,
    model_type: type[PaperModel] = PaperModel,
) -> Checkpoint:
    recipe = spec.recipe
    anchors = whole_window_anchors(table, recipe)
    if len(anchors) == 0:
        raise InputError(f"No track is {2 * recipe.timescales[0]} frames long, as this timescale needs.")
    torch.manual_seed(recipe.seed)
    rng = np.random.default_rng(recipe.seed)
    model = model_type(recipe).to(device)

    def next_loss() -> torch.Tensor:
        windows = frame_windows(table, rng.choice(anchors, recipe.batch_size), recipe, frame_size)
        return model.loss(*to_tensors(windows, device))

    optimise(model, next_loss, recipe, on_progress)
    return Checkpoint(model.cpu(), spec)
