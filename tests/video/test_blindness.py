"""Faults of the picture, made from a real room and a sensor's noise."""

import cv2
import numpy as np
import pytest

from bipoco.video.blindness import ViewMonitor
from bipoco.video.reader import VideoReader
from tests.cameras.conftest import CLIPS
from tests.video.clips import read_pictures, write_clip

FPS, SIZE = 2, (320, 240)
ROOM, OTHER_ROOM = (
    read_pictures(CLIPS / name, 0, 1, size=SIZE)[0] for name in ("fall-forward.mp4", "walk.mp4")
)
_Y, _X = np.mgrid[: SIZE[1], : SIZE[0]]
GLARE = np.repeat((250 - ((_X - 150) ** 2 + (_Y - 100) ** 2) / 250)[..., None], 3, axis=2)


def filmed(scene, seconds, noise=2.0, clock=False):
    chance = np.random.default_rng(seconds)
    for index in range(seconds * FPS):
        picture = (scene + chance.normal(0, noise, (*scene.shape[:2], 1))).clip(0, 255).astype(np.uint8)
        if clock:
            cv2.putText(picture, f"2026-03-14 03:10:{index // FPS:02}", (5, 14), 0, 0.4, (255, 255, 255))
        yield picture


def read(path):
    with VideoReader(path) as reader:
        reader.monitor = ViewMonitor()
        for _ in reader:
            pass
    return reader


@pytest.mark.parametrize(
    ("scene", "how", "fault"),
    [
        pytest.param(ROOM, {}, None, id="still"),
        pytest.param(ROOM * 0.1, {}, None, id="dim"),
        pytest.param(ROOM * 1.8, {}, None, id="light on"),
        pytest.param(255 - ROOM.mean(axis=2, keepdims=True).repeat(3, 2) * 0.6, {}, None, id="infrared"),
        pytest.param(np.roll(ROOM, 10, axis=1), {}, None, id="nudged"),
        pytest.param(ROOM, {"noise": 0}, "frozen", id="frozen"),
        pytest.param(ROOM * 0 + 12, {"clock": True}, "covered", id="dark under a clock"),
        pytest.param(ROOM * 0 + 40, {"noise": 10}, "covered", id="dark at high gain"),
        pytest.param(GLARE, {}, "covered", id="glare on a cloth"),
        pytest.param(cv2.GaussianBlur(ROOM, (0, 0), 16), {}, "covered", id="sprayed"),
        pytest.param(OTHER_ROOM, {}, "turned", id="turned"),
        pytest.param(np.roll(ROOM, 110, axis=1), {}, "turned", id="panned"),
    ],
)
def test_only_a_picture_that_shows_nothing_is_a_fault(scene, how, fault, tmp_path):
    pictures = [*filmed(ROOM, 8), *filmed(scene, 44, **how)]
    reader = read(write_clip(tmp_path / "clip", pictures, fps=FPS, options={"g": "4", "crf": "26"}))
    assert reader.monitor.fault == fault
    assert [fault in warning for warning in reader.warnings] == [True] * bool(fault)


def test_the_fault_ends_when_the_picture_is_back(tmp_path):
    pictures = [*filmed(ROOM, 8), *filmed(ROOM * 0, 20), *filmed(ROOM, 6)]
    reader = read(write_clip(tmp_path / "clip", pictures, fps=FPS, options={"g": "4"}))
    stretch = reader.losses.blind["covered"][0]
    assert (stretch.start_s, stretch.end_s) == pytest.approx((8, 28), abs=3)
    assert reader.monitor.fault is None


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("frozen", ["frozen"]),
        ("covered", ["covered"]),
        ("already-down-a", []),
        ("one-frame-a-second-when-still", []),
    ],
)
def test_the_scenes(shared_data, name, words):
    reader = read(shared_data / "scenes" / f"{name}.mp4")
    assert len(reader.warnings) == len(words) and all(word in reader.warnings[0] for word in words)
    assert (reader.monitor.moving_fps or 15) > 10
