"""Real footage through the real models."""

import threading
from functools import partial

import numpy as np
import pytest

import bipoco
from bipoco.analysis.blocks import cut_blocks
from bipoco.networks.adapters.blazepose import BlazePose
from bipoco.networks.adapters.detr import DetrDetector
from bipoco.networks.batching import BatchRunner
from bipoco.networks.model_store import model_files
from bipoco.networks.sessions import open_session
from bipoco.pose.stage import PoseStage
from bipoco.results.tracks_file import read_tracks
from bipoco.settings import ModelSettings
from tests.video.clips import read_pictures, write_clip


@pytest.fixture(scope="module")
def fall(shared_data):
    return shared_data / "video" / "fall-forward.mp4"


@pytest.fixture(scope="module")
def scored_fall(fall, video_scorer, tmp_path_factory):
    path = tmp_path_factory.mktemp("fall") / "tracks"
    return video_scorer.score(fall, tracks_path=path), read_tracks(path)


def test_a_clip_without_people_has_null_scores(tmp_path):
    document = bipoco.score_video(str(write_clip(tmp_path / "clip"))).to_dict()
    assert [(frame["score"], frame["people"]) for frame in document["frames"]] == [(None, 0)] * 25
    assert document["events"] == document["warnings"] == []


def test_a_fall_is_one_event_of_one_person_who_stays_tracked(scored_fall):
    result, tracks = scored_fall
    (event,) = result.events
    assert 28 <= event.start_frame <= 45
    assert event.end_frame == 93
    assert event.track_ids == np.unique(tracks.track_id).tolist()
    width, height = np.ptp(tracks.observed[-1], axis=0)
    assert width > 2 * height


def test_scores_rise_strictly_with_the_raw_error(scored_fall):
    result, tracks = scored_fall
    np.testing.assert_array_equal(result.frames.score[tracks.frame], tracks.score)
    _, distinct = np.unique(tracks.raw_error.round(3), return_index=True)
    assert np.all(np.diff(tracks.score[distinct]) > 0)
    assert 0 < tracks.score.min() < tracks.score.max() < 1


def test_batch_size_changes_nothing(fall, scored_fall, video_scorer, monkeypatch):
    settings = ModelSettings()
    detr, blazepose = (open_session(path, settings) for path in model_files(settings).values())
    batched = PoseStage(DetrDetector(BatchRunner(detr, (1, 4))), BlazePose(BatchRunner(blazepose, (2, 8))))
    monkeypatch.setattr(video_scorer, "pose_stage", batched)
    np.testing.assert_allclose(video_scorer.score(fall).frames.score, scored_fall[0].frames.score, atol=2e-3)


def test_block_length_changes_next_to_nothing(fall, scored_fall, video_scorer, monkeypatch):
    monkeypatch.setattr("bipoco.pipeline.cut_blocks", partial(cut_blocks, block_s=0.5))
    frames, whole = video_scorer.score(fall).frames, scored_fall[0].frames
    np.testing.assert_array_equal(frames.time_s, whole.time_s)
    np.testing.assert_allclose(frames.score, whole.score, atol=0.02)


def test_someone_who_keeps_still_stays_scored_without_the_detector(fall, video_scorer, tmp_path, monkeypatch):
    calls, detect = [], video_scorer.pose_stage.detector.detect
    monkeypatch.setattr(
        video_scorer.pose_stage.detector, "detect", lambda each: calls.append(1) or detect(each)
    )
    result = video_scorer.score(write_clip(tmp_path / "clip", read_pictures(fall, 5, 6) * 400, fps=10))
    assert len(calls) == 1
    assert np.all(result.frames.score < 0.5)
    assert np.all(result.frames.track_ids[:, 0] == 1)


def test_raising_from_progress_stops_every_thread(fall, video_scorer):
    def cancel(fraction):
        if fraction > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        video_scorer.score(fall, on_progress=cancel)
    assert [thread for thread in threading.enumerate() if thread.name.startswith("stage")] == []


@pytest.mark.parametrize("size", [(16, 16), (2, 2), (640, 8), (8, 640)])
def test_odd_picture_shapes_are_scored(size, video_scorer, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (4, size[1], size[0], 3), np.uint8)
    assert len(video_scorer.score(write_clip(tmp_path / "clip", noise, fps=10)).frames) == 4


def test_a_time_lapse_gets_a_warning(video_scorer, tmp_path):
    result = video_scorer.score(write_clip(tmp_path / "clip", np.zeros((3, 48, 64, 3), np.uint8), fps=0.5))
    assert "hard to follow" in result.warnings[-1]
