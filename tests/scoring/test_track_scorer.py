import json
from dataclasses import replace

import numpy as np
import onnx
import pytest

from bipoco.calibration import SHIPPED_CALIBRATION
from bipoco.errors import ModelError
from bipoco.scoring.model_file import SHIPPED_PREDICTOR, SPEC_KEY
from bipoco.scoring.pooling import WindowAverage
from bipoco.scoring.recipe import Pooling
from bipoco.scoring.track_scorer import TrackScorer
from bipoco.settings import ModelSettings
from bipoco.tracks.skeleton import MIRRORED, TORSO
from tests.tracks.people import crowd, faller, walker

THRESHOLD = SHIPPED_CALIBRATION.threshold_error


@pytest.fixture(scope="module")
def scorer():
    return TrackScorer(ModelSettings(predictor=None))


def peak(scorer, track):
    return np.nanmax(scorer.score([track])[0].raw_error)


def without_pose(track):
    return replace(track, confidence=0.1 * np.isin(np.arange(17), TORSO) * np.ones_like(track.confidence))


def hiding(track, joints):
    return replace(track, confidence=track.confidence * ~np.isin(np.arange(17), joints))


def swapping(track):
    swapped = (np.arange(len(track)) % 20 > 14)[:, None, None]
    return replace(track, joints=np.where(swapped, track.joints[:, MIRRORED], track.joints))


def switching(track):
    return replace(track, joints=track.joints + (track.time_s > 3)[:, None, None] * [35, 5])


def frozen(track):
    return replace(track, joints=np.broadcast_to(track.joints[0], track.joints.shape))


def test_the_shipped_model_is_small():
    assert SHIPPED_PREDICTOR.stat().st_size < 10_000_000


def test_nobody_and_the_briefly_seen_are_unscored(scorer):
    assert scorer.score([]) == []
    brief = [walker(seconds=0), walker(seconds=0.04, start_s=0.01), walker(seconds=0.12)]
    for track, errors in zip(brief, scorer.score(brief), strict=True):
        assert errors.raw_error.shape == (len(track),)
        assert np.isnan(errors.raw_error).all()
    assert np.isfinite(scorer.score([walker(seconds=0.4, fps=10)])[0].raw_error).all()


@pytest.mark.parametrize(
    "track",
    [
        pytest.param(walker(), id="walking"),
        pytest.param(without_pose(walker()), id="no pose"),
        pytest.param(without_pose(walker(speed=0)), id="no pose, standing"),
        pytest.param(hiding(walker(), range(11, 17)), id="half hidden"),
        pytest.param(hiding(frozen(walker()), range(7, 11)), id="held pose without arms"),
        pytest.param(swapping(walker()), id="left and right swapped"),
        pytest.param(switching(walker()), id="identity switch"),
    ],
)
def test_walkers_and_tracking_errors_stay_well_under_the_threshold(scorer, track):
    assert peak(scorer, track) < 0.8 * THRESHOLD


@pytest.mark.parametrize(
    "track",
    [
        pytest.param(walker(speed=2.5), id="running"),
        pytest.param(without_pose(walker(speed=3)), id="fast without a pose"),
        pytest.param(faller(), id="falling"),
    ],
)
def test_unusual_motion_passes_the_threshold(scorer, track):
    assert peak(scorer, track) > THRESHOLD


def test_a_fall_scores_when_it_happens(scorer):
    track = faller(at_s=3)
    (errors,) = scorer.score([track])
    assert 2.5 < track.time_s[errors.raw_error > THRESHOLD][0] < 3.8


def test_a_walker_is_predicted_closely(scorer):
    (errors,) = scorer.score([walker()])
    assert np.median(errors.joint_error[12:]) < 0.04
    miss_px = np.linalg.norm(errors.predicted - walker().joints, axis=-1)
    np.testing.assert_allclose(errors.joint_error, miss_px / 100, atol=1e-5)


@pytest.mark.parametrize("fps", [10, 12.5, 30, 50])
def test_the_frame_rate_hardly_matters(scorer, fps):
    assert peak(scorer, walker(speed=2, fps=fps)) == pytest.approx(peak(scorer, walker(speed=2)), abs=0.3)


def test_size_place_and_company_do_not_matter(scorer):
    (alone,) = scorer.score([walker()])
    together = scorer.score([*crowd(3), walker(height=700, at=(-300, 900)), faller()])
    np.testing.assert_allclose(together[3].raw_error, alone.raw_error, atol=1e-3)


def test_a_stretch_with_its_context_scores_like_the_whole(scorer):
    track = walker(seconds=12, fps=15, start_s=3600.013)
    track.confidence[np.random.default_rng(0).random(track.confidence.shape) < 0.5] = 0
    margin = int(np.ceil(scorer.context_s * 15))
    whole, stretch = scorer.score([track, track[80 - margin : 100 + margin]])
    np.testing.assert_allclose(stretch.raw_error[margin:-margin], whole.raw_error[80:100], atol=1e-4)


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
    [({}, "not a predictor"), ({SPEC_KEY: json.dumps({"format": 2})}, "format 2; upgrade")],
)
def test_foreign_and_newer_models_are_refused(tmp_path, metadata, message):
    model = onnx.load(SHIPPED_PREDICTOR)
    onnx.helper.set_model_props(model, metadata)
    onnx.save(model, tmp_path / "other.onnx")
    with pytest.raises(ModelError, match=message):
        TrackScorer(ModelSettings(predictor=tmp_path / "other.onnx"))


@pytest.mark.parametrize("content", [None, b"", b"not a model"])
def test_an_unreadable_model_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "broken.onnx").write_bytes(content)
    with pytest.raises(ModelError, match=r"broken\.onnx"):
        TrackScorer(ModelSettings(predictor=tmp_path / "broken.onnx"))
