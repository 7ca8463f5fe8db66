"""Real footage through the real models."""

import threading
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np
import pytest

import bipoco
from bipoco.networks.adapters.blazepose import BlazePose
from bipoco.networks.batching import BatchRunner
from bipoco.networks.model_store import Network, model_files
from bipoco.networks.sessions import open_session
from bipoco.results.events import find_events
from bipoco.results.frames import FrameScores
from bipoco.results.reasons import Reason
from bipoco.scoring.rescoring import rescore
from bipoco.settings import ModelSettings
from bipoco.tracks.observations import Observed
from bipoco.tracks.observations_file import iter_observations
from bipoco.video.reader import VideoReader
from tests.video.clips import read_pictures, write_clip


@pytest.fixture(scope="module")
def fall(shared_data):
    return shared_data / "video" / "fall-forward.mp4"


@pytest.fixture(scope="module")
def scored_fall(fall, video_scorer):
    return video_scorer.score(fall)


@pytest.fixture(
    scope="module", params=["video/fall-forward.mp4", "video/avenue-test-21.avi", "fights/fi056.mp4"]
)
def observed(request, shared_data, video_scorer, tmp_path_factory):
    path = tmp_path_factory.mktemp("observed") / "observations"
    return video_scorer.score(shared_data / request.param, observations_path=path), path


def assert_same_scores(frames, expected):
    np.testing.assert_array_equal(frames.time_s, expected.time_s)
    np.testing.assert_array_equal(frames.people, expected.people)
    np.testing.assert_allclose(frames.by_kind, expected.by_kind, atol=1e-4)
    events, others = (
        [replace(each, peak_score=0) for each in find_events(one)] for one in (frames, expected)
    )
    assert events == others


def test_a_clip_without_people_has_null_scores(tmp_path):
    document = bipoco.score_video(str(write_clip(tmp_path / "clip"))).to_dict()
    assert [(frame["score"], frame["people"]) for frame in document["frames"]] == [(None, 0)] * 25
    assert document["events"] == document["warnings"] == []


def test_a_fall_is_one_event_of_one_person_who_stays_tracked(scored_fall):
    (event,) = scored_fall.events
    assert (event.kind, event.end_frame) == ("fall", 93)
    assert 28 <= event.start_frame <= 45
    assert event.track_ids == np.unique(scored_fall.tracks.track_id).tolist()
    width, height = np.ptp(scored_fall.tracks.observed[-1], axis=0)
    assert width > 2 * height
    assert event.box[2] - event.box[0] > event.box[3] - event.box[1]


def test_scores_rise_strictly_with_the_raw_error(scored_fall):
    tracks = scored_fall.tracks
    np.testing.assert_array_equal(scored_fall.frames.score[tracks.frame], tracks.score)
    # The ranking leaves `raw_error` alone.
    tracks = tracks[~(tracks.reason == Reason.STANDS_OUT).any(axis=1)]
    _, distinct = np.unique(tracks.raw_error.round(2), return_index=True)
    assert np.all(np.diff(tracks.score[distinct]) > 0)
    assert 0 < tracks.score.min() < tracks.score.max() < 1


def test_stored_observations_give_the_same_result(observed):
    result, path = observed
    again = rescore(path, ModelSettings())
    assert again.to_dict() == result.to_dict()
    assert None not in (again.model.networks, again.model.tracker, again.model.scorer)


