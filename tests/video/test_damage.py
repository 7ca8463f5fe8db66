import io

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bipoco.errors import InputError
from bipoco.video.decoding import Decoder
from bipoco.video.limits import DEFAULT_LIMITS
from bipoco.video.reader import probe_video
from bipoco.video.source import VideoSource
from tests.video.clips import difference, moving_square, read_all, times_of, write_clip
from tests.video.forms import FINE, FRAGMENTS, SHORT_GOP, X265, resized

INDEX_FIRST = {"movflags": "faststart"}
H265 = {"codec": "libx265", "options": {**X265, "g": "10"}}
KINDS = {
    "mp4": {"options": SHORT_GOP, "container_options": INDEX_FIRST},
    "h265-mp4": {**H265, "container_options": INDEX_FIRST},
    "mkv": {"container": "matroska", "options": SHORT_GOP},
    "avi": {"container": "avi", "codec": "mpeg4", "options": {**FINE, "g": "10"}},
    "mjpeg-avi": {"container": "avi", "codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "flv": {"container": "flv", "options": SHORT_GOP},
    "fragmented-mp4": {"options": SHORT_GOP, "container_options": FRAGMENTS},
    "ts": {"container": "mpegts", "options": SHORT_GOP},
    "h265-ts": {**H265, "container": "mpegts"},
    "ps": {"container": "mpeg", "options": SHORT_GOP},
}
KNOW_THEIR_LENGTH = ["mp4", "h265-mp4", "mkv", "avi", "mjpeg-avi", "flv"]


@pytest.fixture(scope="module")
def healthy(running_child, tmp_path_factory):
    folder = tmp_path_factory.mktemp("healthy")
    return {kind: write_clip(folder / kind, running_child, **how).read_bytes() for kind, how in KINDS.items()}


def overwritten(data, start, end):
    first, last = int(len(data) * start), int(len(data) * end)
    return io.BytesIO(data[:first] + np.random.default_rng(0).bytes(last - first) + data[last:])


def assert_gaps_name_what_is_missing(frames, gaps, count):
    missing = set(range(count)) - set(np.rint(times_of(frames) * 25).tolist())
    named = {index for gap in gaps for index in range(round(gap.start_s * 25), round(gap.end_s * 25))}
    assert len(missing) > 10
    assert len(missing ^ named) <= 2


@pytest.mark.parametrize("kind", KINDS)
def test_reading_goes_on_past_damage(kind, healthy, running_child):
    frames, reader = read_all(overwritten(healthy[kind], 0.35, 0.55))
    assert frames[-1].time_s == pytest.approx(3.0)
    assert difference(frames[-1].rgb(320, 180), running_child[-1]) < 8
    assert len(frames) > 45
    assert_gaps_name_what_is_missing(frames, reader.gaps, 76)
    assert any("missing or unreadable at" in warning for warning in reader.warnings)


@pytest.mark.parametrize("b_frames", ["0", "3"])
def test_decoder_threads_hide_no_patched_frame(b_frames, running_child, tmp_path):
    pictures = resized(running_child[:16], 1440, 720)
    path = write_clip(tmp_path / "clip", pictures, options={"preset": "superfast", "bf": b_frames})
    with av.open(str(path)) as container:
        packets = [(packet.pos, packet.size) for packet in container.demux(video=0) if packet.size]
    frames, reader = read_all(path, threads=128)
    assert (len(frames), reader.warnings) == (16, [])
    data = path.read_bytes()
    for position, size in packets[7], packets[-1]:
        spoiled = overwritten(data, (position + size / 3) / len(data), (position + size) / len(data))
        warnings = read_all(spoiled, threads=1)[1].warnings
        assert "damaged near" in warnings[0]
        assert [read_all(spoiled, threads=threads)[1].warnings for threads in (4, 128)] == [warnings] * 2


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
def test_decoder_threads_are_capped(codec, tmp_path):
    with VideoSource(
        write_clip(tmp_path / "clip", moving_square(1, 1920, 540), container="matroska", codec=codec)
    ) as source:
        Decoder(source.stream.codec_context, DEFAULT_LIMITS, threads=128)
        assert 8 <= source.stream.codec_context.thread_count <= 16


@pytest.mark.parametrize("container", ["matroska", "mpegts", "flv"])
def test_seconds_of_zeros_are_no_pause(container, running_child, tmp_path):
    data = write_clip(
        tmp_path / "clip", running_child, fps=5, container=container, options=SHORT_GOP
    ).read_bytes()
    start, end = len(data) * 3 // 10, len(data) * 7 // 10
    reader = read_all(io.BytesIO(data[:start] + bytes(end - start) + data[end:]))[1]
    assert sum(gap.end_s - gap.start_s for gap in reader.gaps) > 4


def test_decoder_threads_hide_no_gap(tmp_path):
    path = write_clip(tmp_path / "clip", moving_square(60, 1920, 540), **KINDS["mp4"])
    frames, reader = read_all(overwritten(path.read_bytes(), 0.4, 0.65), threads=4)
    assert_gaps_name_what_is_missing(frames, reader.gaps, 60)


@pytest.mark.parametrize("kind", KINDS)
def test_a_cut_file_is_read_as_far_as_it_goes(kind, healthy):
    frames, reader = read_all(io.BytesIO(healthy[kind][: len(healthy[kind]) * 55 // 100]))
    assert 35 <= len(frames) <= 45
    if kind in KNOW_THEIR_LENGTH:
        assert "cut short" in reader.warnings[0]
        assert_gaps_name_what_is_missing(frames, reader.gaps, 76)


def test_damage_that_takes_the_whole_end_is_named(healthy):
    frames, reader = read_all(overwritten(healthy["mkv"], 0.6, 1))
    assert_gaps_name_what_is_missing(frames, reader.gaps, 76)


def test_a_recording_that_starts_between_key_frames_says_so(tmp_path):
    options = {"g": "25", "sc_threshold": "0"}
    data = write_clip(tmp_path / "clip", moving_square(75), container="mpegts", options=options).read_bytes()
    frames, reader = read_all(io.BytesIO(data[len(data) // 188 // 8 * 188 :]))
    assert times_of(frames) == pytest.approx(np.arange(50) / 25)
    assert "can't be decoded" in reader.warnings[0]


def test_an_mp4_cut_before_its_index_is_refused_with_the_cause(tmp_path):
    data = write_clip(tmp_path / "clip").read_bytes()
    for length in (len(data) // 2, data.index(b"moov") + 40):
        with pytest.raises(InputError, match="no index"):
            probe_video(io.BytesIO(data[:length]))


@settings(max_examples=60)
@given(kind=st.sampled_from(sorted(KINDS)), start=st.floats(0, 0.99), length=st.floats(0, 0.01))
def test_any_damage_gives_rising_times_or_a_clear_error(healthy, kind, start, length):
    try:
        frames, reader = read_all(overwritten(healthy[kind], start**3, start**3 + length))
    except InputError:
        assert start**3 < 0.05, "only damage to the header may lose the whole file"
    else:
        assert frames[0].time_s == 0
        assert (np.diff(times_of(frames)) > 0).all()
        assert reader.info().frames == len(frames)
