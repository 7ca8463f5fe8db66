import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.video.clips import read_all, write_clip


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuvj420p", "yuv444p", "yuv420p10le"])
def test_black_and_white_span_the_whole_range(pix_fmt, tmp_path):
    picture = np.zeros((64, 64, 3), np.uint8)
    picture[:, 32:] = 255
    frame = read_all(write_clip(tmp_path / "clip", [picture], pix_fmt=pix_fmt))[0][0]
    for image in (frame.gray(64, 64), frame.gray(16, 16), frame.rgb(64, 64), frame.rgb(16, 16)):
        assert image[:, 2].max() <= 2
        assert image[:, -3].min() >= 252


def test_fine_detail_is_averaged_when_scaling_down(tmp_path):
    stripes = np.zeros((120, 320, 3), np.uint8)
    stripes[:, ::2] = 255
    frame = read_all(write_clip(tmp_path / "clip", [stripes]))[0][0]
    assert np.abs(frame.gray(40, 15) - 127.5).max() < 8


def test_drawing_on_an_image_leaves_the_frame_alone(tmp_path):
    frame = read_all(write_clip(tmp_path / "clip", container="avi", codec="png", pix_fmt="rgb24"))[0][0]
    frame.rgb(160, 120)[:] = 0
    assert frame.rgb(160, 120).min() > 0


def test_frames_convert_the_same_from_many_threads_after_the_reader_closed(tmp_path):
    frames = read_all(write_clip(tmp_path / "clip"))[0]
    expected = [frame.rgb(80, 60) for frame in frames]
    with ThreadPoolExecutor(4) as pool:
        images = list(pool.map(lambda frame: frame.rgb(80, 60), frames * 8))
    assert np.array_equal(images, expected * 8)


def test_reading_loads_nothing_that_draws_results():
    code = "import sys, bipoco.video.reader, bipoco.video.stream; sys.exit('bipoco.exports' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_reading_and_exporting_load_no_model_runtime():
    code = "import sys, bipoco.video.annotate, bipoco.exports; sys.exit('onnxruntime' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
