import socket
import threading
import time
import traceback
from base64 import b64encode
from contextlib import suppress
from itertools import islice

import numpy as np
import pytest

from bipoco.video.address import check_address
from bipoco.video.limits import VideoLimits
from bipoco.video.stream import LiveStream, Trust
from bipoco.video.stream.connection import RtspSession
from bipoco.video.stream.dialling import LoginError, StreamError
from bipoco.video.stream.tunnel import SIGNED
from tests.video.clips import difference, moving_square, read_all, times_of, write_clip
from tests.video.forms import SHORT_GOP, X265
from tests.video.rtsp import RtspServer, make_certificate, refusing_camera, until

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
    with RtspServer(folder, PASSWORD, make_certificate(folder)) as server:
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
    """The frames of each segment, gathered in the background."""
    segments = []

    def gather():
        for segment in stream:
            segments.append([])
            segments[-1].extend(segment)

    threading.Thread(target=gather, daemon=True).start()
    return segments


@pytest.mark.parametrize("codec", CODECS)
def test_a_stream_gives_the_frames_of_the_file_and_saves_a_stretch(codec, server, watch, tmp_path):
    path = write_clip(tmp_path / "clip", moving_square(30), **CODECS[codec])
    camera = server.publish(codec, path)
    segment = next(iter(watch(server.url(codec), rotate=90)))
    frames, expected = list(segment), read_all(path, rotate=90)[0]
    assert segment.size == (120, 160)
    assert [frame.index for frame in frames] == list(range(30))
    assert np.diff(times_of(frames[1:])) == pytest.approx(0.04, abs=1e-3)
    for frame, same in zip(frames, expected, strict=True):
        assert difference(frame.rgb(120, 160), same.rgb(120, 160)) < 1
    assert segment.wall_time(1.0) == pytest.approx(camera.started_at + 1, abs=3)

    first_s = segment.save(tmp_path / "saved", frames[14].time_s, frames[25].time_s)
    saved = read_all(tmp_path / "saved", rotate=90)[0]
    first = int(np.abs(times_of(frames) - first_s).argmin())
    assert 10 <= first <= 14
    assert first_s + times_of(saved)[: 26 - first] == pytest.approx(times_of(frames[first:26]), abs=1e-3)
    assert difference(saved[25 - first].rgb(120, 160), frames[25].rgb(120, 160)) == 0


def test_a_self_signed_certificate_is_kept_and_another_gets_no_password(server, clip, watch):
    server.publish("tls", clip, loop=True, wait=False)
    url, kept = server.url("tls", tls=True), []
    for trust in (Trust(keep=kept.append), None):
        with watch(url, trust=trust or Trust(*kept)) as stream:
            assert len(list(islice(next(iter(stream)), 20))) == 20
    for expected in ("AA:BB", SIGNED):
        with watch(url, trust=Trust(expected)) as stream:
            assert until(lambda stream=stream: stream.status.new_certificate) == kept[0]
            assert "certificate has changed" in stream.status.reason
    assert server.watchers("tls") == 2


def test_a_certificate_that_an_authority_signed_needs_no_accepting(server, clip, watch, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(server.log.with_name("cert.pem")))
    server.publish("signed", clip)
    assert next(iter(watch(server.url("signed", tls=True), trust=Trust("AA:BB")))).size == (160, 120)


@pytest.mark.parametrize(
    ("password", "login", "settings"),
    [
        pytest.param("pa%12ss", "viewer:pa%12ss", {}, id="percent"),
        pytest.param("x", "viewer:x", {"rtspTransports": ["udp"]}, id="only UDP"),
    ],
)
def test_odd_cameras_work(password, login, settings, clip, watch, tmp_path):
    with RtspServer(tmp_path, password, **settings) as server:
        server.publish("odd", clip)
        assert len(list(islice(next(iter(watch(f"rtsp://{login}@127.0.0.1:{server.port}/odd"))), 20))) == 20


@pytest.mark.parametrize(
    ("login", "answer", "words"),
    [
        ("me:pw@", '401 No\r\nWWW-Authenticate: Digest realm="r", nonce="n", algorithm="SHA-256"', "SHA-256"),
        ("me:p%41@", '401 No\r\nWWW-Authenticate: Digest realm="r", nonce="n"', "%25"),
        ("", '401 No\r\nWWW-Authenticate: Basic realm="r"', "wants a user name"),
        ("me:pw@", "453 Not Enough Bandwidth", "too many clients"),
    ],
)
def test_a_refusal_is_named_and_a_password_is_tried_once(login, answer, words):
    with refusing_camera(answer) as (port, requests), pytest.raises(StreamError, match=words):
        RtspSession(check_address(f"rtsp://{login}127.0.0.1:{port}/a"), 30, Trust())
    assert sum("Authorization" in each for each in requests) <= 1


def test_a_blank_password_is_sent():
    with (
        refusing_camera('401 No\r\nWWW-Authenticate: Basic realm="r"') as (port, requests),
        suppress(LoginError),
    ):
        RtspSession(check_address(f"rtsp://admin@127.0.0.1:{port}/a"), 30, Trust())
    assert f"Basic {b64encode(b'admin:').decode()}" in "".join(requests)


def test_a_camera_that_waits_for_its_key_frame_has_not_failed(server, clip, watch):
    server.publish(
        "late", clip, loop=True, wait=False, edit=lambda number, packet: number < 1 or not packet.is_keyframe
    )
    time.sleep(0.5)
    stream = watch(server.url("late"))
    consume(stream)
    until(lambda: stream.status.camera_fps)
    assert "key frame" in stream.status.reason and not stream.status.failed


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
        RtspSession(address, 30, Trust())
    assert refusal.value.__context__ is None
    assert "s3cret" not in "".join(traceback.format_exception(refusal.value))


def test_it_reconnects_after_a_reboot_and_after_a_stall(clip, watch, tmp_path):
    with RtspServer(tmp_path) as server:
        server.publish("door", clip, loop=True)
        stream = watch(server.url("door"), stall_s=2)
        segments = consume(stream)
        until(lambda: stream.status.connected)
        server.stop()
        until(lambda: stream.status.failed)
        server.start()
        camera = server.publish("door", clip, loop=True)
        until(lambda: stream.status.connected)
        camera.stall()
        until(lambda: "sent no video" in (stream.status.reason or ""))
        before = len(segments)
        camera.resume()
        until(lambda: len(segments) > before and len(segments[-1]) > 5)
    assert before >= 2
    assert all(segment[0].time_s == 0 and (np.diff(times_of(segment)) > 0).all() for segment in segments)


def test_lost_packets_and_a_clock_that_jumps_break_no_segment(server, clip, watch):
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


def test_a_change_of_size_starts_a_new_segment(server, watch, tmp_path):
    sizes = [(160, 120), (320, 180)]
    clips = [
        write_clip(tmp_path / str(size[0]), moving_square(15, *size), container="mpegts", options={"bf": "0"})
        for size in sizes
    ]
    server.publish("resized", *clips)
    for size, segment in zip(sizes, watch(server.url("resized")), strict=False):
        assert (segment.size, len(list(segment))) == (size, 15)
    assert segment.save(tmp_path / "saved", -5, 5) == 0
    assert read_all(tmp_path / "saved")[1].width == 320


def test_a_slow_reader_gets_fewer_frames_and_recent_ones(server, clip, watch):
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
    segments = iter(stream)
    segment = next(segments)
    camera.stall()
    threading.Timer(0.2, stream.close).start()
    assert list(segment)
    assert list(segments) == []
    assert not stream.status.connected
