"""The accuracy that the docs promise, on the development clips and on altered copies of them."""

import cv2
import numpy as np
import pytest

from bipoco.evaluation.clip_list import Role, read_clip_list
from bipoco.evaluation.clips import measure_clips
from tests.video.clips import read_pictures, write_clip


@pytest.fixture(scope="module")
def videos(shared_data):
    return shared_data / "video"


@pytest.fixture(scope="module")
def cyclist(videos, video_scorer, tmp_path_factory):
    pictures = read_pictures(videos / "shanghaitech-01_0014.mp4", 100)
    (event,) = video_scorer.score(write_clip(tmp_path_factory.mktemp("cyclist") / "clip", pictures)).events
    return pictures, event


def resized(pictures, width):
    return [
        cv2.resize(picture, (width, width * 9 // 16), interpolation=cv2.INTER_AREA) for picture in pictures
    ]


def shaken(pictures):
    height, width = pictures[0].shape[:2]
    for index, picture in enumerate(pictures):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), 0.5 * np.sin(1.1 * index), 1.08)
        turn[:, 2] += 12 * np.sin(1.3 * index), 8 * np.sin(1.7 * index)
        yield cv2.warpAffine(picture, turn, (width, height))


def test_the_development_clips(videos, video_scorer):
    clips = [clip for clip in read_clip_list(videos / "clips.csv") if clip.role is not Role.CALIBRATE]
    report = measure_clips({clip: video_scorer.score(clip.path).frames for clip in clips})
    assert min(report["auc"]["all_frames"], report["auc"]["per_clip"]) >= 0.9
    assert report["event_clips"] == {"total": 4, "caught": 4}
    assert report["quiet_clips"]["events"] <= 1
    missed = {clip["file"]: clip["anomalies"] - clip["caught"] for clip in report["clips"]}
    assert missed.pop("avenue-test-20.avi") <= 1  # one toss of papers stays under the threshold
    assert not any(missed.values())


@pytest.mark.parametrize(
    ("alter", "fps"),
    [
        pytest.param(lambda pictures: pictures[::2], 12.5, id="12.5 fps"),
        pytest.param(
            lambda pictures: [each for each in resized(pictures, 640) for _ in "ab"], 50, id="640, 50 fps"
        ),
        pytest.param(lambda pictures: resized(pictures, 1920), 25, id="1920"),
        pytest.param(lambda pictures: [picture[:, ::-1] for picture in pictures], 25, id="mirrored"),
        pytest.param(shaken, 25, id="shaken"),
    ],
)
def test_the_cyclist_keeps_his_event(alter, fps, cyclist, video_scorer, tmp_path):
    pictures, expected = cyclist
    clip = write_clip(
        tmp_path / "clip", alter(pictures), fps=fps, options={"preset": "ultrafast", "crf": "18"}
    )
    (event,) = video_scorer.score(clip).events
    assert (event.start_s, event.end_s) == pytest.approx((expected.start_s, expected.end_s), abs=0.5)


def test_a_cyclist_at_a_walkers_pace_is_an_event(cyclist, video_scorer, tmp_path):
    pictures, _ = cyclist
    assert video_scorer.score(write_clip(tmp_path / "clip", pictures[72:102], fps=25 / 4.5)).events


def test_a_fall_in_dim_light_is_followed_though_the_detector_loses_it(videos, video_scorer, tmp_path):
    dim = [
        cv2.subtract(picture[:, ::-1], (40, 40, 40, 0))
        for picture in read_pictures(videos / "fall-forward.mp4")
    ]
    (event,) = video_scorer.score(write_clip(tmp_path / "clip", dim, fps=15)).events
    assert 28 <= event.start_frame <= 50


def test_cuts_within_and_between_scenes_raise_no_alarm(videos, video_scorer, tmp_path):
    campus = read_pictures(videos / "campus-walk.avi", 200, 460)
    room = read_pictures(videos / "indoor-walk.mp4", 0, 60, size=(768, 576))[::3]
    pictures = [*campus[:15], *campus[120:135], *room, *campus[240:]]
    result = video_scorer.score(write_clip(tmp_path / "clip", pictures, fps=10))
    assert result.events == []
    assert np.isnan(result.frames.score).mean() < 0.2


def test_someone_close_and_cut_by_the_edge_raises_no_alarm(videos, video_scorer, tmp_path):
    close = [picture[20:380, 500:1140] for picture in read_pictures(videos / "indoor-walk.mp4")]
    result = video_scorer.score(write_clip(tmp_path / "clip", shaken(close), fps=30))
    assert np.nanmax(result.frames.score) < 0.5
