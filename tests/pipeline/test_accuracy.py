"""A quick part of what benchmarks/accuracy measures, and altered copies of the development clips."""

import cv2
import numpy as np
import pytest

from benchmarks.accuracy.altering import VIEWS
from benchmarks.accuracy.identities import identity_measures
from bipoco.evaluation.clip_list import Role, read_clip_list
from bipoco.evaluation.clips import measure_clips
from bipoco.evaluation.event_measures import judge_clip, measure_events
from bipoco.evaluation.labels import read_labels
from bipoco.scoring.classifier import Classifier
from bipoco.scoring.rescoring import rescore
from bipoco.scoring.scorer import Scorer
from bipoco.settings import ModelSettings
from tests.video.clips import read_pictures, write_clip

OVER_A_BRISK_WALK = {"fast": {"conditions": {"fast": {"bias": -13, "weights": {"speed": 20}}}}}
SPEED_ONLY = Classifier(with_pictures=OVER_A_BRISK_WALK, poses_only={})

QUICK_CLIPS = {
    *("urfall-07", "urfall-13", "home3-fall-16", "upfall-fall3-take1-cam1", "upfall-fall2-take1-cam2"),
    *("field-run", "ped2-3", "hall-fight-2"),
    *("overhead-floor", "home1-daily-16", "home3-daily-07", "upfall-pick-up-take1-cam1"),
}


@pytest.fixture(scope="module")
def observed_clips(shared_data, video_scorer, tmp_path_factory):
    clips = [
        each for each in read_labels(shared_data / "cameras" / "labels.csv") if each.path.stem in QUICK_CLIPS
    ]
    assert len(clips) == len(QUICK_CLIPS)
    folder = tmp_path_factory.mktemp("observations")
    for clip in clips:
        video_scorer.score(clip.path, observations_path=folder / clip.path.stem)
    return [(clip, folder / clip.path.stem) for clip in clips]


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


@pytest.mark.parametrize(
    ("classifier", "passes"),
    [pytest.param(None, True, id="shipped"), pytest.param(SPEED_ONLY, False, id="speed")],
)
def test_labelled_events_are_caught_and_named_and_the_rest_is_quiet(classifier, passes, observed_clips):
    scorer = Scorer(ModelSettings(), classifier=classifier)
    results = [(clip, rescore(path, scorer)) for clip, path in observed_clips]
    found = measure_events(
        [
            judge_clip(clip, each.events, each.video.duration_s, np.nanmax(each.frames.score))
            for clip, each in results
        ]
    )
    assert (found["named"] >= 0.9 * found["happenings"] and found["false_events"] <= 1) == passes, found


def test_the_development_clips(videos, video_scorer):
    clips = [clip for clip in read_clip_list(videos / "clips.csv") if clip.role in (Role.AUC, Role.EVENT)]
    results = {clip: video_scorer.score(clip.path) for clip in clips}
    report = measure_clips({clip: result.frames for clip, result in results.items()})
    assert report["auc"]["all_frames"] >= 0.88
    assert report["event_clips"] == {"total": 4, "caught": 4}
    by_name = {clip.path.stem: result for clip, result in results.items()}
    assert {event.kind for event in by_name["avenue-test-20"].events} <= {"unusual"}

    crowd = by_name["umn-lawn-panic-1"]
    runners = np.unique(crowd.tracks.track_id[crowd.tracks.score > 0.5]).tolist()
    assert len(runners) > 8
    assert sorted({track_id for event in crowd.events for track_id in event.track_ids}) == runners


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("repeated/jumping-2.mp4", {"unusual"}),
        ("repeated/waving.mp4", set()),
        pytest.param("cameras/urfall-daily-3.mp4", set(), id="lying down on a sofa"),
        pytest.param("fights/nofi077.mp4", set(), id="a parked motorcycle"),
        ("faults/fall-portrait.mp4", {"fall"}),
        ("faults/motion-triggered.mp4", {"run"}),
    ],
)
def test_the_kinds_in_a_clip(name, kinds, shared_data, video_scorer):
    assert {event.kind for event in video_scorer.score(shared_data / name).events} == kinds


def test_a_fight_lists_both_people(shared_data, video_scorer):
    (event,) = video_scorer.score(shared_data / "fights" / "fi051.mp4").events
    assert event.kind == "fight"
    assert len(event.track_ids) >= 2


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


@pytest.mark.parametrize("form", ["night", "far"])
def test_a_fall_is_caught_at_night_and_from_afar(form, shared_data, video_scorer, tmp_path):
    pictures = read_pictures(shared_data / "cameras" / "urfall-07.mp4")
    clip = write_clip(tmp_path / "clip", map(VIEWS[form](pictures[0]), pictures), fps=30)
    assert [event.kind for event in video_scorer.score(clip).events] == ["fall"]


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


def test_people_keep_their_identities(shared_data):
    assert identity_measures(shared_data)["idf1"] > 0.95
