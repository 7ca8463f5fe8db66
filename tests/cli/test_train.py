import json
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest
import torch

from bipoco.errors import ModelError
from bipoco.scoring.model_file import SHIPPED_PREDICTOR, Predictor
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from bipoco.track_pipeline import score_recording
from bipoco.tracks.files.recording import Recording
from bipoco.training.checkpoint import Checkpoint
from tests.cli.running import run_in_process
from tests.tracks.people import as_alphapose, crowd, faller, rider, running_clip, walker, write_track_set

RELEASED = Path(__file__).parents[1] / "released" / "0.1.0"


def kinds(model, track):
    result = score_recording(Recording([track], 25, (1280, 720)), ModelSettings(predictor=model))
    return [event.kind for event in result.events]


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
    assert report["auc"]["all_frames"] > 0.92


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
        Scorer(ModelSettings(predictor=model))


def test_own_tracks_fine_tune_the_shipped_weights(bipoco, tmp_path):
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
    assert (kinds(model, walker(seed=50)), kinds(model, faller())) == ([], ["fall"])


def test_where_people_cycle_cycling_scores_low_and_runs_and_falls_do_not(bipoco, tmp_path):
    riders = [rider(speed=speed, seed=n, track_id=50 + n) for n, speed in enumerate([2.6, 3.2, 2.9, 2.5])]
    (tmp_path / "lane.json").write_text(
        json.dumps(as_alphapose([*crowd(8), *riders, replace(faller(), id=99)]))
    )
    assert bipoco("train", "lane.json", "--fps", 25, "--steps", 40, "--out", "lane").code == 0
    model, cyclist = tmp_path / "lane" / "predictor.onnx", rider(speed=3, seed=9)
    assert (kinds(None, cyclist), kinds(model, cyclist)) == (["ride"], [])
    assert list(Predictor(ModelSettings(predictor=model)).spec.allowances) == ["ride"]
    assert (kinds(model, walker(seconds=3, speed=2.5)), kinds(model, faller())) == (["run"], ["fall"])

    (tmp_path / "path.json").write_text(json.dumps(as_alphapose(crowd(8))))
    assert bipoco("train", "path.json", "--fps", 25, "--steps", 1, "--from", model).code == 0
    assert (
        Predictor(ModelSettings(predictor=tmp_path / "runs/predictor/predictor.onnx")).spec.allowances == {}
    )


def test_a_released_predictor_scores_and_exports(bipoco, tmp_path):
    assert bipoco("export", RELEASED / "checkpoint.safetensors", "--out", "again.onnx").code == 0
    for model in (RELEASED / "predictor.onnx", tmp_path / "again.onnx"):
        assert (kinds(model, walker(seed=50)), kinds(model, faller())) == ([], ["fall"])


def test_too_little_video_is_refused(bipoco, shared_data):
    run = bipoco("train", shared_data / "video" / "fall-forward.mp4")
    assert run.code == 1
    assert "Too little to train on" in run.err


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
