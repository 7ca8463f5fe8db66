from dataclasses import replace

import cv2
import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.exports import overlay
from bipoco.results.kinds import KINDS, Kind
from bipoco.results.tracks_file import TracksWriter, read_tracks
from bipoco.video.annotate import frames_around, write_annotated
from bipoco.video.reader import probe_video
from tests.exports.results import LEFT_WRIST, STANDING, result_of, write_tracks
from tests.video.clips import read_all, read_pictures, times_of, write_clip
from tests.video.forms import SHORT_GOP


def shows(image, colour, around, reach=14):
    x, y = np.rint(around).astype(int)
    patch = image[y - reach : y + reach, x - reach : x + reach].astype(float) - 40
    wanted = np.array(colour) - 40.0
    likeness = patch @ wanted / np.linalg.norm(wanted) / np.maximum(np.linalg.norm(patch, axis=2), 1)
    return bool(((likeness > 0.96) & (patch.max(axis=2) > 80)).any())


@pytest.fixture
def scored(tmp_path):
    """A dark 320x180 video, which is annotated at twice that size, with an event in frames 30 to 39."""
    video = write_clip(tmp_path / "clip", [np.full((180, 320, 3), 40, np.uint8)] * 50, options=SHORT_GOP)
    result = result_of([0.1] * 30 + [0.9] * 10 + [np.nan] * 10, size=(320, 180))
    return video, result, write_tracks(tmp_path / "tracks", result, centre=(100, 90), height_px=120)


def test_annotation_marks_the_person_the_prediction_and_the_worst_joint(scored, tmp_path):
    write_annotated(*scored, tmp_path / "out")
    images = read_pictures(tmp_path / "out")
    assert len(images) == 50
    assert probe_video(tmp_path / "out").browser_playable
    joints = 2 * (np.array([100, 90]) + 120 * STANDING)
    calm, alarmed, knee = images[29], images[30], joints[14]
    assert shows(calm, overlay.OBSERVED, knee)
    assert shows(calm, overlay.PREDICTED, knee + np.array([80, 0]))
    assert not shows(calm, overlay.ALARM, knee)
    assert not shows(calm, overlay.WORST_JOINT, joints[LEFT_WRIST])
    assert shows(alarmed, overlay.ALARM, knee)
    assert shows(alarmed, overlay.WORST_JOINT, joints[LEFT_WRIST])
    assert not shows(alarmed, overlay.WORST_JOINT, knee)
    assert shows(calm, overlay.ALARM, (0.7 * 640, len(calm) - 20)), "the event in the strip"


def test_a_range_of_frames_starts_at_zero_with_its_own_tracks(scored, tmp_path):
    write_annotated(*scored, tmp_path / "out", start_frame=28, end_frame=33)
    frames = read_all(tmp_path / "out")[0]
    assert times_of(frames) == pytest.approx(np.arange(6) / 25)
    alarmed = [shows(image, overlay.ALARM, (183, 238)) for image in read_pictures(tmp_path / "out")]
    assert alarmed == [False, False, True, True, True, True]


@pytest.mark.parametrize(("start", "end"), [(50, None), (-1, 5), (9, 8)])
def test_frames_outside_the_video_are_refused(start, end, scored, tmp_path):
    with pytest.raises(InputError, match="frames 0 to 49"):
        write_annotated(*scored, tmp_path / "out", start_frame=start, end_frame=end)


def test_a_video_without_tracks_is_annotated(scored, tmp_path):
    with TracksWriter(tmp_path / "nobody"):
        pass
    write_annotated(
        scored[0], result_of([np.nan] * 50, size=(320, 180)), tmp_path / "nobody", tmp_path / "out"
    )
    assert len(read_pictures(tmp_path / "out")) == 50


def test_points_without_a_video_are_drawn_on_a_blank_picture(tmp_path):
    result = result_of([0.9] * 60, fps=300, start_s=1000)
    tracks = write_tracks(tmp_path / "tracks", result, centre=(200, 100), joints=[(0, 0)])
    write_annotated(None, result, tracks, tmp_path / "out")
    images = read_pictures(tmp_path / "out")
    assert len(images) == 10
    assert shows(images[0], overlay.ALARM, (200, 100))


def test_an_event_is_cut_with_a_margin_inside_the_video():
    result = result_of([0.9] * 5 + [0.1] * 195 + [0.9] * 10 + [0.1] * 100)
    assert [frames_around(result, event) for event in result.events] == [(0, 54), (150, 259)]


def test_a_pause_in_the_recording_plays_for_a_moment(tmp_path):
    times = np.r_[0:20, 15_000:15_020] / 25
    video = write_clip(tmp_path / "clip", [np.full((180, 320, 3), 40, np.uint8)] * 40, times=times)
    result = result_of([0.9] * 40, size=(320, 180))
    result = replace(result, frames=replace(result.frames, time_s=times))
    assert [frames_around(result, event) for event in result.events] == [(0, 19), (20, 39)]
    write_annotated(video, result, write_tracks(tmp_path / "tracks", result, (100, 90)), tmp_path / "out")
    frames = read_all(tmp_path / "out")[0]
    assert (len(frames), frames[-1].time_s) == (40, pytest.approx(2.02))


def people_at(centres, kind, tmp_path):
    one = read_tracks(write_tracks(tmp_path / "tracks", result_of([0.9]), (0, 0), height_px=60))
    people = one[np.zeros(len(centres), int)]
    by_kind = np.tile(np.where(np.arange(len(KINDS)) == kind.column, 0.9, 0.1), (len(centres), 1))
    observed, centres = people.observed + np.array(centres)[:, None], np.tile(centres, 2)
    box = centres + np.array([-15, -32, 15, 32])
    return replace(people, track_id=np.arange(len(box)), observed=observed, by_kind=by_kind, box=box)


def labelled(tracks):
    """Around the lettering, which alone is dark."""
    image = np.full((360, 640, 3), 255, np.uint8)
    overlay.draw_tracks(image, tracks, np.ones(2), 0.5)
    return cv2.dilate((image.max(axis=2) < 150).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0


@pytest.mark.parametrize("kind", [Kind.RUN, Kind.FALL])
def test_in_a_crowd_labels_hide_nobody(kind, tmp_path):
    crowd = people_at([(x, y) for x in range(200, 440, 32) for y in (110, 180, 250)], kind, tmp_path)
    labels = labelled(crowd)
    assert labels.any()
    assert not any(labels[y0:y1, x0:x1].any() for x0, y0, x1, y1 in crowd.box)


@pytest.mark.parametrize(("kind", "boxed_between"), [(Kind.FIGHT, True), (Kind.FALL, False)])
def test_people_share_a_box_unless_they_fell(kind, boxed_between, tmp_path):
    image = np.zeros((360, 640, 3), np.uint8)
    overlay.draw_tracks(image, people_at([(100, 180), (500, 180)], kind, tmp_path), np.ones(2), 0.5)
    assert tuple(image[212, 100]) == kind.info.rgb
    assert image[212, 300].any() == boxed_between
