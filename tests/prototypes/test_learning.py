import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.prototypes.common import as_recording, write_csv
from benchmarks.prototypes.machines import crank, presses, run
from bipoco.errors import InputError
from bipoco.progress import ignore_progress
from bipoco.prototypes import PrototypeModel, Source, learn_prototype, score_recording
from bipoco.prototypes.learning.checking import check_model


def wandering(seed):
    steps = np.random.default_rng(seed).normal(0, 0.05, (200, 4, 2))
    return as_recording(np.arange(200) / 25, np.cumsum(steps, axis=0))


def test_the_prototype_is_one_cycle_of_what_moves(crank_model):
    about = crank_model.summary()
    assert about["cycle_s"] == pytest.approx(1, rel=0.03)
    assert (about["dimensions"], about["trajectories"], about["examples"]) == (2, 3, 3)


def test_a_saved_model_scores_the_same(crank_model, tmp_path):
    crank_model.save(tmp_path / "model")
    recording = run(crank, 9, fault="weak")
    loaded = score_recording(recording, PrototypeModel.load(tmp_path / "model"))
    assert loaded.to_dict() == score_recording(recording, crank_model).to_dict()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 99}, "upgrade"), ({"kind": "profile"}, "not made by"), ({"style_bounds": [1]}, "damaged")],
)
def test_a_foreign_model_is_refused(crank_model, tmp_path, change, message):
    path = tmp_path / "model"
    crank_model.save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        PrototypeModel.load(path)


def test_the_user_picks_time_and_space():
    examples = [run(presses, seed, cycles=5) for seed in range(3)]
    model = learn_prototype(examples, prototype_span_s=(1, 3.2), region=(-0.5, -0.5, 1.5, 2))
    assert model.summary()["trajectories"] == 4
    assert model.summary()["duration_s"] == pytest.approx(2.2, abs=0.1)
    assert score_recording(run(presses, 9, fault="weak"), model).events == []  # The weak ram is outside.
    assert len(score_recording(run(presses, 9, fault="stopped"), model).events) == 1


def test_one_stretch_of_a_file_is_enough(tmp_path):
    path, progress = write_csv(run(crank, 0, cycles=12, fault="weak"), tmp_path / "upload"), []
    model = learn_prototype([Source(path, 0, 4.5)], on_progress=progress.append)
    [event] = score_recording(path, model).events
    assert 4.6 < event.start_s < event.end_s < 7.4
    assert progress == sorted(progress)
    assert progress[-1] == 1


@pytest.mark.parametrize(
    ("examples", "options", "message"),
    [
        ([], {}, "at least one"),
        ([run(crank, 0, cycles=0.6)], {}, "Too little"),
        ([run(crank, 0), run(presses, 0)], {}, "is 3D"),
        ([as_recording(np.arange(50.0), np.ones((50, 2, 2)))], {}, "nothing moves"),
        ([wandering(seed) for seed in range(3)], {}, "same repeated motion"),
        ([run(crank, 0), run(crank, 1), run(crank, 2, unit=1000)], {}, "other units"),
        ([run(crank, 0)], {"prototype_span_s": (7, 12)}, "within the first example"),
        ([run(crank, 0)], {"region": (50, 50, 60, 60)}, "nothing in the region"),
        ([run(crank, 0)], {"region": (0, 0, 0, 1, 1, 1)}, "A region is"),
        ([run(crank, 0)], {"tolerance": float("nan")}, "tolerance"),
    ],
)
def test_what_cannot_be_learned_gets_its_cause(examples, options, message):
    with pytest.raises(InputError, match=message):
        learn_prototype(examples, **options)


def test_an_error_names_the_example(tmp_path):
    (tmp_path / "upload").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=r"^second\.csv: .*no header"):
        learn_prototype([run(crank, 0), Source(tmp_path / "upload", name="second.csv")])


def test_a_model_that_passes_an_altered_copy_is_refused(crank_model):
    blind = replace(
        crank_model,
        thresholds=replace(
            crank_model.thresholds, deviation=1e3, stray=1e3, dropout_steps=1e3, pause_steps=1e3
        ),
    )
    check_model(crank_model, run(crank, 0), ignore_progress)
    with pytest.raises(InputError, match=r"can't tell .* from a copy"):
        check_model(blind, run(crank, 0), ignore_progress)


def test_the_widest_tolerance_still_passes_that_check():
    assert learn_prototype([run(crank, 0, cycles=5)], tolerance=0.5).summary()["size_tolerance"] > 0.45


def test_a_prototype_from_release_0_1_0_keeps_its_version_and_its_scores():
    folder = Path(__file__).parents[1] / "released" / "0.1.0"
    then = json.loads((folder / "answers.json").read_text())["crank"]["result"]
    now = score_recording(folder / "weak-crank.csv", PrototypeModel.load(folder / "prototype.json")).to_dict()
    assert now["model"]["version"] == then["model"]["version"]
    assert [frame["score"] for frame in now["frames"]] == pytest.approx(
        [frame["score"] for frame in then["frames"]], abs=1e-4
    )
