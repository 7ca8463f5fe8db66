import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bipoco.tracks.body import find_root, track_from_joints
from bipoco.tracks.resample import MAX_GAP_S, resample
from bipoco.tracks.track import Track
from tests.tracks.people import walker

sample_times = st.builds(
    lambda start, steps: start + np.cumsum(steps),
    st.floats(0, 90_000),
    st.lists(st.floats(0.004, 0.5), min_size=1, max_size=40),
)


def gliding(time_s, confidence=None):
    joints = 30 * (time_s - time_s[:1])[:, None, None] + np.arange(34).reshape(17, 2)
    confidence = np.ones((len(time_s), 17)) if confidence is None else confidence
    return Track(7, time_s, joints, confidence, np.full(len(time_s), 80.0))


@pytest.mark.parametrize(("time_s", "count"), [([], 0), ([0.01], 0), ([0.04], 1), ([0.01, 0.13], 3)])
def test_short_tracks_keep_only_the_ticks_that_they_span(time_s, count):
    assert len(resample(gliding(np.array(time_s)))) == count


@given(sample_times)
def test_steady_motion_is_exact_on_the_absolute_clock(time_s):
    track = resample(gliding(time_s))
    np.testing.assert_allclose(track.time_s * 25, np.rint(track.time_s * 25), atol=1e-6)
    np.testing.assert_allclose(np.diff(track.time_s), 0.04, atol=1e-9)
    np.testing.assert_allclose(track.joints[:, 0, 0], 30 * (track.time_s - time_s[0]), atol=0.01)
    assert (track.confidence == 1).all()
    assert abs(len(track) - np.ptp(time_s) * 25) <= 1.01


@given(sample_times, st.integers(0, 39), st.integers(0, 99))
def test_a_later_stretch_agrees_with_the_whole(time_s, cut, seed):
    whole = gliding(time_s, np.random.default_rng(seed).choice([0, 0.5, 1], (len(time_s), 17)))
    stretch = whole[cut % len(time_s) :]
    expected, actual = resample(whole), resample(stretch)
    settled = actual.time_s > stretch.time_s[0] + MAX_GAP_S
    rows = np.searchsorted(expected.time_s, actual.time_s[settled])
    np.testing.assert_array_equal(actual.joints[settled], expected.joints[rows])
    np.testing.assert_array_equal(actual.confidence[settled], expected.confidence[rows])


@pytest.mark.parametrize(("hidden", "bridged"), [(1, True), (11, True), (12, False)])
def test_a_missing_joint_is_bridged_only_briefly_and_its_stored_place_is_ignored(hidden, bridged):
    track = gliding(np.arange(30) / 25)
    track.confidence[5 : 5 + hidden, 9], track.joints[5 : 5 + hidden, 9] = 0, -999
    result = resample(track)
    assert (result.confidence[5 : 5 + hidden, 9] > 0).tolist() == [bridged] * hidden
    seen = result.confidence > 0
    np.testing.assert_allclose(result.joints[seen], gliding(track.time_s).joints[seen], atol=1e-3)


@pytest.mark.parametrize("hidden", [[], [13, 14, 15, 16], [5, 6], [5, 6, 11, 12]])
def test_height_and_root_survive_hidden_joints(hidden):
    whole = walker(height=120)
    confidence = whole.confidence.copy()
    confidence[:, hidden] = 0
    track = track_from_joints(1, whole.time_s, whole.joints, confidence)
    np.testing.assert_allclose(track.height_px, 120, rtol=0.08)
    np.testing.assert_allclose(find_root(track), find_root(whole), atol=3)


def test_a_face_alone_makes_no_track():
    whole = walker()
    assert track_from_joints(1, whole.time_s, whole.joints, whole.confidence * (np.arange(17) < 5)) is None
