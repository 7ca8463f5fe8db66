import socket
import subprocess
import threading
import time
import traceback
from itertools import islice

import numpy as np
import pytest

from bipoco.video.limits import VideoLimits
from bipoco.video.stream import LiveStream
from bipoco.video.stream.connection import Connection, LoginError
from tests.video.clips import difference, moving_square, read_all, times_of, write_clip
from tests.video.forms import SHORT_GOP, X265
from tests.video.rtsp import RtspServer, until

PASSWORD = "s3cret#@"
PATIENT = {"max_lag_s": 60, "stall_s": 30}
CODECS = {
    "h264": {"options": {"g": "10", "bf": "2", "b_strategy": "0", "sc_threshold": "0"}},
    "h265": {"codec": "libx265", "options": {**X265, "g": "10"}},
    "mjpeg": {"codec": "mjpeg", "pix_fmt": "yuvj420p", "options": {"huffman": "default"}},
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rtsp")
    certificate = folder / "cert.pem", folder / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=camera -out cert.pem -keyout key.pem"
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    with RtspServer(folder, PASSWORD, certificate) as server:
        yield server


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return write_clip(tmp_path_factory.mktemp("clip") / "clip", moving_square(40), options=SHORT_GOP)


@pytest.fixture
def watch():
    """Closes each stream after the test, or after a minute so that no test can hang."""
    timers = []

    def start(url, **options):
        stream = LiveStream(url, **PATIENT | options)
        timers.append(threading.Timer(60, stream.close))
        timers[-1].start()
        return stream

    yield start
    for timer in timers:
        timer.cancel()
        timer.function()


def consume(stream):
    """The frames of each take, gathered in the background."""
    takes = []

    def gather():
        for take in stream:
            takes.append([])
            takes[-1].extend(take)

    threading.Thread(target=gather, daemon=True).start()
    return takes


@pytest.mark.parametrize("codec", CODECS)
def test_a_stream_gives_the_frames_of_the_file_and_saves_a_stretch(codec, server, watch, tmp_path):
    path = write_clip(tmp_path / "clip", moving_square(30), **CODECS[codec])
    camera = server.publish(codec, path)
    take = next(iter(watch(server.url(codec), rotate=90)))
    frames, expected = list(take), read_all(path, rotate=90)[0]
    assert take.size == (120, 160)
    assert [frame.index for frame in frames] == list(range(30))
    assert np.diff(times_of(frames[1:])) == pytest.approx(0.04, abs=1e-3)
    for frame, same in zip(frames, expected, strict=True):
        assert difference(frame.rgb(120, 160), same.rgb(120, 160)) < 1
    assert take.wall_time(1.0) == pytest.approx(camera.started_at + 1, abs=3)

    first_s = take.save(tmp_path / "saved", frames[14].time_s, frames[25].time_s)
    saved = read_all(tmp_path / "saved", rotate=90)[0]
    first = int(np.abs(times_of(frames) - first_s).argmin())
    assert 10 <= first <= 14
    assert first_s + times_of(saved)[: 26 - first] == pytest.approx(times_of(frames[first:26]), abs=1e-3)
    assert difference(saved[25 - first].rgb(120, 160), frames[25].rgb(120, 160)) == 0


def test_rtsps_with_the_cameras_own_certificate(server, clip, watch):
    server.publish("tls", clip)
    assert next(iter(watch(server.url("tls", tls=True)))).size == (160, 120)


def test_each_failure_says_why_and_never_shows_the_password(server, clip, watch, capfd):
    server.publish("guarded", clip, loop=True, wait=False)
    with socket.socket() as closed, socket.create_server(("127.0.0.1", 0)) as silent:
        closed.bind(("127.0.0.1", 0))
        local = f"rtsp://me:{PASSWORD}@127.0.0.1"
        streams = {
            "user name or password": watch(server.url("guarded", "s3cret-typo")),
            "no stream at this path": watch(server.url("absent")),
            "was refused": watch(f"{local}:{closed.getsockname()[1]}/"),
            "doesn't answer": watch(f"{local}:{silent.getsockname()[1]}/", stall_s=0.5),
            "over the limit": watch(server.url("guarded"), limits=VideoLimits(max_pixels=10_000)),
        }
        consume(streams["over the limit"])
        for cause, stream in streams.items():
            until(lambda stream=stream: stream.status.failed)
            assert cause in stream.status.reason
            assert "s3cret" not in repr(stream.status)
    assert "s3cret" not in "".join(capfd.readouterr())


def test_no_traceback_holds_the_password(server):
    address = server.url("guarded", "s3cret-typo")
    with pytest.raises(LoginError) as refusal:
        Connection(address, 30)
    assert refusal.value.__context__ is None
    assert "s3cret" not in "".join(traceback.format_exception(refusal.value))


def test_it_reconnects_after_a_reboot_and_after_a_stall(clip, watch, tmp_path):
    with RtspServer(tmp_path) as server:
        server.publish("door", clip, loop=True)
        stream = watch(server.url("door"), stall_s=2)
        takes = consume(stream)
        until(lambda: stream.status.connected)
        server.stop()
        until(lambda: stream.status.failed)
        server.start()
        camera = server.publish("door", clip, loop=True)
        until(lambda: stream.status.connected)
        camera.stall()
        until(lambda: "sent no video" in (stream.status.reason or ""))
        before = len(takes)
        camera.resume()
        until(lambda: len(takes) > before and len(takes[-1]) > 5)
    assert before >= 2
    assert all(take[0].time_s == 0 and (np.diff(times_of(take)) > 0).all() for take in takes)


def test_lost_packets_and_a_clock_that_jumps_break_no_take(server, clip, watch):
    def spoil(number, packet):
        if number >= 20:
            packet.pts += round(5000 / packet.time_base)
            packet.dts += round(5000 / packet.time_base)
        return number not in (5, 6, 13)

    server.publish("lossy", clip, edit=spoil)
    frames = list(next(iter(watch(server.url("lossy")))))
    assert len(frames) >= 30
    assert (np.diff(times_of(frames)) > 0).all()
    assert 1.4 < frames[-1].time_s < 5
    assert difference(frames[-1].rgb(160, 120), read_all(clip)[0][-1].rgb(160, 120)) == 0


def test_a_change_of_size_starts_a_new_take(server, watch, tmp_path):
    sizes = [(160, 120), (320, 180)]
    clips = [
        write_clip(tmp_path / str(size[0]), moving_square(15, *size), container="mpegts", options={"bf": "0"})
        for size in sizes
    ]
    server.publish("resized", *clips)
    for size, take in zip(sizes, watch(server.url("resized")), strict=False):
        assert (take.size, len(list(take))) == (size, 15)
    assert take.save(tmp_path / "saved", -5, 5) == 0
    assert read_all(tmp_path / "saved")[1].width == 320


def test_a_slow_taker_gets_fewer_frames_and_recent_ones(server, clip, watch):
    camera = server.publish("busy", clip, loop=True)
    stream = watch(server.url("busy"), max_lag_s=0.5)
    frames = []
    for frame in islice(next(iter(stream)), 15):
        frames.append(frame)
        time.sleep(0.25)
    status = stream.status
    assert [frame.index for frame in frames] == list(range(15))
    assert frames[-1].time_s > 2, "without thinning it would be 0.56"
    assert status.connected
    assert status.fps < status.camera_fps / 2
    assert stream.latest is frames[-1]
    camera.stop()


def test_closing_ends_the_iteration_from_another_thread(server, clip, watch):
    camera = server.publish("closing", clip, loop=True)
    stream = watch(server.url("closing"))
    takes = iter(stream)
    take = next(takes)
    camera.stall()
    threading.Timer(0.2, stream.close).start()
    assert list(take)
    assert list(takes) == []
    assert not stream.status.connected
