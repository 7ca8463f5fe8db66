"""Small versions of the benchmark's studies."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.prototypes import capture, cascade, growth
from benchmarks.prototypes.baseline import nearest_velocity_scores
from benchmarks.prototypes.common import auc
from bipoco.errors import InputError
from bipoco.prototypes import Source, learn_prototype, score_recording


@pytest.fixture(scope="module")
def five_balls(shared_data):
    path = shared_data / "mocap" / "five-ball-juggling.tsv"
    return capture.Capture.load(path), learn_prototype([Source(path, *span) for span in capture.TRAINING_S])


@pytest.mark.parametrize("moved", [False, True])
def test_the_real_capture_has_its_one_event_at_the_high_throws(five_balls, moved):
    real, model = five_balls
    result = score_recording((real.moved(0) if moved else real).between(7.5), model)
    [event] = result.events
    assert capture.HIGH_THROWS_S[0] < result.frames.time_s[event.peak_frame] < capture.HIGH_THROWS_S[1]


@pytest.mark.parametrize("kind", capture.KINDS)
def test_anomalies_injected_into_the_real_capture(five_balls, kind):
    real, model = five_balls
    changed, anomalous = real.injected(kind, real.throws(12, 14)[0])
    result = score_recording(changed.between(capture.INJECTED_AFTER_S), model)
    assert auc(result.frames.score, anomalous[real.time_s >= capture.INJECTED_AFTER_S]) > 0.85


def test_other_jugglers_from_similar_and_different_viewpoints():
    training = [cascade.simulate(seed, duration_s=6).recording() for seed in range(3)]
    model = learn_prototype(training)
    for turned in (False, True):
        tests = [cascade.simulate(seed + turned, cascade.KINDS, turned=turned) for seed in (10, 20)]
        recordings, labels = (
            [one.recording() for one in tests],
            np.concatenate([one.anomalous for one in tests]),
        )
        ours = auc(np.concatenate([score_recording(one, model).frames.score for one in recordings]), labels)
        assert ours > max(0.85, auc(nearest_velocity_scores(training, recordings), labels) + 0.15)
        assert score_recording(cascade.simulate(30 + turned, turned=turned).recording(), model).events == []


def test_the_recording_score_separates_growth_and_rescaled_time_excuses_a_slow_run():
    model = learn_prototype([growth.grow(seed) for seed in range(3)])
    normal = [score_recording(growth.grow(seed), model).recording_score for seed in (3, 4, 5)]
    altered = [score_recording(growth.grow(6, kind), model).recording_score for kind in growth.ALTERATIONS]
    assert max(normal) < 0.5 < min(altered)
    assert score_recording(growth.grow(6, "slow"), model, time_scale=growth.SLOWDOWN).recording_score < 0.5


@pytest.mark.parametrize("end_s", [0.6, 1.0])
def test_too_little_of_the_capture_is_refused(five_balls, end_s):
    with pytest.raises(InputError, match=r"Too little|longer examples"):
        learn_prototype([five_balls[0].between(0, end_s)])


def test_nothing_outside_the_picked_seconds_is_learned(five_balls):
    real, _ = five_balls
    model = learn_prototype([real.between(0)], prototype_span_s=(2, 4))
    assert model.version == learn_prototype([real.between(2, 4)]).version
    [event] = score_recording(real.between(7.5, 12), model).events
    assert capture.HIGH_THROWS_S[0] < event.start_s < capture.HIGH_THROWS_S[1]
    half_height = replace(real, points=real.points * [1, 1, 0.5])
    assert score_recording(half_height.between(10.5, 13), model).events
