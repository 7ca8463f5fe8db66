"""Finding the person on the floor, on the clips that come with the project."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest

from benchmarks.accuracy.altering import OUT_OF_SIGHT, VIEWS
from bipoco.results.events import find_events
from bipoco.results.frames import FrameScores
from tests.video.clips import read_pictures, write_clip

CLIPS = Path(__file__).parents[1] / "clips"
FPS = 15
HALFWAY_DOWN = 38
"""A frame of fall-forward.mp4."""


@cache
def pictures_of(name):
    return read_pictures(CLIPS / f"{name}.mp4")


@dataclass(eq=False)
class Frame:
    time_s: float
    image: np.ndarray

    def rgb(self, width, height):
        return cv2.resize(self.image, (width, height), interpolation=cv2.INTER_AREA)

    def gray(self, width, height):
        return cv2.cvtColor(self.rgb(width, height), cv2.COLOR_RGB2GRAY)


class CountingNetwork:
    def __init__(self, network):
        self.network, self.crops = network, 0

    def describe(self, requests):
        self.crops += len(requests)
        return self.network.describe(requests)


def watch(video_scorer, pictures, fps=FPS):
    frames = (Frame(index / fps, picture) for index, picture in enumerate(pictures))
    settled = video_scorer.stream(frames, pictures[0].shape[1::-1])
    scores = FrameScores.concatenate([each.frames for each in settled])
    return find_events(scores), scores


@cache
def last_box(video_scorer, name):
    """Around all that is tracked at the end, since trunk and head may be found apart."""
    tracks = video_scorer.score(CLIPS / f"{name}.mp4").tracks
    boxes = tracks.box[tracks.frame == tracks.frame.max()]
    return np.append(boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0))


def stirring(pictures, seconds):
    """The last half second, back and forth."""
    return (pictures[-8:] + pictures[:-8:-1]) * seconds


def dimmed(picture):
    return cv2.convertScaleAbs(picture, alpha=0.3)


def grey(picture):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


@pytest.mark.parametrize("name", ["fall-forward", "fall-backward"])
def test_a_fall_is_witnessed_and_has_a_reason(name, video_scorer):
    (event,) = video_scorer.score(CLIPS / f"{name}.mp4").events
    assert (event.kind, event.witnessed) == ("fall", True)
    assert event.reason.startswith("Fell; on the floor for")


@pytest.mark.parametrize("name", ["fall-forward", "fall-backward"])
def test_someone_who_is_already_down_is_a_fall_after_five_seconds(name, video_scorer):
    assert watch(video_scorer, stirring(pictures_of(name), 4))[0] == []
    (event,), scores = watch(video_scorer, stirring(pictures_of(name), 8))
    assert (event.kind, event.witnessed, event.end_frame) == ("fall", False, len(scores) - 1)
    assert event.start_s < 6


@pytest.mark.parametrize(("before", "after"), [(np.asarray, dimmed), (dimmed, grey)], ids=["off", "infrared"])
def test_a_change_of_light_hides_no_fall(before, after, video_scorer):
    pictures = pictures_of("fall-forward")
    (event,), _ = watch(
        video_scorer, [*map(before, pictures[:HALFWAY_DOWN]), *map(after, pictures[HALFWAY_DOWN:])]
    )
    assert (event.kind, event.witnessed) == ("fall", True)


@pytest.mark.parametrize("form", OUT_OF_SIGHT)
@pytest.mark.parametrize("name", ["fall-forward", "fall-backward"])
def test_a_fall_that_ends_out_of_sight_is_witnessed(name, form, video_scorer):
    pictures = pictures_of(name)
    hide = VIEWS[form](pictures[0], last_box(video_scorer, name))
    (event,), scores = watch(video_scorer, [np.ascontiguousarray(hide(each)) for each in pictures])
    assert (event.kind, event.witnessed, event.end_frame) == ("fall", True, len(scores) - 1)


def test_someone_who_lands_in_view_and_fills_the_picture_is_found(video_scorer):
    pictures = pictures_of("fall-backward")
    left, top, right, bottom = last_box(video_scorer, "fall-backward").astype(int)
    close = [each[top:bottom, left:right].copy() for each in pictures]
    (event,), _ = watch(video_scorer, close + close[-1:] * 7 * FPS)
    assert event.kind == "fall"


def test_a_slow_slide_to_the_floor_is_witnessed(video_scorer):
    pictures = pictures_of("fall-backward")
    (event,), _ = watch(
        video_scorer, [*pictures[25:37], *np.repeat(pictures[37:70], 4, axis=0), *pictures[70:]]
    )
    assert (event.kind, event.witnessed) == ("fall", True)


@pytest.mark.parametrize(("name", "kinds"), [("fall-forward", ["fall"]), ("bed", [])])
def test_ten_still_minutes_cost_no_crops_and_change_nothing(name, kinds, video_scorer, monkeypatch):
    network = CountingNetwork(video_scorer.networks.appearance)
    monkeypatch.setattr(video_scorer, "networks", replace(video_scorer.networks, appearance=network))
    events, scores = watch(video_scorer, pictures_of(name)[-1:] * 1500, fps=2.5)
    assert [(event.kind, event.end_frame) for event in events] == [(kind, 1499) for kind in kinds]
    assert scores.people.min() >= 1
    assert network.crops <= 10


def test_a_shadow_that_comes_to_rest_costs_no_crop(shared_data, video_scorer, monkeypatch):
    network = CountingNetwork(video_scorer.networks.appearance)
    monkeypatch.setattr(video_scorer, "networks", replace(video_scorer.networks, appearance=network))
    (room,) = read_pictures(shared_data / "video" / "table-visitors.mp4", stop=1)
    light = cv2.ellipse(np.ones(room.shape), (250, 340), (130, 50), 0, 0, 360, (0.6, 0.6, 0.6), -1)
    shaded = (room * cv2.blur(light, (31, 31))).astype(np.uint8)

    def crops(later):
        network.crops = 0
        watch(video_scorer, [room] * FPS + [later] * 3 * FPS)
        return network.crops

    with_a_heap = room.copy()
    with_a_heap[300:380, 150:350] = cv2.resize(pictures_of("fall-forward")[-1], (200, 80))
    assert crops(shaded) < crops(with_a_heap)


def test_a_roll_out_of_bed_is_a_fall_though_the_crop_shows_the_bed(shared_data, video_scorer):
    (event,) = video_scorer.score(shared_data / "beds" / "fall-083.mp4").events
    assert (event.kind, event.witnessed) == ("fall", True)


def test_whoever_gets_up_from_the_floor_ends_their_fall(video_scorer):
    pictures = pictures_of("fall-forward")
    (event,), scores = watch(video_scorer, stirring(pictures, 7) + pictures[60::-1])
    assert 7 < event.end_s < scores.time_s[-1] - 1


@pytest.mark.parametrize(("quarter_turns", "rotate"), [(1, 90), (-1, 270)])
def test_a_sideways_walker_is_no_fall_and_the_warning_names_the_turn(
    quarter_turns, rotate, video_scorer, tmp_path
):
    turned = [np.rot90(picture, quarter_turns).copy() for picture in pictures_of("fall-forward")[:28]]
    result = video_scorer.score(write_clip(tmp_path / "clip", (turned + turned[::-1]) * 2, fps=FPS))
    assert result.events == []
    assert f"Set `rotate` to {rotate}." in result.warnings[-1]


@pytest.mark.parametrize(
    ("name", "witnessed", "latest_start_s"),
    [
        ("already-down-a", False, 6),
        ("already-down-b", False, 6),
        ("slowly-off-a-chair", True, 14),
        ("light-off-mid-fall", True, 6.2),
        ("infrared-mid-fall", True, 5.9),
    ],
)
def test_the_scenes(name, witnessed, latest_start_s, shared_data, video_scorer):
    result = video_scorer.score(shared_data / "scenes" / f"{name}.mp4")
    (event,) = result.events
    assert (event.kind, event.witnessed, event.end_frame) == ("fall", witnessed, len(result.frames) - 1)
    assert event.start_s < latest_start_s
    assert result.warnings == []
