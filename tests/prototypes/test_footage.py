from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree

from benchmarks.prototypes.cascade import simulate
from benchmarks.prototypes.common import auc
from benchmarks.prototypes.rendering import render
from bipoco.errors import InputError
from bipoco.prototypes import Intrinsics, Source, learn_prototype, score_recording
from bipoco.prototypes.input.recording import load_recording
from bipoco.results.tracks_file import read_tracks
from tests.video.clips import write_clip

CAMERA = Intrinsics(200, 200, 80, 60)


def orbit(frame):
    angle = 2 * np.pi * np.asarray(frame) / 25
    return np.stack([80 + 45 * np.cos(angle), 60 + 30 * np.sin(angle)], axis=-1)


def orbiting_disc(path, frames, zoom=1):
    blank = np.full((120 * zoom, 160 * zoom, 3), 200, np.uint8)
    centres = np.rint(orbit(frames) * zoom).astype(int).tolist()
    return write_clip(
        path, [cv2.circle(blank.copy(), centre, 7 * zoom, (30, 30, 120), -1) for centre in centres]
    )


@pytest.fixture(scope="module")
def disc_clip(tmp_path_factory):
    return orbiting_disc(tmp_path_factory.mktemp("disc") / "upload", np.arange(100))


@pytest.fixture(scope="module")
def disc_model(disc_clip):
    return learn_prototype([disc_clip])


def test_points_follow_what_moves_and_nothing_else(disc_clip):
    points = load_recording(disc_clip).trajectories
    offset = points.position - orbit(points.time_s * 25)
    assert np.linalg.norm(offset, axis=1).max() < 12
    assert np.bincount(points.track).max() > 50


def test_a_stop_is_an_event_at_any_picture_size(disc_model, tmp_path):
    frames = np.concatenate([np.arange(75), np.full(40, 75), np.arange(75, 150)])
    clip = orbiting_disc(tmp_path / "stop.mp4", frames, zoom=2)
    result = score_recording(clip, disc_model, tracks_path=tmp_path / "tracks")
    [event] = result.events
    assert (event.start_s, event.end_s) == pytest.approx((3, 4.6), abs=1)  # To within a cycle.
    assert (result.video.width, len(result.frames)) == (320, 190)
    assert (
        np.linalg.norm(read_tracks(tmp_path / "tracks", 20, 20).observed - 2 * orbit(20), axis=2).max() < 20
    )


def test_a_still_video_has_nothing_to_learn_and_lacks_the_motion(disc_model, tmp_path):
    clip = orbiting_disc(tmp_path / "still.mp4", np.zeros(40))
    with pytest.raises(InputError, match="Nothing moves"):
        learn_prototype([clip])
    assert score_recording(clip, disc_model).frames.score.min() > 0.5


def test_depth_pictures_are_taken_in_number_order_and_must_match_the_frames(disc_clip, tmp_path):
    for frame in range(100):
        cv2.imwrite(str(tmp_path / f"depth{frame}.png"), np.full((60, 80), 1000 + frame, np.uint16))
    source = Source(disc_clip, depth=tmp_path, intrinsics=CAMERA)
    points = load_recording(source).trajectories
    np.testing.assert_allclose(points.position[:, 2], 1000 + 25 * points.time_s)
    with pytest.raises(InputError, match="go together"):
        load_recording(replace(source, intrinsics=None))
    (tmp_path / "depth99.png").unlink()
    with pytest.raises(InputError, match="only 99 depth frames"):
        load_recording(source)


@pytest.fixture(scope="module")
def juggling(tmp_path_factory):
    sequences = [simulate(seed, duration_s=3.5) for seed in range(3)] + [
        simulate(10, ["late", "removed"], duration_s=8)
    ]
    folder = tmp_path_factory.mktemp("juggling")
    yield sequences[-1], [render(sequence, folder) for sequence in sequences]
    for depth in folder.glob("*.npy"):
        depth.unlink()


@pytest.mark.parametrize("with_depth", [False, True])
def test_a_rendered_cascade_works_from_pixels(juggling, with_depth):
    truth, sources = juggling
    *training, test = [load_recording(pair[with_depth]) for pair in sources]
    result = score_recording(test, learn_prototype(training))
    assert auc(result.frames.score, truth.anomalous) > 0.85
    if with_depth:
        lifted_m = test.trajectories.position[np.isclose(test.trajectories.time_s, 0.5)] / 1000
        assert np.median(KDTree(truth.points[15]).query(lifted_m)[0]) < 0.08
