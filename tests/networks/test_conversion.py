import numpy as np
import pytest

from bipoco.networks.model_store import Network, ensure_model
from bipoco.networks.precision import Precision
from bipoco.networks.sessions import open_session
from bipoco.settings import ModelSettings
from bipoco.tracking.appearance import PROMPT_EMBEDDINGS
from tests.networks.reference import RECORDING, drawn_figure

ORIGINAL = np.load(RECORDING)


def run(network, precision, picture):
    settings = ModelSettings(device="cpu")
    session = open_session(ensure_model(network, precision, settings.model_dir), settings)
    return [output[0] for output in session.run({"images": picture[None]})]


def test_detr_matches_the_original_in_every_query():
    classes, boxes = run(Network.DETECTOR, Precision.FLOAT32, drawn_figure(320, 224))
    np.testing.assert_allclose(classes[:, 1], ORIGINAL["person"], atol=1e-3)
    np.testing.assert_allclose(boxes, ORIGINAL["boxes"], atol=1e-3)


@pytest.mark.parametrize("precision", [Precision.FLOAT16, Precision.INT8])
def test_detr_finds_the_same_figure_at_lower_precision(precision):
    _, boxes = run(Network.DETECTOR, precision, drawn_figure(320, 224))
    best = ORIGINAL["person"].argmax()
    np.testing.assert_allclose(boxes[best], ORIGINAL["boxes"][best], atol=0.02)


def test_blazepose_in_int8_keeps_within_a_hundredth_of_the_crop():
    landmarks, present = run(Network.POSE, Precision.INT8, drawn_figure(256, 256))
    assert np.linalg.norm(landmarks[:, :2] - ORIGINAL["landmarks"][:, :2], axis=1).mean() < 2.56
    assert present == pytest.approx(ORIGINAL["present"], abs=0.05)


@pytest.mark.parametrize(("precision", "tolerance_px"), [(Precision.FLOAT32, 0.05), (Precision.FLOAT16, 1.5)])
def test_blazepose_matches_the_original(precision, tolerance_px):
    landmarks, present = run(Network.POSE, precision, drawn_figure(256, 256))
    np.testing.assert_allclose(landmarks[:, :2], ORIGINAL["landmarks"][:, :2], atol=tolerance_px)
    assert present == pytest.approx(ORIGINAL["present"], abs=0.01)


@pytest.mark.parametrize(
    ("precision", "tolerance"),
    [(Precision.FLOAT32, 0.02), (Precision.FLOAT16, 0.03), (Precision.INT8, 0.25)],
)
def test_siglip_matches_the_original(precision, tolerance):
    """The original's GELU is an approximation, so even float32 differs a little."""
    (embedding,) = run(Network.APPEARANCE, precision, drawn_figure(160, 160))
    original = ORIGINAL["embedding"]
    assert np.linalg.norm(embedding - original) < tolerance * np.linalg.norm(original)


def test_the_prompts_are_the_original_text_towers():
    np.testing.assert_allclose(np.load(PROMPT_EMBEDDINGS)[0], ORIGINAL["first_prompt"], atol=0.05)
