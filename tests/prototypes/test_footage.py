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
    *training, test = [pair[with_depth] for pair in sources]
    test = load_recording(test)
    result = score_recording(test, learn_prototype(training))  # Loose balls are learned as trajectories.
    assert auc(result.frames.score, truth.anomalous) > 0.85
    if with_depth:
        lifted_m = test.trajectories.position[np.isclose(test.trajectories.time_s, 0.5)] / 1000
        assert np.median(KDTree(truth.points[15]).query(lifted_m)[0]) < 0.08


def test_a_recorders_picture_stays_squeezed_for_a_model_that_learned_it_so(tmp_path):
    blank = np.full((144, 176, 3), 200, np.uint8)
    centres = np.rint(orbit(np.arange(100))).astype(int).tolist()
    clip = write_clip(
        tmp_path / "qcif.mp4", [cv2.circle(blank.copy(), at, 7, (30, 30, 120), -1) for at in centres]
    )
    as_0_1_0_did = learn_prototype([load_recording(Source(clip, aspect="176:144"))])
    result = score_recording(clip, as_0_1_0_did)
    assert (result.video.width, result.events) == (176, [])


def test_a_shaking_background_is_not_tracked(tmp_path):
    random = np.random.default_rng(0)
    wall = cv2.resize(
        random.integers(0, 255, (20, 26, 3), np.uint8), (208, 160), interpolation=cv2.INTER_CUBIC
    )
    jolts = [(0, 0), *random.integers(-2, 3, (39, 2))]
    scenes = (
        cv2.circle(wall.copy(), at, 7, (255, 255, 255), -1)
        for at in np.rint(orbit(range(40))).astype(int).tolist()
    )
    clip = write_clip(
        tmp_path / "shaken.mp4",
        [np.roll(scene, jolt, (0, 1)) for scene, jolt in zip(scenes, jolts, strict=True)],
    )
    points = load_recording(clip).trajectories
    near = np.linalg.norm(points.position - orbit(points.time_s * 25), axis=1) < 12
    assert near.mean() > 0.8


def test_a_region_picks_one_of_two_motions(tmp_path):
    blank = np.full((120, 320, 3), 200, np.uint8)
    discs = np.rint([orbit(np.arange(90)), orbit(np.arange(90) * 1.6) + np.array([160, 0])]).astype(int)
    pictures = [
        cv2.circle(cv2.circle(blank.copy(), left, 9, (30, 30, 120), -1), right, 7, (30, 30, 120), -1)
        for left, right in discs.swapaxes(0, 1).tolist()
    ]
    recording = load_recording(write_clip(tmp_path / "two.mp4", pictures), as_field=True)
    for region, cycle_s in (((0, 0, 160, 120), 1), ((160, 0, 320, 120), 1 / 1.6)):
        assert learn_prototype([recording], region=region).summary()["cycle_s"] == pytest.approx(
            cycle_s, rel=0.04
        )


def test_learning_reports_progress_during_its_last_check(disc_clip):
    """A worker takes a job that reports nothing for long for a hung one."""
    reported = []
    learn_prototype([disc_clip], on_progress=reported.append)
    assert reported == sorted(reported)
    assert len({share for share in reported if 0.9 < share < 1}) >= 4
