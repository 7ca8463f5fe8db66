import cv2
import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.results.tracks_file import TracksWriter
from bipoco.video import overlay
from bipoco.video.annotate import frames_around, write_annotated
from bipoco.video.preview import write_preview
from bipoco.video.reader import probe_video
from bipoco.video.thumbnail import thumbnail_jpeg
from tests.video.clips import difference, moving_square, read_all, read_pictures, times_of, write_clip
from tests.video.forms import FORMS, SHORT_GOP
from tests.video.results import LEFT_WRIST, STANDING, result_of, write_tracks


@pytest.mark.parametrize(
    "form", ["mjpeg-avi", "ts-late-start", "variable-rate", "rotated-and-mirrored", "10-bit"]
)
def test_a_preview_plays_in_browsers_with_the_same_times_and_colours(form, tmp_path):
    path = FORMS[form](tmp_path / form, list(moving_square()))
    write_preview(path, tmp_path / "preview")
    frames, shown = read_all(path)[0], read_all(tmp_path / "preview")[0]
    assert probe_video(tmp_path / "preview").browser_playable
    assert times_of(shown) == pytest.approx(times_of(frames), abs=1e-4)
    assert difference(shown[-1].rgb(160, 120), frames[-1].rgb(160, 120)) < 4
    data = (tmp_path / "preview").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize(("size", "expected"), [((161, 121), (160, 120)), ((2560, 360), (1280, 180))])
def test_a_preview_has_an_even_and_modest_size(size, expected, tmp_path):
    path = write_clip(
        tmp_path / "clip", moving_square(2, *size), container="avi", codec="png", pix_fmt="rgb24"
    )
    write_preview(path, tmp_path / "preview")
    header = probe_video(tmp_path / "preview")
    assert (header.width, header.height) == expected


def test_a_stopped_preview_leaves_no_file(tmp_path):
    calls = iter(range(20))

    def stop_later(_):
        if next(calls, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_preview(write_clip(tmp_path / "clip"), tmp_path / "preview", on_progress=stop_later)
    assert not (tmp_path / "preview").exists()


@pytest.mark.parametrize("container", ["mp4", "mpegts"])
@pytest.mark.parametrize(("time_s", "index"), [(0, 0), (1.2, 30), (1.23, 30), (99, 39)])
def test_a_thumbnail_shows_the_frame_at_that_time(container, time_s, index, tmp_path):
    pictures = list(moving_square(40))
    path = write_clip(tmp_path / "clip", pictures, container=container, options=SHORT_GOP)
    with path.open("rb") as file:
        image = cv2.imdecode(np.frombuffer(thumbnail_jpeg(file, time_s), np.uint8), cv2.IMREAD_COLOR_RGB)
    assert np.argmin([difference(image, picture) for picture in pictures]) == index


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
