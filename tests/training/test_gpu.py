"""Training on CUDA. These run only where PyTorch finds a GPU."""

import numpy as np
import pytest
import torch

from bipoco.scoring.model_file import Predictor
from bipoco.settings import ModelSettings
from bipoco.tracks.windows import PoseTable
from bipoco.training.batches import Batches, to_tensors
from bipoco.training.checkpoint import Checkpoint
from tests.cli.running import run_in_process
from tests.tracks.people import crowd, running_clip, write_track_set

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU that PyTorch finds")


@pytest.mark.parametrize("recipe", [["--timescale", 6], ["--recipe", "paper", "--timescale", 3]])
def test_a_model_trained_on_the_gpu_gives_the_same_answers_as_onnx(recipe, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BIPOCO_MODEL_DIR", str(tmp_path / "models"))
    monkeypatch.setenv("BIPOCO_DEVICE", "auto")
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    track_set = write_track_set(tmp_path / "Avenue-like", {"01": crowd(6)}, {"01": running_clip()})
    allocations = torch.cuda.memory_stats().get("allocation.all.allocated", 0)
    options = ("--steps", 60, "--width", 16, "--out", tmp_path, *recipe)
    assert run_in_process(monkeypatch, capsys, "train", track_set, *options).code == 0
    assert torch.cuda.memory_stats()["allocation.all.allocated"] > allocations + 60

    model = tmp_path / "predictor.onnx"
    checkpoint = Checkpoint.load(model)
    batches = Batches(PoseTable.from_tracks(crowd(3)), np.random.default_rng(0))
    windows = batches.normal(50, checkpoint.spec.recipe.window_offsets)
    with torch.no_grad():
        expected = checkpoint.model.cuda()(*to_tensors(windows, torch.device("cuda")))
    for answer, reference in zip(
        Predictor(ModelSettings(predictor=model)).run(windows), expected, strict=True
    ):
        np.testing.assert_allclose(answer, reference.cpu(), rtol=1e-3, atol=1e-3)
