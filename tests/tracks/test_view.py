from functools import cache
from itertools import islice

import numpy as np
import pytest

from bipoco.tracks.view import OTHER_VIEW, SAME_VIEW, VIEW_LENGTH, ViewSampler, view_likeness
from bipoco.video.reader import VideoReader


@pytest.fixture(scope="module")
def view_of(shared_data):
    @cache
    def view_of(name, change=lambda gray: gray):
        sampler = ViewSampler()
        with VideoReader(shared_data / "video" / name) as reader:
            for frame in islice(reader, 0, 40, 8):
                sampler.add(frame.time_s, change(frame.gray(160, 90)))
        return sampler.view()

    return view_of


def by_one_lamp(gray):
    lamp = np.exp(-((np.arange(160) - 50) ** 2) / 3000 - (np.arange(90)[:, None] - 60) ** 2 / 2000)
    noise = np.random.default_rng(0).normal(8, 1, gray.shape)
    return (255 * (gray / 255) ** 1.6 * (0.05 + 0.4 * lamp) + noise).astype(np.uint8)


@pytest.mark.parametrize("change", [lambda gray: gray, by_one_lamp, lambda gray: 255 - gray])
def test_one_camera_on_another_day_and_in_other_light(view_of, change):
    view = view_of("avenue-train-12.avi")
    assert len(view) == VIEW_LENGTH
    assert view_likeness(view, view_of("avenue-test-21.avi", change)) > SAME_VIEW


@pytest.mark.parametrize("other", ["shanghaitech-01_0014.mp4", "umn-hall-walk-1.avi", "fall-forward.mp4"])
def test_another_camera(view_of, other):
    assert view_likeness(view_of("avenue-train-12.avi"), view_of(other)) < OTHER_VIEW


def test_darkness_has_no_view(view_of):
    assert ViewSampler().view() is None
    assert view_of("avenue-test-21.avi", lambda gray: gray // 128) is None
