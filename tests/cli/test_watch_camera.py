"""`bipoco watch rtsp://...`, through a real RTSP server."""

import json
import signal
from datetime import datetime

import pytest

from tests.cli.running import run_in_process
from tests.service.harness import BIPOCO, Program, eventually
from tests.video.rtsp import RtspServer


def test_a_fall_is_printed_as_it_starts_and_as_it_is_cut_off(shared_data, tmp_path):
    def falls():
        lines = [json.loads(line) for line in watcher.log.splitlines() if line.startswith("{")]
        return [line for line in lines if line["kind"] == "fall"]

    with RtspServer(tmp_path, password="s3cret") as server:
        command = [*BIPOCO, "watch", server.url("room")]
        with Program(
            command, tmp_path / "watch.log", DATA_DIR=tmp_path / "data", CAMERA_MAX_LAG_S=60
        ) as watcher:
            eventually(lambda: "no stream at this path" in watcher.log)
            camera = server.publish("room", shared_data / "video" / "fall-forward.mp4")
            eventually(falls)
            assert watcher.stop(signal.SIGINT) == 0
    started, ended = falls()
    assert (started["type"], started["ended_at"]) == ("event.started", None)
    assert (ended["type"], ended["id"], ended["interrupted"]) == ("event.ended", started["id"], True)
    assert 1.5 < datetime.fromisoformat(started["started_at"]).timestamp() - camera.started_at < 5
    assert "s3cret" not in watcher.log
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["http://user:s3cret@127.0.0.1:1/a"], "must start with rtsp://"),
        (["rtsp:/user:s3cret@127.0.0.1:1/a"], "neither a folder nor"),
        (["rtsp://127.0.0.1:1/a", "--threshold", "50"], "between 0 and 1"),
        (["rtsp://127.0.0.1:1/a", "--rotate", "45"], "90"),
        (["rtsp://127.0.0.1:1/a", "--once"], "takes only"),
    ],
)
def test_a_slip_is_refused_at_once(arguments, reason, monkeypatch, capsys):
    run = run_in_process(monkeypatch, capsys, "watch", *arguments)
    assert run.code == 1
    assert reason in run.err
    assert "s3cret" not in run.err
