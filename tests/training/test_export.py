import numpy as np
import pytest
import torch

from bipoco.scoring.model_file import SHIPPED_PREDICTOR, Predictor, PredictorSpec
from bipoco.scoring.recipe import Recipe
from bipoco.settings import Device, ModelSettings
from bipoco.tracks.windows import PoseTable
from bipoco.training.batches import Batches
from bipoco.training.checkpoint import Checkpoint, build_model
from bipoco.training.export import export_onnx
from tests.tracks.people import crowd

SETTINGS = ModelSettings(device=Device.CPU, predictor=None)


@pytest.fixture(scope="module", params=["as shipped", "exported again", "paper"])
def pair(request):
    if request.param == "paper":
        recipe = Recipe.paper(width=16, timescales=[13])
        checkpoint = Checkpoint(build_model(recipe), PredictorSpec(recipe=recipe, trained_on="nothing"))
    else:
        checkpoint = Checkpoint.load(SHIPPED_PREDICTOR)
    exported = None if request.param == "as shipped" else export_onnx(checkpoint)
    return checkpoint, Predictor(SETTINGS, exported)


@pytest.mark.parametrize("batch_size", [1, 2, 7, 300])
def test_onnx_matches_pytorch_at_any_batch_size_and_every_time(pair, batch_size):
    checkpoint, predictor = pair
    batches = Batches(PoseTable.from_tracks(crowd(3)), np.random.default_rng(batch_size))
    windows = batches.normal(batch_size, checkpoint.spec.recipe.window_offsets)
    with torch.no_grad():
        expected = checkpoint.model(torch.from_numpy(windows.points), torch.from_numpy(windows.confidence))
    for first, second, reference in zip(
        predictor.run(windows), predictor.run(windows), expected, strict=True
    ):
        np.testing.assert_allclose(first, reference, rtol=1e-4, atol=1e-4)
        np.testing.assert_array_equal(first, second)
    assert predictor.spec == checkpoint.spec
