"""The client and `bipoco submit`, against a real service."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pytest

from bipoco.errors import InputError
from bipoco.exports import events_csv
from bipoco_service.client import Client, ServiceError
from tests.cli.running import run_in_process
from tests.service.harness import free_port, running_service
from tests.video.clips import moving_square, read_pictures, write_clip

KEY = "client-key"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("service"), API_KEY=KEY) as service:
        yield service


@pytest.fixture
def client(service):
    with Client(service.url, KEY) as client:
        yield client


@pytest.fixture
def clip(tmp_path):
    return write_clip(tmp_path / "café #1.mp4", moving_square(5))


def test_the_result_is_the_services_own_at_any_threshold(client, service, shared_data):
    job = client.wait(client.upload(shared_data / "video" / "avenue-test-21.avi").id)
    result = client.result(job.id, threshold=0.2)
    assert result.events
    assert result.to_dict() == service.get(f"/v1/jobs/{job.id}/result", threshold=0.2)
    for threshold in (0.15, 0.4, 1):
        served = service.get(f"/v1/jobs/{job.id}/events", threshold=threshold)["events"]
        assert replace(result, threshold=threshold).to_dict()["events"] == served
    assert "".join(events_csv(result)).encode() == client.export(job.id, "events.csv", threshold=0.2)
    assert {row["frame"] for row in client.tracks(job.id, 30, 32)} == {30, 31, 32}


def test_a_served_or_rescored_result_is_the_one_made_in_process(client, video_scorer, shared_data):
    path = shared_data / "video" / "fall-forward.mp4"
    job = client.wait(client.upload(path).id)
    own = video_scorer.score(path)
    assert own.events[0].box
    for job_id in (job.id, client.wait(client.rescore(job.id).id).id):
        served = client.result(job_id)
        assert type(served) is type(own)
        assert served.to_dict() == own.to_dict()


def test_submit_takes_a_camera_and_its_shape(service, client, clip, monkeypatch, capsys):
    assert client.put_camera("gate #2?", rotate=90).status.state == "uploads"
    options = ("--url", service.url, "--api-key", KEY, "--json", "-", "--camera", "gate #2?")
    for shape, size in [((), [120, 160]), (("--rotate", 0, "--aspect", "2:1"), [240, 120])]:
        video = json.loads(run_in_process(monkeypatch, capsys, "submit", clip, *options, *shape).out)["video"]
        assert [video["width"], video["height"]] == size
    assert client.camera("gate #2?").rotate == 90
    client.delete_camera("gate #2?")
    assert client.cameras() == []


def test_a_finished_job_is_listed_and_deleted_but_not_canceled(client, clip):
    assert client.score(clip, fps=10).video.fps == 10
    job = next(client.jobs())
    assert job.name == clip.name
    with pytest.raises(ServiceError):
        client.cancel(job.id)
    client.delete(job.id)
    assert job.id not in [each.id for each in client.jobs()]


def test_refusals_keep_their_reasons(client, service, clip, tmp_path):
    (tmp_path / "notes").write_text("not a video")
    with pytest.raises(InputError, match="not a video"):
        client.upload(tmp_path / "notes")
    (tmp_path / "large").write_bytes(bytes(20_000_000))
    with Client(service.url, "wrong", patience_s=5) as stranger, pytest.raises(ServiceError, match="key"):
        stranger.upload(tmp_path / "large")
    with Client(f"http://127.0.0.1:{free_port()}") as lost, pytest.raises(ServiceError, match="be reached"):
        lost.upload(clip)


def test_submit_writes_outputs_and_carries_on_past_a_bad_file(service, clip, monkeypatch, capsys):
    monkeypatch.chdir(clip.parent)
    monkeypatch.setenv("BIPOCO_API_KEY", KEY)
    Path("bad.mp4").write_text("not a video")
    arguments = ("submit", ".", "--url", service.url, "--json", "-", "--annotate", "out")
    run = run_in_process(monkeypatch, capsys, *arguments)
    bad, good = json.loads(run.out)
    assert run.code == 1
    assert "not a video" in bad["error"]
    assert len(good["frames"]) == len(read_pictures(f"out/{clip.name}.annotated.mp4")) == 5


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["."], {"site/hall/0001.mp4", "site/yard/0001.mp4"}),
        (["hall", "yard/0001.mp4"], {"hall/0001.mp4", "yard/0001.mp4"}),
        (["hall/0001.mp4"], {"hall/0001.mp4"}),
    ],
)
def test_submit_keeps_the_folder_in_the_name(service, client, tmp_path, monkeypatch, capsys, given, names):
    for camera in ("hall", "yard"):
        (tmp_path / "site" / camera).mkdir(parents=True)
        write_clip(tmp_path / "site" / camera / "0001.mp4", moving_square(2))
    monkeypatch.chdir(tmp_path / "site")
    options = ("--url", service.url, "--api-key", KEY)
    assert run_in_process(monkeypatch, capsys, "submit", *given, *options).code == 0
    assert {job.name for job in islice(client.jobs(), len(names))} == names


def test_an_upload_outlasts_a_restart_of_the_service(client, service, clip):
    count = len(list(client.jobs()))
    service.program.stop()
    with ThreadPoolExecutor(1) as pool:
        upload = pool.submit(client.upload, clip)
        service.program.start()
        assert upload.result().name == clip.name
    assert len(list(client.jobs())) == count + 1
