import io

import numpy as np
import pytest

from bipoco.errors import LimitError
from bipoco.parts import Part, plan_parts
from bipoco.parts.reading import WholeReading, read_part
from bipoco.video.limits import VideoLimits
from bipoco.video.reader import VideoReader
from tests.video.clips import moving_square, read_all, times_of, write_clip
from tests.video.forms import FINE, FRAGMENTS, SHORT_GOP, X265, remuxed

FPS, COUNT, PART_S = 10, 300, 8
PICTURES = list(moving_square(COUNT, 64, 48))
EVEN = np.arange(COUNT) / FPS
OPEN_GOP = {"g": "10", "x264-params": "open-gop=1:bframes=3:b-adapt=0"}


def plain(container, options=SHORT_GOP, **how):
    return lambda path: write_clip(path, PICTURES, fps=FPS, container=container, options=options, **how)


def appended(second_start_s):
    def write(path):
        offsets = [{"output_ts_offset": str(start_s)} for start_s in (100, 100 + second_start_s)]
        path.write_bytes(
            b"".join(plain("mpegts", container_options=each)(path).read_bytes() for each in offsets)
        )
        return path

    return write


def spoiled(write, start, end, keep=1.0):
    def spoil(path):
        data = bytearray(write(path).read_bytes())
        first, last = int(len(data) * start), int(len(data) * end)
        data[first:last] = bytes(last - first)
        path.write_bytes(data[: int(len(data) * keep)])
        return path

    return spoil


FILES = {
    "mp4": plain("mp4"),
    "open-gop": plain("mp4", OPEN_GOP),
    "fragmented": plain("mp4", container_options=FRAGMENTS),
    "mkv": plain("matroska"),
    "mkv-without-index": plain("matroska", container_options={"live": "1"}),
    "avi-b-frames": plain("avi"),
    "avi-mpeg4": plain("avi", {**FINE, "g": "10"}, codec="mpeg4"),
    "asf": plain("asf", {**FINE, "g": "10"}, codec="wmv2"),
    "flv": plain("flv"),
    "ts": plain("mpegts"),
    "h265-ts": plain("mpegts", {**X265, "g": "10"}, codec="libx265"),
    "ps": plain("mpeg", {**SHORT_GOP, "g": "1"}),
    "raw": plain("h264"),
    "clock-set-back": appended(-50),
    "clock-stumbles": appended(29.5),
    "pause": plain("mp4", times=EVEN + 600 * (EVEN > 12.2)),
    "bursts": plain("mp4", times=np.floor(EVEN) + EVEN % 1 / 50),
    "damaged-ts": spoiled(plain("mpegts"), 0.45, 0.55),
    "damaged-and-cut-mkv": spoiled(plain("matroska"), 0.3, 0.4, keep=0.9),
}


def read_in_parts(video, parts, fps=None):
    whole, frames, times_s = WholeReading(), [], []
    for part in parts:
        with VideoReader(video, fps=fps, start_at=part.start) as reader:
            reading, read = read_part(reader, part)
            own = [frame for frame in list(read) if reading.own_s[0] <= frame.time_s < reading.own_s[1]]
        frames += own
        times_s += list(times_of(own) + whole.add(reading))
    whole.frames, whole.last_s = len(frames), times_s[-1]
    return frames, times_s, whole


@pytest.mark.parametrize(("name", "fps"), [*((name, None) for name in FILES), ("mp4", 12.5)])
def test_parts_hold_the_frames_and_warnings_of_one_run(name, fps, tmp_path):
    path = FILES[name](tmp_path / "clip")
    parts = [
        Part.model_validate_json(each.model_dump_json()) for each in plan_parts(path, fps=fps, part_s=PART_S)
    ]
    assert len(parts) >= 3
    expected, reader = read_all(path, fps=fps)
    frames, times_s, whole = read_in_parts(path, parts, fps)
    assert times_s == pytest.approx(times_of(expected), abs=1e-6)
    assert all(np.array_equal(a.gray(64, 48), b.gray(64, 48)) for a, b in zip(frames, expected, strict=True))
    assert (whole.info(), whole.losses.gaps, whole.warnings) == (reader.info(), reader.gaps, reader.warnings)


class Counting(io.BytesIO):
    bytes_read = 0

    def read(self, count):
        data = super().read(count)
        self.bytes_read += len(data)
        return data


@pytest.fixture(scope="module")
def heavy(tmp_path_factory):
    noise = np.random.default_rng(0).integers(0, 255, (10, 96, 128, 3), np.uint8)
    options = {"preset": "ultrafast", "qp": "10", "g": "10"}
    return write_clip(tmp_path_factory.mktemp("heavy") / "clip", [*noise] * 120, fps=FPS, options=options)


@pytest.mark.parametrize("container", ["mp4", "matroska", "mpegts", "h264", "flv"])
def test_a_part_does_not_read_the_file_before_it(container, heavy, tmp_path):
    video = Counting(remuxed(tmp_path / "clip", heavy, container).read_bytes())
    parts = plan_parts(video, part_s=PART_S)
    video.bytes_read = 0
    unlimited = VideoLimits(max_duration_s=np.inf)
    with VideoReader(video, start_at=parts[-2].start, limits=unlimited) as reader:
        assert len(list(read_part(reader, parts[-2])[1])) > 100
    assert video.bytes_read < 0.5 * len(video.getvalue())


def test_parts_are_of_like_length_and_even_in_number(heavy):
    assert [part.length_s for part in plan_parts(heavy, part_s=45)] == pytest.approx([30] * 4, abs=2.5)


def test_a_short_clip_or_one_without_key_frames_is_one_part(heavy, tmp_path):
    assert len(plan_parts(heavy)) == 1
    path = plain("mp4", {"g": "1000", "sc_threshold": "0"})(tmp_path / "clip")
    assert plan_parts(path, part_s=PART_S) == [Part(length_s=29.9)]


def test_an_overlong_video_is_refused(heavy):
    with pytest.raises(LimitError):
        plan_parts(heavy, limits=VideoLimits(max_duration_s=110))
