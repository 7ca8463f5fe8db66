import csv
import shutil

import cv2
import numpy as np
import pytest

from bipoco.errors import InputError
from bipoco.video.reader import probe_video
from tests.video.clips import difference, moving_square, read_all, read_pictures, times_of, write_clip
from tests.video.forms import FORMS, FPS, kept_at_variable_rate


def test_sample_files_give_what_ffprobe_decodes_without_their_names(shared_data, tmp_path):
    folder = shared_data / "formats"
    rows = list(csv.DictReader((folder / "expected.csv").read_text().splitlines()))
    assert len(rows) == len(list(folder.iterdir())) - 1
    for row in rows:
        path = shutil.copyfile(folder / row["file"], tmp_path / "upload")
        if row["frames"].startswith("refused"):
            with pytest.raises(InputError, match="no video stream"):
                probe_video(path)
            continue
        frames, reader = read_all(path)
        info = reader.info()
        expected = [int(row[key]) for key in ("frames", "display_width", "display_height")]
        assert [info.frames, info.width, info.height] == expected, row["file"]
        assert frames[0].time_s == 0
        assert info.duration_s < 1.1, row["file"]
        assert 12 < info.fps < 31, row["file"]
        assert reader.warnings == [], row["file"]


def test_the_rotated_and_reflected_sample_is_shown_mirrored(shared_data):
    path = shared_data / "formats" / "sample_rotate_and_reflect.mp4"
    stored = read_pictures(path, stop=1, size=(108, 72))[0]
    shown = read_all(path)[0][0].rgb(72, 108)
    assert difference(shown, stored.transpose(1, 0, 2)) < 6
    assert difference(shown, np.rot90(stored, -1)) > 15


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_pictures_at_the_same_times(form, running_child, tmp_path):
    pictures = running_child[20:50]
    kept = kept_at_variable_rate(30) if form == "variable-rate" else list(range(30))
    frames, reader = read_all(FORMS[form](tmp_path / form, pictures))

    assert (reader.width, reader.height) == (320, 180)
    assert [frame.index for frame in frames] == list(range(len(kept)))
    assert times_of(frames) == pytest.approx(np.array(kept) / FPS, abs=1e-3)
    assert reader.gaps == []
    assert len(reader.warnings) == form.startswith(("raw-", "ts-clock-reset", "ts-clock-set"))
    originals = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in pictures]
    for frame, index in zip(frames, kept, strict=True):
        differences = [difference(frame.gray(320, 180), original) for original in originals]
        assert np.argmin(differences) == index
        assert differences[index] < 4.5
    assert difference(frames[0].rgb(320, 180), pictures[0]) < (9 if form == "grey" else 5)


def test_interlaced_video_is_not_combed(running_child, tmp_path):
    path = FORMS["interlaced"](tmp_path / "clip", running_child[20:30])

    def combing(image):
        rows = image.astype(float)
        return (np.abs(rows[1:-1] - (rows[:-2] + rows[2:]) / 2) > 40).mean()

    assert combing(read_all(path)[0][5].rgb(320, 180)) < combing(read_pictures(path)[5]) / 2


def test_a_raw_stream_states_its_rate_and_takes_another(shared_data):
    path = shared_data / "video" / "shanghaitech-01_0134.h264"
    _, assumed = read_all(path)
    assert (assumed.info().frames, assumed.info().fps) == (433, 30)
    assert "30 frames a second were assumed" in assumed.warnings[0]

    frames, told = read_all(path, fps=24)
    assert times_of(frames) == pytest.approx(np.arange(433) / 24)
    assert told.warnings == []


def test_the_largest_of_several_video_streams_is_read(tmp_path):
    def add_thumbnail_stream(output, _):
        output.add_stream("mjpeg", rate=25, width=32, height=32, pix_fmt="yuvj420p")

    path = write_clip(tmp_path / "clip", container="matroska", prepare=add_thumbnail_stream)
    frames, reader = read_all(path)
    assert (len(frames), reader.width) == (25, 160)
    assert "2 video streams" in reader.warnings[0]


@pytest.mark.parametrize(
    ("form", "media_type"),
    [
        ("with-audio", "video/mp4"),
        ("rotated-90", "video/mp4"),
        ("webm", "video/webm"),
        *[
            (form, None)
            for form in ("h265", "mkv", "mjpeg-avi", "raw-h264", "mirrored", "anamorphic", "interlaced")
        ],
    ],
)
def test_browsers_get_only_files_they_show_as_we_read_them(form, media_type, tmp_path):
    path = FORMS[form](tmp_path / form, list(moving_square(5)))
    header = probe_video(path)
    assert (header.media_type if header.browser_playable else None) == media_type
    assert not probe_video(path, fps=10).browser_playable


def test_a_late_start_needs_a_preview(tmp_path):
    path = write_clip(tmp_path / "clip", times=2 + np.arange(25) / 25)
    assert not probe_video(path).browser_playable
