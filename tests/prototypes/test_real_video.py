"""A quick part of the benchmark's checks on real video."""

import json

import numpy as np
import pytest

from benchmarks.prototypes.machines import crank, run
from benchmarks.prototypes.real_video import Footage
from bipoco.errors import InputError
from bipoco.prototypes import PrototypeModel, Source, learn_prototype, score_recording
from bipoco.results.kinds import Kind

EDITS = [("frozen", 3.0), ("slowed", 7.0)]


@pytest.fixture(scope="module")
def jumping(shared_data):
    return learn_prototype([Source(shared_data / "repeated" / "jumping-1.mp4", 0, 10)])


@pytest.fixture(scope="module")
def edited_take(shared_data):
    return Footage(shared_data, "shaken").read("repeated/jumping-2.mp4", EDITS, until_s=9)


def assert_only_the_edits(result):
    assert [(event.start_s, event.end_s) for event in result.events] == [
        pytest.approx((3, 4), abs=0.6),
        pytest.approx((7, 9), abs=0.6),
    ]


def test_a_cycle_of_under_seven_frames_is_found(jumping):
    assert jumping.summary()["cycle_s"] == pytest.approx(0.37, abs=0.03)


def test_another_take_from_a_shaking_camera_is_normal_but_for_a_frozen_and_a_slowed_second(
    jumping, edited_take
):
    result = score_recording(edited_take, jumping)
    assert_only_the_edits(result)
    for event in result.events:
        x0, y0, x1, y1 = event.box
        assert event.kind is Kind.UNUSUAL
        assert 60 < x0 < x1 < 280
        assert 100 < y0 < y1 < 470


@pytest.mark.parametrize("action", ["fall1", "walk", "pick-up"])
def test_the_same_man_doing_something_else_is_an_event(shared_data, jumping, action):
    result = score_recording(
        Footage(shared_data).read(f"cameras/upfall-{action}-take1-cam1.mp4", until_s=3), jumping
    )
    assert result.events
    assert result.recording_score > 0.5


@pytest.mark.parametrize(("name", "cycle_s"), [("waving", 1.95), ("pendulum", 2.63)])
def test_slow_motions_are_learned_from_ten_seconds(shared_data, name, cycle_s):
    footage = Footage(shared_data)
    model = learn_prototype([footage.read(f"repeated/{name}.mp4", until_s=10.3)])
    assert model.summary()["cycle_s"] == pytest.approx(cycle_s, rel=0.05)
    assert_only_the_edits(score_recording(footage.read(f"repeated/{name}.mp4", EDITS, until_s=8.5), model))


def test_a_saved_model_scores_the_same_and_a_damaged_one_is_refused(jumping, edited_take, tmp_path):
    jumping.save(path := tmp_path / "model")
    loaded = score_recording(edited_take, PrototypeModel.load(path))
    assert loaded.to_dict() == score_recording(edited_take, jumping).to_dict()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"step_s": 0}))
    with pytest.raises(InputError, match="damaged"):
        PrototypeModel.load(path)


def test_a_longer_dropout_excuses_the_frozen_second(edited_take):
    model = learn_prototype([edited_take.within(4.2, 7)], max_dropout_s=1.5)
    assert score_recording(edited_take.within(0, 7), model).events == []


def test_a_time_scale_makes_up_for_a_slow_run(jumping, edited_take):
    slowed = edited_take.within(7, 9)
    assert score_recording(slowed, jumping).events
    assert score_recording(slowed, jumping, time_scale=2).events == []


def test_frames_outside_a_stretch_have_no_score(jumping, edited_take):
    frames = score_recording(edited_take.within(4.5, 6.5), jumping).frames
    scored_s = frames.time_s[~np.isnan(frames.score)]
    assert (scored_s[0], scored_s[-1]) == pytest.approx((4.5, 6.5), abs=0.12)


def test_a_table_is_refused_by_a_model_of_video(jumping):
    with pytest.raises(InputError, match="scores only video"):
        score_recording(run(crank, 0), jumping)
