"""A real RTSP server on loopback, MediaMTX, and cameras that play clips to it."""

import hashlib
import json
import random
import re
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from itertools import accumulate, count
from pathlib import Path

import av
import pytest

USER = "viewer"


def until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (answer := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return answer


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _free_udp_pair():
    while True:
        port = random.randrange(20_000, 30_000, 2)
        with (
            suppress(OSError),
            socket.socket(type=socket.SOCK_DGRAM) as rtp,
            socket.socket(type=socket.SOCK_DGRAM) as rtcp,
        ):
            rtp.bind(("127.0.0.1", port))
            rtcp.bind(("127.0.0.1", port + 1))
            return port


def _hashed(password):
    """MediaMTX takes few signs in a plain one."""
    return f"sha256:{b64encode(hashlib.sha256(password.encode()).digest()).decode()}"


def make_certificate(folder):
    """A self-signed one and its key. Another call replaces them."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=camera -out cert.pem -keyout key.pem"
    subprocess.run(
        [*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    return folder / "cert.pem", folder / "key.pem"


@contextmanager
def refusing_camera(answer):
    """Gives `answer` to each DESCRIBE, as cameras do and MediaMTX can't. Yields its port and the requests."""
    requests = []

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            while request := b"".join(
                iter(lambda: self.rfile.readline().strip(b"\r\n") + b" ", b" ")
            ).decode():
                requests.append(request)
                status = answer if request.startswith("DESCRIBE") else "200 OK"
                number = re.search(r"CSeq: (\d+)", request)[1]
                self.wfile.write(f"RTSP/1.0 {status}\r\nCSeq: {number}\r\n\r\n".encode())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server.server_address[1], requests
        finally:
            server.shutdown()


class RtspServer:
    """Started by `with`. `stop()` and `start()` are a reboot. With a `password`, watching needs USER and it.

    With a `certificate` and its key, as two paths, it also serves `rtsps`.
    """

    def __init__(self, folder, password=None, certificate=None, **overrides):
        if not shutil.which("mediamtx"):
            pytest.skip("needs MediaMTX: scripts/get-programs mediamtx")
        self.port, self._tls_port, self._password = _free_port(), _free_port(), password
        self.log = Path(folder) / "mediamtx.log"
        self._settings = Path(folder) / "mediamtx.yml"
        self._cameras = []
        watcher = {"user": USER, "pass": _hashed(password)} if password else {"user": "any"}
        settings = {
            **dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False),
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspTransports": ["tcp"],
            "readTimeout": "120s",
            "writeQueueSize": 4096,
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {**watcher, "permissions": [{"action": "read"}]},
            ],
            "paths": {"all_others": None},
        }
        if overrides.get("rtspTransports") == ["udp"]:
            rtp = _free_udp_pair()
            settings |= {"rtpAddress": f"127.0.0.1:{rtp}", "rtcpAddress": f"127.0.0.1:{rtp + 1}"}
        settings |= overrides
        self.transport = settings["rtspTransports"][0]
        if certificate:
            settings |= {"rtspEncryption": "optional", "rtspsAddress": f"127.0.0.1:{self._tls_port}"}
            settings |= {"rtspServerCert": str(certificate[0]), "rtspServerKey": str(certificate[1])}
        self._settings.write_text(json.dumps(settings))

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["mediamtx", self._settings], stdout=log, stderr=log, cwd=self.log.parent
            )
        until(lambda: "listener opened" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()

    def stop(self):
        self.process.kill()
        self.process.wait()
        for camera in self._cameras:
            camera.stop()

    def url(self, name, password=None, tls=False):
        """With the right password, unless another is given."""
        login = f"{USER}:{password or self._password}@" if password or self._password else ""
        scheme, port = ("rtsps", self._tls_port) if tls else ("rtsp", self.port)
        return f"{scheme}://{login}127.0.0.1:{port}/{name}"

    def publish(self, name, *clips, **options):
        """See Camera. The stream exists when this returns."""
        self._cameras.append(Camera(self, name, clips, **options))
        return self._cameras[-1]

    def watchers(self, name):
        """How many have begun to watch since the server started."""
        return self.log.read_text().count(f"is reading from path '{name}'")


class Camera:
    """Plays clips one after another in real time, without encoding them again.

    With `wait`, nothing is sent until someone watches, so that they get the first frame. After the last clip
    it starts again if `loop`, and otherwise hangs up. `edit(number, packet)` may change a packet, or return
    False to lose it. `started_at` is when the first frame was sent, in seconds since the epoch.
    """

    def __init__(self, server, name, clips, *, loop=False, wait=True, edit=None):
        self._clips, self._loop, self._edit = clips, loop, edit
        self._stopped, self._flowing = threading.Event(), threading.Event()
        self._flowing.set()
        self.started_at = None
        before = server.watchers(name)
        self._may_start = lambda: not wait or server.watchers(name) > before
        self._output = av.open(
            f"rtsp://127.0.0.1:{server.port}/{name}",
            "w",
            "rtsp",
            container_options={"rtsp_transport": server.transport},
        )
        with av.open(str(clips[0])) as first:
            self._stream = self._output.add_stream_from_template(first.streams.video[0], opaque=True)
            self._output.start_encoding()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stall(self):
        """Stay connected and send nothing. The frames until `resume()` are lost."""
        self._flowing.clear()

    def resume(self):
        self._flowing.set()

    def join(self):
        self._thread.join()

    def stop(self):
        self._stopped.set()
        self.join()

    def _run(self):
        with suppress(av.FFmpegError), self._output:
            while not self._may_start():
                if self._stopped.wait(0.05):
                    return
            self._stopped.wait(0.3)  # The server logs a watcher just before it starts sending to them.
            self.started_at = time.time()
            for number, (due_s, packet) in enumerate(self._packets()):
                if self._stopped.wait(max(0, self.started_at + due_s - time.time())):
                    return
                if self._flowing.is_set() and not (self._edit and self._edit(number, packet) is False):
                    packet.stream = self._stream
                    self._output.mux(packet)
            self._stopped.wait(0.5)  # The server drops what it has not passed on when a camera hangs up.

    def _packets(self):
        start_s = 0
        for _ in count() if self._loop else [0]:
            for clip in self._clips:
                with av.open(str(clip)) as container:
                    stream = container.streams.video[0]
                    packets = [packet for packet in container.demux(stream) if packet.size]
                    tick_s, step = stream.time_base, round(1 / stream.guessed_rate / stream.time_base)
                    shift = round(start_s / tick_s) - min(packet.pts for packet in packets)
                    # The muxer refuses a repeated time, which some clips have.
                    decoded = list(
                        accumulate(sorted(each.pts for each in packets), lambda a, b: max(a + 1, b))
                    )
                    for packet, due in zip(packets, decoded, strict=True):
                        packet.pts, packet.dts = packet.pts + shift + 16 * step, due + shift
                        yield float(packet.dts * tick_s), packet
                    start_s = (decoded[-1] + shift + step) * tick_s
