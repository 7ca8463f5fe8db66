import cv2
import numpy as np
import pytest

from bipoco.video.preview import write_preview
from bipoco.video.reader import probe_video
from bipoco.video.thumbnail import thumbnail_jpeg
from tests.video.clips import difference, moving_square, read_all, times_of, write_clip
from tests.video.forms import FORMS, SHORT_GOP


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
