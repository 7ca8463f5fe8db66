"""The optimisation loop that both recipes share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import OneCycleLR, ReduceLROnPlateau

from bipoco.errors import DeviceError, ModelError
from bipoco.networks.cpus import thread_count
from bipoco.progress import ProgressCallback
from bipoco.scoring.recipe import Recipe, RecipeName
from bipoco.settings import Device, ModelSettings

_PERIODS = 50
"""Training is counted in steps, so this many periods stand in for epochs."""

_MAX_GRADIENT_NORM = 10.0


def training_device(settings: ModelSettings) -> torch.device:
    """Also sets torch's threads."""
    torch.set_num_threads(thread_count(settings))
    if settings.device is Device.CUDA and not torch.cuda.is_available():
        raise DeviceError("BIPOCO_DEVICE is cuda, but this build of PyTorch finds no GPU.")
    return torch.device("cuda" if settings.device is not Device.CPU and torch.cuda.is_available() else "cpu")


@contextmanager
def _flushing_denormals() -> Iterator[None]:
    """Adam's averages decay into denormals, which are slow. Left on, this crashes SciPy's KDTree."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


@_flushing_denormals()
def optimise(
    model: nn.Module, next_loss: Callable[[], Tensor], recipe: Recipe, on_progress: ProgressCallback
) -> list[float]:
    """Run Adam, and return the mean loss of each period."""
    optimiser = torch.optim.Adam(model.parameters(), recipe.learning_rate, fused=True)
    schedule: ReduceLROnPlateau | OneCycleLR
    if recipe.name is RecipeName.PAPER:
        schedule = ReduceLROnPlateau(optimiser, factor=0.2, patience=2, threshold=0.01, min_lr=1e-5)
    else:
        schedule = OneCycleLR(optimiser, recipe.learning_rate, max(recipe.steps, 40), pct_start=0.05)
    period = max(1, recipe.steps // _PERIODS)
    history, total = [], 0.0
    model.train()
    for step in range(1, recipe.steps + 1):
        loss = next_loss()
        if not loss.isfinite():
            raise ModelError(f"Training diverged at step {step}. Try a lower --learning-rate.")
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(model.parameters(), _MAX_GRADIENT_NORM, foreach=True)
        optimiser.step()
        total += loss.item()
        if isinstance(schedule, OneCycleLR):
            schedule.step()
        if step % period == 0:
            history.append(total / period)
            total = 0.0
            if isinstance(schedule, ReduceLROnPlateau):
                schedule.step(history[-1])
        on_progress(step / recipe.steps)
    model.eval()
    return history
