import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bipoco.errors import InputError
from bipoco.video.decoding import Decoded
from bipoco.video.reader import VideoReader
from bipoco.video.timing import FrameClock
from tests.video.clips import moving_square, read_all, times_of, write_clip
from tests.video.forms import FORMS, SHORT_GOP, joined, remuxed, transport_stream


def clock_times(stamps):
    frames = [Decoded(None, stamp, False, False) for stamp in stamps]
    return [time_s for _, time_s in FrameClock(nominal_fps=1).run(frames)]


@pytest.mark.parametrize(
    ("stamps", "expected"),
    [
        ([], []),
        ([0, 1, 2.5, 3], [0, 1, 2.5, 3]),
        ([None, None, None], [0, 1, 2]),
        ([0, 1, None, 3], [0, 1, 2, 3]),
        ([0, 0, 2, 2, 4], [0, 1, 2, 3, 4]),
        ([0, 3, 2, 4, 1, 5], [0, 1, 2, 3, 4, 5]),
        ([0, 1, 2, 3, 1, 2, 3, 4], [0, 1, 2, 3, 4, 5, 6, 7]),
        ([0, 0, 0, 0], [0, 1, 2, 3]),
    ],
    ids=["empty", "uneven", "none", "one missing", "repeated", "decoding order", "set back", "stuck"],
)
def test_frame_clock(stamps, expected):
    assert clock_times(stamps) == pytest.approx(expected)


@given(st.lists(st.none() | st.floats(-100, 100) | st.integers(0, 5), max_size=40))
def test_times_rise_whatever_the_timestamps(stamps):
    times = clock_times(stamps)
    assert len(times) == len(stamps)
    assert (np.diff(times) > 5e-5).all()


def test_a_pause_keeps_its_length_and_is_no_damage(tmp_path):
    pictures = list(moving_square(20))
    frames, reader = read_all(joined(tmp_path / "clip", pictures, pictures, second_start_s=300))
    assert frames[20].time_s == pytest.approx(300)
    assert (reader.gaps, reader.warnings) == ([], [])
    assert reader.info().fps == pytest.approx(25)


@pytest.mark.parametrize("step_s", [1, 5, 60])
def test_time_lapse_has_no_gaps(step_s, tmp_path):
    times = np.arange(25) * step_s
    frames, reader = read_all(write_clip(tmp_path / "clip", times=times))
    assert times_of(frames) == pytest.approx(times)
    assert reader.warnings == []


def test_one_wild_timestamp_moves_nothing(tmp_path):
    def spoil(index, packet):
        if index == 12:
            packet.pts += round(500 / packet.time_base)

    plain = write_clip(tmp_path / "plain", options={"bf": "0"})
    frames, reader = read_all(remuxed(tmp_path / "clip", plain, "mpegts", edit=spoil))
    assert times_of(frames) == pytest.approx(np.arange(25) / 25)
    assert reader.warnings == []


def test_frames_hidden_by_an_edit_list_are_not_missed(tmp_path):
    def start_early(_, packet):
        packet.pts -= round(0.6 / packet.time_base)
        packet.dts -= round(0.6 / packet.time_base)

    frames, reader = read_all(remuxed(tmp_path / "clip", write_clip(tmp_path / "plain"), edit=start_early))
    assert times_of(frames) == pytest.approx(np.arange(10) / 25)
    assert reader.warnings == []


def test_the_given_rate_replaces_timestamps(tmp_path):
    frames, reader = read_all(FORMS["variable-rate"](tmp_path / "clip", list(moving_square())), fps=10)
    assert times_of(frames) == pytest.approx(np.arange(len(frames)) / 10)
    assert reader.info().fps == 10


@pytest.mark.parametrize("fps", [0, -25, float("nan"), float("inf")])
def test_an_impossible_rate_is_refused(fps, tmp_path):
    with pytest.raises(InputError, match="frame rate"):
        VideoReader(write_clip(tmp_path / "clip"), fps=fps)


def test_a_single_frame(tmp_path):
    info = read_all(write_clip(tmp_path / "clip", moving_square(1)))[1].info()
    assert (info.frames, info.fps, info.duration_s) == (1, 25, 0.04)


def test_progress_rises_to_one(tmp_path):
    with VideoReader(transport_stream(tmp_path / "clip", moving_square(100))) as reader:
        progress = [reader.progress for _ in reader]
    assert progress == sorted(progress)
    assert progress[0] < 0.5
    assert reader.progress == 1


@pytest.mark.parametrize("container", ["mp4", "matroska", "avi", "flv", "mpegts", "mpeg", "h264"])
@pytest.mark.parametrize("fps", [None, 10])
def test_skipping_keeps_times_and_pictures(container, fps, tmp_path):
    path = write_clip(tmp_path / "clip", moving_square(80), container=container, options=SHORT_GOP)
    whole = read_all(path, fps=fps)[0]
    tail = read_all(path, fps=fps, start_s=whole[65].time_s)[0]
    assert 15 <= len(tail) <= (80 if container == "mpeg" else 40), "few MPEG-PS packets have a time"
    assert times_of(tail) == pytest.approx(times_of(whole[-len(tail) :]), abs=1e-6)
    assert np.array_equal(tail[-15].gray(160, 120), whole[65].gray(160, 120))