@pytest.mark.parametrize("piece_s", [0.1, 0.7, 2.3])
def test_pieces_of_any_size_give_the_same_result(piece_s, observed, video_scorer):
    result, path = observed
    whole = Observed.concatenate(list(iter_observations(path)))
    # A piece ends with a moment that was looked at, as the tracker's do.
    looked_s = np.unique(whole.people.time_s)
    ends_s = looked_s[np.unique(looked_s // piece_s, return_index=True)[1]]
    pieces = [whole.between(after_s, until_s) for after_s, until_s in pairwise([-1, *ends_s, np.inf])]
    stream = video_scorer.scorer.stream(pieces, (result.video.width, result.video.height))
    assert_same_scores(FrameScores.concatenate([settled.frames for settled in stream]), result.frames)


def test_a_stream_is_at_most_two_seconds_behind_and_agrees_with_the_file(fall, scored_fall, video_scorer):
    settled, lags_s = [], []

    def watched(reader):
        for frame in reader:
            lags_s.append(frame.time_s - (settled[-1].frames.time_s[-1] if settled else 0))
            yield frame

    with VideoReader(fall) as reader:
        for each in video_scorer.stream(watched(reader), (reader.width, reader.height)):
            settled.append(each)
    assert 1 < max(lags_s) <= 2
    assert len(settled) < scored_fall.video.duration_s / 0.6, (
        "small pieces cost as much to score as large ones"
    )
    assert_same_scores(FrameScores.concatenate([each.frames for each in settled]), scored_fall.frames)
    assert [change.event for change in settled[-1].changes] == find_events(
        FrameScores.concatenate([each.frames for each in settled])
    )


def test_batch_size_changes_nothing(fall, scored_fall, video_scorer, monkeypatch):
    settings = ModelSettings()
    batched = BlazePose(BatchRunner(open_session(model_files(settings)[Network.POSE], settings), (2, 8)))
    monkeypatch.setattr(video_scorer, "networks", replace(video_scorer.networks, pose=batched))
    np.testing.assert_allclose(video_scorer.score(fall).frames.score, scored_fall.frames.score, atol=2e-3)


def test_someone_who_keeps_still_stays_scored_without_the_detector(fall, video_scorer, tmp_path, monkeypatch):
    detector = video_scorer.networks.detector
    calls, detect = [], detector.detect
    monkeypatch.setattr(detector, "detect", lambda each: calls.append(1) or detect(each))
    result = video_scorer.score(write_clip(tmp_path / "clip", read_pictures(fall, 5, 6) * 400, fps=10))
    assert len(calls) <= 2  # at the start: one for the upright, and one for anyone who lies
    assert np.all(result.frames.score < 0.5)
    assert np.all(result.frames.track_id == 1)


@pytest.mark.parametrize(
    "name",
    [
        "home3-fall-01.mp4",
        "../video/fall-forward.mp4",
        "upfall-fall3-take1-cam1.mp4",
        "upfall-fall1-take1-cam2.mp4",
    ],
)
def test_someone_who_lies_there_from_the_start_counts_at_once(name, shared_data, video_scorer, tmp_path):
    lying = read_pictures(shared_data / "cameras" / name)[-10:]
    result = video_scorer.score(write_clip(tmp_path / "clip", lying, fps=10))
    seated_beside = name.endswith("cam2.mp4")
    assert result.frames.people.min() >= 1 + seated_beside
    assert result.events == []


def test_a_far_rider_in_a_4k_picture_is_scored(shared_data, video_scorer, tmp_path):
    small = read_pictures(shared_data / "video" / "shanghaitech-01_0014.mp4", 160, 216)[::2]
    large = (
        cv2.copyMakeBorder(each, 900, 780, 1500, 1484, cv2.BORDER_CONSTANT, value=(90,) * 3) for each in small
    )
    clip = write_clip(tmp_path / "clip", large, fps=12.5, options={"preset": "ultrafast", "crf": "18"})
    (event,) = video_scorer.score(clip).events
    assert event.kind in ("ride", "run")
    assert event.box[3] - event.box[1] < 120


def test_a_sideways_picture_gets_a_warning_and_no_false_event(shared_data, video_scorer, scored_fall):
    result = video_scorer.score(shared_data / "faults" / "fall-sideways.mp4")
    assert "Set `rotate` to 270" in result.warnings[-1]
    assert all(event.end_s > 2.3 for event in result.events)
    assert scored_fall.warnings == []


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
