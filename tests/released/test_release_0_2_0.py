"""Today's service, commands and library on what 0.2.0 stored."""

import hashlib
import json
import os
import shutil
import sqlite3
import time
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from redis import Redis

import bipoco
from bipoco.prototypes import PrototypeModel, score_recording
from bipoco.results.frames import FrameScores
from bipoco.training.checkpoint import Checkpoint
from bipoco_store.backend import Backend
from bipoco_store.cameras import scores
from bipoco_store.cameras.camera import camera_id
from bipoco_store.processes.local_redis import find_redis_server
from bipoco_store.settings import ServiceSettings
from tests.alerts.receivers import HttpReceiver
from tests.released.files import shared_part
from tests.service.harness import Cluster, Program, eventually, free_port, run_bipoco
from tests.service.receiver import SECRET

RELEASE = Path(__file__).parent / "0.2.0"
FALL = Path(__file__).parents[1] / "clips" / "fall-forward.mp4"
ANSWERS = json.loads((RELEASE / "answers.json").read_text())
JOBS = ANSWERS["jobs"]
OUTBOX = "bipoco:announcements"


class StoredRedis(Program):
    """On a copy of the release's data folder. The plain clip stands in for its footage."""

    def __init__(self, folder):
        self.data_dir = shutil.copytree(RELEASE / "data", folder / "data")
        for key in (RELEASE / "footage.txt").read_text().split():
            (self.data_dir / "files" / key).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(FALL, self.data_dir / "files" / key)
        self.url = f"redis://127.0.0.1:{(port := free_port())}"
        options = [
            "--bind",
            "127.0.0.1",
            "--port",
            port,
            "--appendonly",
            "yes",
            "--dir",
            self.data_dir / "redis",
        ]
        super().__init__([find_redis_server(), *options], folder / "redis.log")
        self.client = Redis.from_url(self.url)
        eventually(self.client.ping)


def leave_alerts_waiting_for(redis, url):
    """Alerts expire and a receiver is known by its address, so the stored ones get today's date and this."""
    entries = redis.xrange(OUTBOX)
    redis.delete(OUTBOX)
    for _, fields in entries:
        redis.xadd(OUTBOX, fields, id=f"{round(time.time() - 600)}000-*")
    group = hashlib.sha256(f"default {url}".encode()).hexdigest()[:32]
    redis.xgroup_create(OUTBOX, group, "0")
    redis.xreadgroup(group, "courier", {OUTBOX: ">"})
    return [json.loads(fields[b"notice"]) for _, fields in entries]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with ExitStack() as stack:
        redis, webhook = StoredRedis(folder), stack.enter_context(HttpReceiver())
        waiting = leave_alerts_waiting_for(redis.client, webhook.url)
        settings = {"WEBHOOK_URL": webhook.url, "WEBHOOK_SECRET": SECRET, "EVENT_MEDIA_RETENTION_DAYS": 1e5}
        api = (cluster := stack.enter_context(Cluster(folder, redis, **settings))).gateway
        cameras = eventually(lambda: api.client.get("/v1/cameras").json().get("cameras"))
        # Whatever listens at its address now isn't that camera.
        api.client.put("/v1/cameras/hall", json={}).raise_for_status()
        cluster.add_worker()
        yield SimpleNamespace(api=api, cameras=cameras, webhook=webhook, waiting=waiting)


@pytest.mark.parametrize("role", ["fall", "run", "muted", "profiled"])
def test_jobs_results_and_tracks_open_whole(site, role):
    links, then = JOBS[role]["links"], ANSWERS[role]
    job = site.api.get(links["self"])
    assert shared_part(job, JOBS[role]) == JOBS[role]
    now = {
        "result": site.api.get(links["result"]) | {"format": 2},
        "low_events": site.api.get(links["events"], threshold=0.05),
        "tracks": site.api.get(links["tracks"], start=40, end=42),
    }
    assert shared_part(now, then) == then
    [event], frames = now["result"]["events"], now["result"]["frames"]
    assert (event["witnessed"], event["reason"], event["zone"]) == (role == "fall" or None, None, None)
    assert {frame["prediction_error"] for frame in frames} == {None}
    assert site.api.get(links["scores"], start=10, limit=5)["frames"] == frames[10:15]


def test_cameras_events_lessons_and_profiles_are_as_they_were(site):
    then = [camera | {"status": {}, "url": None} for camera in ANSWERS["cameras"]]
    assert shared_part([camera | {"url": None} for camera in site.cameras], then) == then
    assert [bool(camera["url"]) for camera in site.cameras] == [False, True, False, False]
    listed = {event["id"]: event for event in site.api.get("/v1/events")["events"]}
    assert (
        shared_part([listed[event["id"]] for event in ANSWERS["events"]], ANSWERS["events"])
        == ANSWERS["events"]
    )
    for things, address in [("lessons", "/v1/cameras/yard/lessons"), ("profiles", "/v1/profiles")]:
        assert shared_part(site.api.get(address)[things], ANSWERS[things]) == ANSWERS[things]


