"""`bipoco watch FOLDER` against a real service, from a recorder's file to an alert."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import httpx
import pytest

from bipoco_cli.recorders import folder, sender
from bipoco_service.client import Client
from tests.alerts.receivers import Receivers, picture_in
from tests.cameras.conftest import CLIPS
from tests.cli.running import run_in_process
from tests.service.harness import BIPOCO, Program, eventually, running_service
from tests.video.clips import moving_square, write_clip


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    with Receivers(tmp_path_factory.mktemp("receivers")) as told:
        yield told


@pytest.fixture(scope="module")
def service(tmp_path_factory, told):
    with running_service(tmp_path_factory.mktemp("service"), **told.settings) as service:
        yield service


@pytest.fixture
def client(service):
    with Client(service.url) as client:
        yield client


@pytest.fixture
def nvr(tmp_path):
    for camera in ("hall", "yard"):
        (tmp_path / tmp_path.name / camera).mkdir(parents=True)
    return tmp_path / tmp_path.name


@pytest.fixture
def watch_once(service, nvr, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("BIPOCO_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setattr(folder, "SETTLE_S", 0)
    monkeypatch.setattr(sender, "POLL_S", 0.05)
    command = ("watch", nvr, "--once", "--url", service.url)
    return lambda *options: run_in_process(monkeypatch, capsys, *command, *options)


def sent(client, nvr):
    prefix = f"{nvr.name}/"
    return sorted(job.name.removeprefix(prefix) for job in client.jobs() if job.name.startswith(prefix))


def test_each_file_is_sent_once_whatever_becomes_of_it(watch_once, client, nvr, tmp_path):
    first = write_clip(nvr / "hall/0001.mp4", moving_square(2))
    for copy in ("hall/0002.mp4", "yard/0001.mp4"):
        shutil.copy(first, nvr / copy)
    run = watch_once()
    assert (run.code, run.out.count("time unknown"), run.err.count("--use-mtime")) == (0, 3, 1)
    assert {"hall", "yard"} <= {camera.name for camera in client.cameras()}
    names = ["hall/0001.mp4", "hall/0002.mp4", "yard/0001.mp4"]
    assert sent(client, nvr) == names

    shutil.rmtree(tmp_path / "data")  # As if it had died between each upload and its ledger.
    assert watch_once().code == 0
    assert sent(client, nvr) == names

    client.delete(next(client.jobs()).id)
    first.touch()
    (nvr / "hall/0002.mp4").rename(nvr / "hall/locked-0002.mp4")
    assert watch_once().out == ""
    write_clip(first, moving_square(3))  # A ring of names has come round.
    assert watch_once().out.count("job") == 1


def test_a_settings_file_goes_to_each_camera_and_keeps_its_other_settings(watch_once, service, nvr, tmp_path):
    (nvr / "attic").mkdir()
    for camera in ("yard", "attic"):
        write_clip(nvr / camera / "0001.mp4", moving_square(2))
    service.client.put("/v1/cameras/yard", json={"privacy": "skeleton"}).raise_for_status()
    (tmp_path / "night.json").write_text(json.dumps({"kinds": ["fall"]}))
    assert watch_once("--camera", tmp_path / "night.json").code == 0
    cameras = [service.get(f"/v1/cameras/{name}") for name in ("yard", "attic")]
    assert [(each["kinds"], each["privacy"]) for each in cameras] == [
        (["fall"], "skeleton"),
        (["fall"], None),
    ]


def test_an_ambiguous_file_waits_for_its_option_and_holds_up_no_other(watch_once, client, nvr):
    for name in ("03-04-2025 12.00.00.mp4", "13-04-2025 12.00.00.mp4"):
        write_clip(nvr / "hall" / name, moving_square(2))
    run = watch_once("--timezone", "Europe/Berlin")
    assert run.code == 1
    assert "--date-order" in run.err
    assert "camera hall, 2025-04-13T12:00:00+02:00" in run.out
    run = watch_once("--timezone", "Europe/Berlin", "--date-order", "day-first")
    assert (run.code, run.out.count("job")) == (0, 1)
    assert datetime.fromisoformat(next(client.jobs()).recorded_at) == datetime(2025, 4, 3, 10, tzinfo=UTC)


def test_a_fall_goes_from_a_slowly_written_file_to_a_phone(service, client, told, nvr, tmp_path):
    footage = (CLIPS / "fall-forward.mp4").read_bytes()
    began = datetime.now(UTC).replace(microsecond=0) - timedelta(seconds=10)
    path = nvr / "room 7" / f"{began:%Y-%m-%d}" / f"{began:%H-%M-%S}.mp4"
    path.parent.mkdir(parents=True)
    path.write_bytes(footage[: len(footage) // 2])
    write_clip(nvr / "hall/0001.mp4", moving_square(2))
    command = [*BIPOCO, "watch", nvr, "--url", service.url, "--timezone", "UTC"]
    with Program(command, tmp_path / "watch.log", DATA_DIR=tmp_path / "data") as watcher:
        assert eventually(lambda: sent(client, nvr)) == ["hall/0001.mp4"]
        watcher.kill()
        watcher.start()
        path.write_bytes(footage)
        [ring] = eventually(lambda: [each for each in told.phone.rings("room 7") if "Fall" in each["title"]])
    assert len(sent(client, nvr)) == 2
    assert picture_in(ring).startswith(b"\xff\xd8")
    eventually(lambda: "ON" in told.mqtt.history("bipoco/cameras/room%207/fall"))
    started = eventually(
        lambda: [each for each in told.webhook.about("room 7") if each["data"]["kind"] == "fall"]
    )
    assert httpx.get(started[0]["data"]["links"]["snapshot"], timeout=60).content == picture_in(ring)

    [event] = client.events(camera="room 7", kind="fall", since=began)
    assert 1.5 < (event.started_at - began).total_seconds() < 4.5
    assert client.set_verdict(event.id, "real").verdict == client.event(event.id).verdict == "real"
    assert client.snapshot(event.id) == picture_in(ring)


def test_a_plain_job_tells_the_webhook_nothing_new(client, told):
    job = client.wait(client.upload(CLIPS / "fall-forward.mp4").id)
    assert job.result["event_count"]
    eventually(lambda: job.id in str(told.webhook.accepted))
    eventually(lambda: not any(receiver.waiting for receiver in client.receivers()))
    assert [each["type"] for each in told.webhook.accepted if job.id in str(each)] == ["job.succeeded"]
