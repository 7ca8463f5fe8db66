"""`bipoco watch rtsp://...`, through a real RTSP server."""

import json
import signal
from datetime import datetime

import pytest

from tests.cameras.conftest import CLIPS
from tests.cli.running import run_in_process
from tests.service.harness import BIPOCO, Program, eventually
from tests.video.clips import read_pictures, write_clip
from tests.video.rtsp import RtspServer


def test_a_fall_is_printed_once_across_a_reconnect_and_ends_with_the_command(tmp_path):
    def falls():
        lines = [json.loads(line) for line in watcher.log.splitlines() if line.startswith("{")]
        return [line for line in lines if line["kind"] == "fall"]

    fall, settings = CLIPS / "fall-forward.mp4", tmp_path / "room.json"
    lying = write_clip(tmp_path / "lying.mp4", read_pictures(fall)[-1:] * 60, fps=15)
    floor = {"name": "floor", "role": "keep_out", "area": [[0, 0], [1, 0], [1, 1], [0, 1]]}
    settings.write_text(json.dumps({"zones": [floor]}))
    with RtspServer(tmp_path, password="s3cret") as server:
        command = [*BIPOCO, "watch", server.url("room"), "--camera", settings]
        with Program(
            command, tmp_path / "watch.log", DATA_DIR=tmp_path / "data", CAMERA_MAX_LAG_S=60
        ) as watcher:
            eventually(lambda: "no stream at this path" in watcher.log)
            camera = server.publish("room", fall)
            camera.join()
            again = server.publish("room", lying)
            again.join()
            eventually(lambda: watcher.log.count('"event.ended", "kind": "intrusion"') == 2)
            assert watcher.stop(signal.SIGINT) == 0
    started, ended = falls()
    assert (started["type"], started["ended_at"]) == ("event.started", None)
    assert (ended["type"], ended["id"], ended["interrupted"]) == ("event.ended", started["id"], True)
    assert 1.5 < datetime.fromisoformat(started["started_at"]).timestamp() - camera.started_at < 5
    assert datetime.fromisoformat(ended["ended_at"]).timestamp() > again.started_at + 1
    assert ended["end_s"] > 8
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
