import io
import socket
import struct
import subprocess
import sys
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from bipoco.errors import InputError, LimitError
from bipoco.video.reader import VideoLimits, probe_video
from tests.video.clips import moving_square, read_all, write_audio_only, write_clip
from tests.video.forms import FORMS, SHORT_GOP, joined

BLACK = np.zeros((32, 32, 3), np.uint8)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"Dear diary,\n" * 500, "not a video"),
        (bytes(100_000), "not a video"),
        (np.random.default_rng(0).bytes(100_000), "not a video"),
        (cv2.imencode(".png", BLACK)[1].tobytes(), "not a video"),
        (cv2.imencode(".jpg", BLACK)[1].tobytes(), "still picture"),
    ],
    ids=["empty", "text", "zeros", "noise", "png", "jpeg"],
)
@pytest.mark.parametrize("name", ["upload", "notes.txt", "clip.mp4", "clip.h264"])
def test_what_is_not_video_is_refused_whatever_its_name(content, message, name, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        probe_video(tmp_path / name)


def test_audio_missing_files_and_folders(tmp_path):
    cases = {
        write_audio_only(tmp_path / "a"): "no video stream",
        tmp_path / "b": "no such file",
        tmp_path: "regular file",
    }
    for path, message in cases.items():
        with pytest.raises(InputError, match=message):
            probe_video(path)


def playlists(target):
    return {
        "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{target}\n#EXT-X-ENDLIST\n",
        "list.ffconcat": f"ffconcat version 1.0\nfile '{target}'\n",
        "list.mpd": f'<?xml version="1.0"?><MPD profiles="urn:mpeg:dash"><BaseURL>{target}</BaseURL></MPD>',
    }


def test_playlists_of_local_files_are_not_followed(tmp_path):
    write_clip(tmp_path / "private.ts", container="mpegts")
    for name, text in playlists("private.ts").items():
        (tmp_path / name).write_text(text)
        with pytest.raises(InputError, match="playlist"):
            probe_video(tmp_path / name)
    with av.open(str(tmp_path / "list.ffconcat")) as unguarded:
        assert len(list(unguarded.decode(video=0))) == 25


def test_playlists_of_addresses_make_no_connection(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/clip.ts"
        for name, text in playlists(address).items():
            (tmp_path / name).write_text(text)
            with pytest.raises(InputError, match="playlist"):
                probe_video(tmp_path / name)
        with pytest.raises(InputError, match="no such file"):
            probe_video(address)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("name", ["concat:a|b", "frame%03d.png", "list.m3u8", "-", "caméra 1.txt"])
def test_a_name_is_only_a_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_clip(tmp_path / "clip").rename(name)
    assert len(read_all(name)[0]) == 25


def test_tags_in_another_encoding_are_no_obstacle(tmp_path):
    path = write_clip(tmp_path / "clip", prepare=lambda output, _: output.metadata.update(title="camera"))
    assert (
        probe_video(io.BytesIO(path.read_bytes().replace(b"camera", "caméra".encode("latin-1")))).width == 160
    )


@pytest.mark.parametrize("form", ["mkv", "ts-late-start", "raw-h264", "raw-mjpeg", "webm"])
def test_the_pixel_limit_is_exact(form, tmp_path):
    path = FORMS[form](tmp_path / "clip", list(moving_square(3)))
    assert probe_video(path, VideoLimits(max_pixels=160 * 120)).width == 160
    with pytest.raises(LimitError, match="160x120"):
        probe_video(path, VideoLimits(max_pixels=160 * 120 - 1))


def test_growing_past_the_pixel_limit_midway_is_refused(tmp_path):
    path = joined(tmp_path / "clip", moving_square(), moving_square(5, 1280, 720), second_start_s=1)
    with pytest.raises(LimitError, match="1280x720"):
        read_all(path, limits=VideoLimits(max_pixels=100_000))


@pytest.mark.skipif(not Path("/proc/self/status").exists(), reason="reads peak memory from /proc")
def test_a_huge_picture_is_refused_without_being_decoded(tmp_path):
    picture = np.zeros((6000, 8000, 3), np.uint8)
    path = write_clip(tmp_path / "clip", [picture], container="mpegts", options={"preset": "ultrafast"})
    code = """if True:
        import re, sys
        from bipoco.errors import LimitError
        from bipoco.video.reader import probe_video
        peak_kb = lambda: int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
        before = peak_kb()
        try:
            probe_video(sys.argv[1])
        except LimitError:
            print(peak_kb() - before)
    """
    growth_kb = int(subprocess.check_output([sys.executable, "-c", code, path]))
    assert growth_kb < 30_000, "one decoded frame takes 72 MB"


@pytest.mark.parametrize("container", ["mp4", "matroska", "avi", "mpegts", "h264"])
def test_an_overlong_video_is_refused_before_it_is_read(container, tmp_path):
    path = write_clip(tmp_path / "clip", [BLACK] * 750, container=container, options=SHORT_GOP)
    assert probe_video(path, VideoLimits(max_duration_s=30)).width == 32
    with pytest.raises(LimitError, match="limit of 20 s"):
        probe_video(path, VideoLimits(max_duration_s=20))


def claiming(path, duration_s):
    """Thirty seconds of Matroska whose header claims another length."""
    data = write_clip(path, [BLACK] * 750, container="matroska", options=SHORT_GOP).read_bytes()
    at = data.index(b"\x44\x89\x88") + 3
    data = data[:at] + struct.pack(">d", duration_s * 1000) + data[at + 8 :]
    path.write_bytes(data.replace(b"DURATION", b"NOTHING_"))
    return path


@pytest.mark.parametrize("claimed_s", [600, 143_165])
def test_a_header_that_claims_too_much_causes_no_refusal_and_no_gap(claimed_s, tmp_path):
    frames, reader = read_all(claiming(tmp_path / "clip", claimed_s))
    assert (len(frames), reader.info().duration_s, reader.warnings) == (750, 30, [])


def test_a_header_that_claims_too_little_evades_no_limit(tmp_path):
    with pytest.raises(LimitError):
        read_all(claiming(tmp_path / "clip", 1), limits=VideoLimits(max_duration_s=20))
