"""What recorders do to times, key frames and tags."""

import av
import numpy as np
import pytest
from av.bitstream import BitStreamFilterContext

from bipoco.video.preview import write_preview
from bipoco.video.reader import probe_video
from tests.video.clips import difference, moving_square, read_all, times_of, write_clip
from tests.video.forms import B_FRAMES, SHORT_GOP

EVEN = np.arange(150) / 25
NO_B_FRAMES = {**SHORT_GOP, "bf": "0"}


def stamped(path, times, **options):
    return write_clip(path, moving_square(len(times), 64, 48), times=times, **options)


def in_bursts(sizes, apart_s=0.002):
    """Each burst is stamped when its last frame was filmed."""
    ends = np.cumsum(sizes)
    return np.concatenate(
        [end / 25 + apart_s * np.arange(size) for size, end in zip(sizes, ends, strict=True)]
    )


@pytest.mark.parametrize(
    ("name", "frames", "fps", "warning", "playable"),
    [
        ("fall-bunched-times.mp4", 94, 15, None, False),
        ("walk-bunched-times.mp4", 100, 25, None, False),
        ("motion-triggered.mp4", 116, 25, None, True),
        ("late-key-frame.mkv", 250, 25, "The first 129.96 s can't be decoded", False),
        ("clock-jump.mkv", 100, 25, "clock jumps at", False),
        ("audio-late.mkv", 100, 25, None, False),
    ],
)
def test_faulty_files(name, frames, fps, warning, playable, shared_data):
    read, reader = read_all(shared_data / "faults" / name)
    assert (len(read), reader.info().fps, reader.gaps) == (frames, pytest.approx(fps, rel=0.01), [])
    assert np.sort(np.diff(times_of(read)))[:-1] == pytest.approx(1 / fps, rel=0.02)
    assert [warning in each for each in reader.warnings] == [True] * bool(warning)
    assert reader.header.browser_playable == playable


@pytest.mark.parametrize("options", [NO_B_FRAMES, B_FRAMES], ids=["in order", "reordered"])
@pytest.mark.parametrize(
    ("times", "tolerance"),
    [
        (in_bursts([2] * 75), 0.01),
        (in_bursts([75] * 2), 0.01),
        (in_bursts([5] * 30, apart_s=0.0001), 0.01),
        (in_bursts([3, 9, 1, 6, 2, 9] * 5), 0.2),
        (np.r_[EVEN[:50], EVEN[79] + np.arange(-29, 1) / 2000, EVEN[80:]], 0.01),
    ],
    ids=["pairs", "three seconds", "one instant", "uneven", "after a stall"],
)
def test_bursts_are_evened_out(times, tolerance, options, tmp_path):
    frames, reader = read_all(stamped(tmp_path / "clip", times - times[0], options=options))
    assert np.diff(times_of(frames)) == pytest.approx([0.04] * 149, rel=tolerance)
    assert reader.warnings == []


def test_bursts_are_not_spread_over_a_pause(tmp_path):
    burst = in_bursts([5] * 10) - 0.2
    frames, _ = read_all(stamped(tmp_path / "clip", np.r_[burst, 30 + burst], options=NO_B_FRAMES))
    assert times_of(frames) == pytest.approx(np.r_[EVEN[:50], 30 + EVEN[:50]], abs=1e-3)


def test_fast_video_is_left_alone(tmp_path):
    times = np.delete(np.arange(150), 70) / 240
    assert times_of(read_all(stamped(tmp_path / "clip", times))[0]) == pytest.approx(times, abs=1e-4)


def test_skipping_into_bursts_finds_the_same_times(tmp_path):
    times = in_bursts([3, 9, 1, 6, 2, 9] * 20)
    path = stamped(tmp_path / "clip", times - times[0], options=SHORT_GOP)
    tail = times_of(read_all(path, start_s=21)[0])
    assert tail == pytest.approx(times_of(read_all(path)[0])[-len(tail) :], abs=1e-4)


@pytest.mark.parametrize("before", [20, 21, 22, 23])
@pytest.mark.parametrize(("jump_s", "kept_s"), [(600, 600), (30 * 3600, 0)])
def test_b_frames_may_reach_across_a_pause_or_a_jump(before, jump_s, kept_s, tmp_path):
    later = np.arange(50) >= before
    path = stamped(tmp_path / "clip", EVEN[:50] + later * jump_s, container="matroska", options=B_FRAMES)
    frames, reader = read_all(path)
    assert times_of(frames) == pytest.approx(EVEN[:50] + later * kept_s, abs=2e-3)
    assert ["clock jumps" in each for each in reader.warnings] == [True] * (not kept_s)


def test_a_night_without_motion_is_kept_also_in_the_preview(tmp_path):
    times = np.r_[EVEN[:20], 9 * 3600 + EVEN[:20]]
    write_preview(stamped(tmp_path / "clip", times, container="matroska"), tmp_path / "preview")
    assert times_of(read_all(tmp_path / "preview")[0])[-20:] == pytest.approx(times[20:], abs=1e-3)


def test_sound_with_a_late_clock_is_no_damage_without_a_tag_either(shared_data, tmp_path):
    data = (shared_data / "faults" / "audio-late.mkv").read_bytes()
    (tmp_path / "clip").write_bytes(data.replace(b"DURATION", b"NOTHING_"))
    frames, reader = read_all(tmp_path / "clip")
    assert (len(frames), reader.warnings) == (100, [])


def test_the_header_says_how_much_came_before_the_first_picture(shared_data):
    assert probe_video(shared_data / "faults" / "late-key-frame.mkv").lost_start_s == pytest.approx(129.96)


@pytest.mark.parametrize("matrix", [3, 8, 10, 11, 12, 13, 14])
def test_rare_colour_matrices_are_read(matrix, tmp_path):
    picture = next(moving_square())
    path = write_clip(tmp_path / "plain", [picture], container="h264")
    with av.open(str(path)) as plain:
        stream = plain.streams.video[0]
        retag = BitStreamFilterContext(f"h264_metadata=matrix_coefficients={matrix}", stream)
        data = b"".join(
            bytes(each) for packet in plain.demux(stream) if packet.size for each in retag.filter(packet)
        )
    (tmp_path / "clip").write_bytes(data)
    frame = read_all(tmp_path / "clip")[0][0]
    assert difference(frame.rgb(160, 120), picture) < 6
    assert difference(frame.gray(160, 120), picture @ [0.299, 0.587, 0.114]) < 3
