import json
import tarfile

import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.evaluation.datasets import HR_AVENUE_LEFT_OUT, Split, TrackSet
from bipoco.evaluation.profiled_sets import evaluate_with_profile
from bipoco.evaluation.track_sets import evaluate_track_set
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from tests.tracks.people import running_clip, walker, write_track_set


@pytest.fixture(scope="module")
def scorer():
    return Scorer(ModelSettings(predictor=None))


@pytest.fixture
def small_set(tmp_path):
    folder = write_track_set(tmp_path / "yard", {"01_001": [walker()]}, {"0001": running_clip()})
    return TrackSet(folder, tmp_path / "cache")


def unpack(archive, tmp_path, split=""):
    with tarfile.open(archive, "r|xz") as tar:
        tar.extractall(tmp_path, filter=lambda m, to: tarfile.data_filter(m, to) if split in m.name else None)
    return TrackSet(tmp_path / archive.name.removesuffix(".tar.xz"), tmp_path / "cache")


def test_published_quirks_and_the_cache(small_set):
    (path,) = small_set.folder.glob("training/**/*.csv")
    assert len(small_set.clips(Split.TRAINING)["01_001"][0]) == 150
    rows = np.loadtxt(path, delimiter=",")
    rows[20, 0], rows[30, 1:3], rows[40, 1:] = 18, 0, 0
    np.savetxt(path, rows, delimiter=",")
    for _ in ("parsed", "cached"):
        (track,) = small_set.clips(Split.TRAINING)["01_001"]
        assert np.rint(track.time_s * 25).tolist() == [frame for frame in range(150) if frame != 20]
        assert track.confidence[[28, 29, 39]].sum(axis=1).tolist() == [17, 16, 0]
    assert len(list(small_set.cache_dir.iterdir())) == 2


@pytest.mark.parametrize("content", ["frame,x\n", "1,2,3\n"])
def test_a_bad_track_file_is_named(small_set, content):
    next(small_set.folder.glob("training/**/*.csv")).write_text(content)
    with pytest.raises(InputError, match=r"0000\.csv should have 35 numbers"):
        small_set.clips(Split.TRAINING)


def test_the_report_tells_the_score_from_the_baselines(scorer, small_set):
    report = evaluate_track_set(scorer, small_set.test_clips())
    assert report["frames"] == 100
    assert min(report["auc"]["all_frames"], report["baselines"]["speed"]["all_frames"]) > 0.95
    assert report["prediction_error"]["auc"]["all_frames"] > 0.8
    assert report["baselines"]["size"]["all_frames"] < 0.9


def test_the_shipped_model_on_shanghaitech(scorer, shared_data, tmp_path):
    track_set = unpack(shared_data / "tracks" / "HR-ShanghaiTech.tar.xz", tmp_path, "testing")
    report = evaluate_track_set(scorer, track_set.test_clips(), track_set.frame_size)
    assert (report["clips"], report["frames"]) == (101, 38_697)
    assert report["auc"]["all_frames"] >= 0.88
    assert report["prediction_error"]["auc"]["all_frames"] >= 0.80
    assert report["auc"]["all_frames"] > report["baselines"]["speed"]["all_frames"]


def test_a_profile_helps_on_avenue(scorer, shared_data, tmp_path):
    track_set = unpack(shared_data / "tracks" / "HR-Avenue.tar.xz", tmp_path)
    report = evaluate_with_profile(scorer, track_set, track_set.test_clips())
    assert report["frames"] == 14_708
    assert report["auc"]["all_frames"] >= 0.87  # Without one it is under 0.72.
    assert report["auc"]["paper_protocol"] >= 0.85


def test_the_frames_left_out_of_hr_avenue(shared_data):
    published = json.loads((shared_data / "tracks" / "hr-avenue-excluded-frames.json").read_text())
    assert {
        f"01_{clip}": list(map(tuple, ranges)) for clip, ranges in published.items()
    } == HR_AVENUE_LEFT_OUT
