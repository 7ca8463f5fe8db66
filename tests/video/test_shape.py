from fractions import Fraction

import cv2
import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.video.preview import write_preview
from bipoco.video.reader import probe_video
from bipoco.video.shape import parse_aspect
from bipoco.video.thumbnail import thumbnail_jpeg
from tests.video.clips import difference, moving_square, read_all, write_clip
from tests.video.forms import FORMS


@pytest.mark.parametrize("text", ["16:9", "16/9", "1920x1080", " 16 : 9 ", "1.6:0.9"])
def test_an_aspect_is_read_as_people_write_it(text):
    assert parse_aspect(text) == Fraction(16, 9)


@pytest.mark.parametrize("text", ["", "wide", "16:0", "0:9", "-4:3", "169", "nan", "16:9:1", "1e9"])
def test_a_senseless_aspect_is_refused(text):
    with pytest.raises(InputError, match="such as 16:9"):
        parse_aspect(text)


def test_only_quarter_turns_are_taken(tmp_path):
    with pytest.raises(InputError, match="0, 90, 180 or 270"):
        probe_video(write_clip(tmp_path / "clip"), rotate=45)


@pytest.mark.parametrize("form", ["rotated-and-mirrored", "mjpeg-avi"])
@pytest.mark.parametrize("rotate", [90, 180, 270])
def test_rotate_turns_clockwise_what_a_player_shows(form, rotate, tmp_path):
    pictures = list(moving_square(3))
    frames, reader = read_all(FORMS[form](tmp_path / "clip", pictures), rotate=rotate)
    expected = np.rot90(pictures[0], -rotate // 90)
    assert (reader.height, reader.width) == expected.shape[:2]
    assert difference(frames[0].rgb(reader.width, reader.height), expected) < 4


@pytest.mark.parametrize(
    ("stored", "shown", "assumed"),
    [
        ((960, 1080), (1920, 1080), "16:9"),
        ((1280, 1440), (2560, 1440), "16:9"),
        ((320, 480), (640, 480), "4:3"),
        ((704, 576), (896, 576), "14:9"),
        ((352, 288), (448, 288), "14:9"),
        ((704, 288), (704, 453), "14:9"),
        ((400, 480), (400, 480), None),
        ((360, 640), (360, 640), None),
    ],
)
def test_recorders_sizes_are_stretched_with_a_warning(stored, shown, assumed, tmp_path):
    reader = read_all(write_clip(tmp_path / "clip", moving_square(1, *stored)))[1]
    assert (reader.width, reader.height) == shown
    assert [f"{assumed} was assumed" in warning for warning in reader.warnings] == [True] * bool(assumed)
    assert reader.header.browser_playable == (assumed is None)


def test_a_stated_shape_is_believed(tmp_path):
    def flag(_, stream):
        stream.codec_context.sample_aspect_ratio = Fraction(12, 11)

    path = write_clip(tmp_path / "clip", moving_square(1, 352, 288), prepare=flag)
    for options, size in [({}, (384, 288)), ({"aspect": "11:9"}, (352, 288))]:
        reader = read_all(path, **options)[1]
        assert (reader.width, reader.height, reader.warnings) == (*size, [])


def test_previews_and_thumbnails_are_stretched_and_then_turned(tmp_path):
    path, options = write_clip(tmp_path / "clip"), {"aspect": "2:1", "rotate": 90}
    assert not probe_video(path, rotate=180).browser_playable
    write_preview(path, tmp_path / "preview", **options)
    header = probe_video(tmp_path / "preview")
    assert (header.width, header.height) == (120, 240)
    jpeg = np.frombuffer(thumbnail_jpeg(path, 0, **options), np.uint8)
    assert cv2.imdecode(jpeg, cv2.IMREAD_COLOR).shape == (240, 120, 3)