@pytest.mark.parametrize("event", ANSWERS["events"][::2], ids=lambda event: event["camera"])
def test_events_have_their_pictures(site, event):
    assert b"ftyp" in site.api.client.get(event["links"]["clip"]).content[:12]
    assert site.api.client.get(event["links"]["snapshot"]).is_success


def test_waiting_alerts_and_job_webhooks_are_sent(site):
    alerts = {(each["type"], each["event"]) for each in site.waiting if each["event"]}
    ended_jobs = {("job.succeeded", job["id"]) for job in JOBS.values()}
    assert len(alerts) >= 2
    eventually(
        lambda: (
            alerts | ended_jobs <= {(each["type"], each["data"].get("id")) for each in site.webhook.accepted}
        ),
        60,
    )


def test_a_queued_job_runs_and_stored_observations_are_scored_again(site):
    again = site.api.client.post(f"/v1/jobs/{JOBS['fall']['id']}/rescore", json={}).json()
    for job, kind in [(JOBS["queued"], "run"), (again, "fall")]:
        assert site.api.wait(job["id"])["error"] is None
        assert [event["kind"] for event in site.api.get(job["links"]["events"])["events"]] == [kind]


def test_files_that_were_sent_are_not_sent_again(site, tmp_path):
    """The list is named after the service and the folder, and holds whole paths."""
    (folder := tmp_path.resolve() / "recorder").joinpath("gate").mkdir(parents=True)
    for name in ("0001.mp4", "0002.mp4"):
        os.utime(shutil.copy(RELEASE / "square.mp4", folder / "gate" / name), (1e9, 1e9))
    name = hashlib.sha256(f"{site.api.url} {folder}".encode()).hexdigest()[:32]
    (tmp_path / "watch").mkdir()
    path = shutil.copy(RELEASE / "sent.sqlite", tmp_path / "watch" / f"{name}.sqlite")
    with closing(sqlite3.connect(path, isolation_level=None)) as sent:
        sent.execute("UPDATE sent SET path = ?", [bytes(folder / "gate/0001.mp4")])

    outcome = run_bipoco("watch", folder, "--once", "--url", site.api.url, DATA_DIR=tmp_path)

    assert outcome.returncode == 0, outcome.stderr
    names = [job["name"] for job in site.api.get("/v1/jobs", camera="gate")["jobs"]]
    assert names == ["recorder/gate/0002.mp4", JOBS["sent"]["name"]]


def test_live_scores_open_whole_and_go_on_in_todays_format(tmp_path, monkeypatch):
    """The release's gateway had archived half of them. All would have expired by now."""
    then = [
        frame | {"time": datetime.fromisoformat(frame["time"]).timestamp()}
        for frame in ANSWERS["live_scores"]
    ]
    last_s, hall = then[-1]["time"], camera_id("default", "hall")
    monkeypatch.setattr(scores, "redis_time", lambda redis: last_s + 1)
    with StoredRedis(tmp_path) as redis:
        store = Backend(ServiceSettings(data_dir=redis.data_dir, redis_url=redis.url)).camera_scores
        one = np.zeros(1, int)
        store.append(hall, FrameScores.from_people(np.array([last_s + 1e-3]), one, one, np.array([0.25])))
        *frames, added = store.read(hall, 0, last_s + 1, 10_000).to_dicts()
    now = [frame | {"time": pytest.approx(frame["time_s"], abs=1e-5)} for frame in frames]
    assert shared_part(now, then) == then
    assert (added["score"], added["kind"]) == (0.25, "unusual")


def test_a_profile_and_a_predictor_still_score(monkeypatch):
    def kinds(**options):
        result = bipoco.score_tracks(RELEASE / "runner.json", 25, size=(1280, 480), **options)
        return [event.kind for event in result.events], result.model.version

    with_profile, shipped = kinds(profile=RELEASE / "profile.json")
    monkeypatch.setenv("BIPOCO_PREDICTOR", str(RELEASE / "predictor.onnx"))
    assert with_profile == ["run"]
    assert kinds()[1] == hashlib.sha256((RELEASE / "predictor.onnx").read_bytes()).hexdigest()[:12] != shipped
    assert Checkpoint.load(RELEASE / "checkpoint.safetensors").spec.recipe.width == 8


def test_a_prototype_that_is_a_field_scores_as_it_did():
    now = score_recording(RELEASE / "disc.mp4", PrototypeModel.load(RELEASE / "prototype.json")).frames.score
    then = [frame["score"] for frame in json.loads((RELEASE / "disc.json").read_text())["frames"]]
    np.testing.assert_allclose(now, np.array(then, float), atol=0.02)
