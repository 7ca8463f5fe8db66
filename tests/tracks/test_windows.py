import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bipoco.tracks.skeleton import ROOT, TORSO
from bipoco.tracks.track import Track
from bipoco.tracks.windows import PoseTable
from tests.tracks.people import walker

lengths = st.lists(st.integers(0, 30), max_size=6)


def numbered_table(track_lengths):
    """A joint's x is its track's number, and its y the frame."""
    tracks = []
    for number, length in enumerate(track_lengths):
        joints = np.zeros((length, 17, 2)) + [number, 0] + np.arange(length)[:, None, None] * [0, 1]
        tracks.append(Track(number, np.arange(length) / 25, joints, np.ones((length, 17)), np.ones(length)))
    return PoseTable.from_tracks(tracks)


@given(lengths, st.lists(st.integers(-20, 20), min_size=1, max_size=8))
def test_a_window_shows_its_own_track_and_masks_what_lies_beyond(track_lengths, offsets):
    windows = numbered_table(track_lengths).windows(np.arange(sum(track_lengths)), np.array(offsets))
    anchors = [(number, frame) for number, length in enumerate(track_lengths) for frame in range(length)]
    for (number, frame), points, confidence in zip(anchors, windows.points, windows.confidence, strict=True):
        wanted = frame + np.array(offsets)
        inside = (wanted >= 0) & (wanted < track_lengths[number])
        assert (confidence == inside[:, None]).all()
        assert (points[..., 0] == number).all()
        assert (points[inside, :, 1] == wanted[inside, None]).all()


@given(lengths, st.integers(0, 12), st.integers(0, 12))
def test_anchors_are_exactly_the_whole_windows(track_lengths, before, after):
    table = numbered_table(track_lengths)
    anchors = table.anchors(before, after)
    assert len(anchors) == sum(max(0, length - before - after) for length in track_lengths)
    assert table.windows(anchors, np.arange(-before, after + 1)).confidence.all()


def test_a_long_absence_breaks_the_anchors():
    track = walker(seconds=2.4)
    track.confidence[20:40] = 0
    assert PoseTable.from_tracks([track]).anchors(5, 5).tolist() == [*range(5, 15), *range(45, 55)]


@given(st.floats(20, 900), st.floats(-2000, 2000))
def test_body_windows_ignore_place_and_size(height, x):
    def cut(track):
        return PoseTable.from_tracks([track]).body_windows(np.array([20]), np.arange(-5, 6)).points

    points = cut(walker(seconds=2, height=height, at=(x, 300)))
    np.testing.assert_allclose(points, cut(walker(seconds=2)), atol=1e-4)
    np.testing.assert_allclose(points[:, :, ROOT], points[:, :, TORSO].mean(axis=2), atol=1e-4)
    assert not points[0, 5, ROOT].any()
