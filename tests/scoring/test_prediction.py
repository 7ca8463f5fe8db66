import json

import numpy as np
import onnx
import pytest

from bipoco.errors import ModelError
from bipoco.scoring.model_file import SHIPPED_PREDICTOR, SPEC_KEY, Predictor
from bipoco.scoring.pooling import WindowAverage
from bipoco.scoring.prediction import predict
from bipoco.scoring.recipe import Pooling
from bipoco.settings import ModelSettings
from tests.tracks.people import faller, walker


def test_the_shipped_model_is_small():
    assert SHIPPED_PREDICTOR.stat().st_size < 10_000_000


def test_a_walker_is_predicted_closely_and_a_fall_is_not():
    walk, fall = predict(Predictor(ModelSettings(predictor=None)), [walker(), faller()])
    assert np.median(np.linalg.norm(walk.predicted - walker().joints, axis=-1)[12:]) < 4
    assert np.nanmax(fall.terms[:, 0]) > np.nanmax(walk.terms[:, 0]) + 1


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [(Pooling.FLATTENED, [np.nan, 1, 3, 8]), (Pooling.SUMMED, [np.nan, 3, 12, np.nan])],
)
def test_pooling_over_windows(pooling, expected):
    average = WindowAverage(4)
    errors = np.array([[1.0, 2], [4, 8]])
    average.add_errors(np.array([0, 1]), np.array([1, 2]), errors, np.ones_like(errors), pooling)
    np.testing.assert_array_equal(average.mean(), expected)


@pytest.mark.parametrize(
    ("metadata", "message"),
    [({}, "not a predictor"), ({SPEC_KEY: json.dumps({"format": 99})}, "format 99; upgrade")],
)
def test_foreign_and_newer_models_are_refused(tmp_path, metadata, message):
    model = onnx.load(SHIPPED_PREDICTOR)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(ModelError, match=message):
        Predictor(ModelSettings(predictor=tmp_path / "other.onnx"))


@pytest.mark.parametrize("content", [None, b"", b"not a model"])
def test_an_unreadable_model_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "broken.onnx").write_bytes(content)
    with pytest.raises(ModelError, match=r"broken\.onnx"):
        Predictor(ModelSettings(predictor=tmp_path / "broken.onnx"))
