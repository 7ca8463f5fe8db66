import json
from functools import partial

import numpy as np
import pytest
import torch

from bipoco.calibration import SHIPPED_CALIBRATION
from bipoco.errors import ModelError
from bipoco.scoring.model_file import SHIPPED_PREDICTOR
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.settings import ModelSettings
from bipoco.training.checkpoint import Checkpoint
from tests.cli.running import run_in_process
from tests.tracks.people import as_alphapose, crowd, faller, running_clip, walker, write_track_set


@pytest.fixture
def bipoco(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BIPOCO_THREADS", "1")  # Tiny batches gain nothing from more, and stall under load.
    return partial(run_in_process, monkeypatch, capsys)


@pytest.fixture
def track_set(tmp_path, monkeypatch):
    monkeypatch.setenv("BIPOCO_MODEL_DIR", str(tmp_path / "models"))
    return write_track_set(tmp_path / "Avenue-like", {"01": crowd(6)}, {"01": running_clip()})


def test_train_export_and_evaluate_from_scratch(bipoco, track_set, tmp_path):
    small = ("--steps", 60, "--batch-size", 36, "--width", 16, "--timescale", 6)
    assert bipoco("train", track_set, *small).code == 0
    assert bipoco("export", "--out", "again.onnx").code == 0
    assert (tmp_path / "again.onnx").read_bytes() == (tmp_path / "runs/predictor/predictor.onnx").read_bytes()
    report = json.loads(bipoco("evaluate", track_set, "--model", "again.onnx", "--json", "-").out)
    assert report["auc"].keys() == {"all_frames", "per_clip", "paper_protocol"}
    assert min(report["terms"][term]["all_frames"] for term in ("prediction", "running")) > 0.95


def test_the_papers_recipe_repeats_with_its_seed_and_is_not_for_video(bipoco, track_set, tmp_path):
    options = ("--recipe", "paper", "--timescale", 3, "--losses", "endpoint", "--error", "summed")
    for out in ("first", "second"):
        assert bipoco("train", track_set, *options, "--steps", 15, "--width", 16, "--out", out).code == 0
    model = tmp_path / "first" / "predictor.onnx"
    assert model.read_bytes() == (tmp_path / "second" / "predictor.onnx").read_bytes()
    report = json.loads(bipoco("evaluate", track_set, "--model", model, "--json", "-").out)
    assert report["auc"] == report["pooling"]["summed"] != report["pooling"]["flattened"]
    assert report["joint_error_px"]["normal"] > 0
    with pytest.raises(ModelError, match="paper's recipe"):
        TrackScorer(ModelSettings(predictor=model))


def test_own_tracks_fine_tune_the_shipped_weights_and_bring_their_calibration(bipoco, tmp_path):
    (tmp_path / "gate").mkdir()
    (tmp_path / "gate" / "monday.json").write_text(json.dumps(as_alphapose(crowd(16))))
    assert "--fps" in bipoco("train", "gate").err
    assert bipoco("train", "gate", "--fps", 25, "--steps", 5, "--out", "own").code == 0

    model = tmp_path / "own" / "predictor.onnx"
    tuned, shipped = (
        torch.nn.utils.parameters_to_vector(Checkpoint.load(path).model.parameters())
        for path in (model, SHIPPED_PREDICTOR)
    )
    assert 0 < (tuned - shipped).abs().max() < 0.01
    scorer = TrackScorer(ModelSettings(predictor=model))
    calibration = scorer.calibration
    walking, falling = (
        np.nanmax(calibration.score(e.raw_error)) for e in scorer.score([walker(seed=50), faller()])
    )
    assert calibration != SHIPPED_CALIBRATION
    assert walking < 0.5 < falling


def test_too_little_video_is_refused(bipoco, shared_data, video_scorer):
    run = bipoco("train", shared_data / "video" / "fall-forward.mp4")
    assert run.code == 1
    assert "too few people" in run.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--timescale", 5], "multiples of 3"),
        (["--losses", "bone,knee"], "losses"),
        (["--steps", 0], "steps"),
        (["--recipe", "paper", "--timescale", 3, "--timescale", 5], "one timescale"),
        (["--recipe", "paper", "--from", "shipped"], "from scratch"),
        (["--from", "shipped", "--width", 32], "--from scratch"),
        (["--from", __file__], "not a predictor"),
    ],
)
def test_bad_options_name_the_cause(bipoco, track_set, options, message):
    run = bipoco("train", track_set, *options)
    assert run.code == 1
    assert message in run.err
