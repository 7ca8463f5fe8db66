import cv2
import numpy as np
import pytest

from bipoco.pose.attention import Attention
from bipoco.pose.follower import Follower
from bipoco.pose.scene import NO_MOTION
from bipoco.pose.snapshot import Snapshot


def patch(seed, width, height):
    coarse = np.random.default_rng(seed).integers(0, 255, (height // 12, width // 12, 3), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def snapshot_with_person(time_s, left):
    picture = patch(1, 640, 360)
    picture[100:220, left : left + 48] = patch(2, 48, 120)
    return Snapshot(time_s, picture, np.ones((144, 256), np.uint8), NO_MOTION)


@pytest.mark.parametrize("step_px", [0, 7, -20, 45])
@pytest.mark.parametrize("step_s", [0.08, -0.08])
def test_motion_is_measured_forwards_and_backwards(step_px, step_s):
    follower = Follower(snapshot_with_person(0, 300), np.array([300.0, 100, 348, 220]))
    for count in range(1, 6):
        step = follower.step(snapshot_with_person(count * step_s, 300 + count * step_px))
        assert step.measured
        assert step.motion == pytest.approx([step_px, 0], abs=1.5)


def test_a_clock_in_the_picture_soon_stops_calling_the_detector():
    def changing(time_s, left):
        changed = np.zeros((144, 256), np.uint8)
        changed[5:10, left : left + 10] = 1
        return Snapshot(time_s, np.zeros((360, 640, 3), np.uint8), changed, NO_MOTION)

    attention, looks_s = Attention(), []
    for time_s in range(15):
        if attention.is_needed([], [changing(time_s, 10)]):
            attention.looked([], changing(time_s, 10))
            looks_s.append(time_s)
    assert looks_s == [0, 1, 6, 11]
    assert attention.is_needed([], [changing(15, 100)])
