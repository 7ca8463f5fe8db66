import cv2
import numpy as np
import pytest

from bipoco.tracking.scene import compare, differs


def texture(seed):
    coarse = np.random.default_rng(seed).integers(0, 255, (24, 42), np.uint8)
    return cv2.resize(coarse, (256, 144), interpolation=cv2.INTER_CUBIC)


def test_noise_is_no_change():
    noise = np.random.default_rng(0).normal(0, 2, (144, 256))
    assert not differs(texture(1), (texture(1) + noise).clip(0, 255).astype(np.uint8))


def test_a_shake_is_the_cameras_motion_and_no_change():
    change = compare(texture(1), np.roll(texture(1), (2, -4), axis=(0, 1)))
    assert change.camera == pytest.approx(np.array([[1, 0, -4], [0, 1, 2]]), abs=0.1)
    assert change.changed.mean() < 0.01
    assert not change.cut


def test_a_near_person_is_not_the_cameras_motion():
    before, after = texture(1), texture(1)
    before[:, 60:160], after[:, 64:164] = texture(2)[:, :100], texture(2)[:, :100]
    change = compare(before, after)
    assert change.camera is None
    assert not change.cut


def test_another_scene_is_a_cut_and_a_light_going_on_is_not():
    assert compare(texture(1), texture(2)).cut
    assert not compare(texture(1) // 2, texture(1)).cut


def test_a_change_of_light_is_told_from_a_near_person():
    assert compare(texture(1), texture(1) // 4).relit
    assert compare(texture(1), 255 - texture(1)).relit
    passing = texture(1)
    passing[:, :140] = texture(2)[:, :140]
    assert not compare(texture(1), passing).relit
