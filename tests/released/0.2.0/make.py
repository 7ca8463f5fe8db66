"""Make this folder's files with release 0.2.0. Every import below is that release's own.

In a checkout of 0.2.0, with FALL the file tests/clips/fall-forward.mp4 of a later one:

    PYTHONPATH=.:models:store:worker:service:cli python THIS_FILE FALL
"""

import json
import shutil
import sys
import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tests.alerts.receivers import HttpReceiver
from tests.service.harness import Cluster, eventually, run_bipoco
from tests.service.receiver import SECRET
from tests.tracks import people
from tests.video.clips import moving_square, write_clip
from tests.video.rtsp import RtspServer

HERE = Path(__file__).resolve().parent
FALL = Path(sys.argv[1])
SIZE = "1280x480"
SCORED = ("fall", "run", "muted", "profiled")


def bipoco(*arguments, **settings):
    outcome = run_bipoco(*map(str, arguments), **settings)
    assert outcome.returncode == 0, outcome.stderr


def write_tracks(path, tracks):
    path.write_text(json.dumps(people.as_alphapose(tracks)))
    return path


def learn_from_files(work):
    walkers = write_tracks(work / "walkers.json", people.crowd(16))
    small = ["--from", "scratch", "--width", "8", "--steps", "150", "--batch-size", "36", "--timescale", "6"]
    bipoco("train", walkers, "--fps", "25", *small, "--out", HERE)
    disc = import_module("tests.prototypes.test_footage").orbiting_disc(HERE / "disc.mp4", np.arange(100))
    bipoco("prototype", "learn", disc, "--out", HERE / "prototype.json")
    bipoco("prototype", "score", disc, "--model", HERE / "prototype.json", "--json", HERE / "disc.json")


def finish_jobs(api, work):
    """Ids by what each job shows."""
    walkers = [
        replace(track, time_s=track.time_s + 4 * track.id) for track in people.crowd(10, seconds=5, seed=1)
    ]
    normal = api.score(write_tracks(work / "normal.json", walkers), size=SIZE)["id"]
    api.client.post("/v1/profiles", json={"name": "yard", "jobs": [normal]}).raise_for_status()
    api.client.delete(f"/v1/jobs/{normal}").raise_for_status()
    settings = {"kinds": ["fall", "run"], "ignore": [[[0.9, 0], [1, 0], [1, 0.1]]], "privacy": "skeleton"}
    api.client.put("/v1/cameras/yard", json=settings).raise_for_status()

    runner = write_tracks(HERE / "runner.json", [people.walker(seconds=2, speed=2.5)])
    jobs = {"run": api.score(runner, size=SIZE, camera="yard", recorded_at="2026-03-14T09:00:00Z")["id"]}
    [event] = api.get("/v1/events", camera="yard")["events"]
    api.client.patch(event["links"]["self"], json={"verdict": "false"}).raise_for_status()
    return jobs | {
        "muted": api.score(runner, size=SIZE, camera="yard", recorded_at="2026-03-14T10:00:00Z")["id"],
        "profiled": api.score(runner, size=SIZE, profile="yard")["id"],
        "fall": api.score(FALL, camera="ward", recorded_at="2026-03-14T03:12:00Z")["id"],
    }


def watch_a_fall(api, backend, work):
    """Half of the camera's scores go to the file store, and the rest stay in Redis."""
    with RtspServer(work) as server:
        server.publish("hall", FALL)
        api.client.put("/v1/cameras/hall", json={"url": server.url("hall")}).raise_for_status()
        [event] = eventually(lambda: api.get("/v1/events", camera="hall", open=False)["events"])
        eventually(lambda: api.client.get(event["links"]["clip"]).is_success)
        eventually(lambda: api.get("/v1/cameras/hall")["status"]["state"] == "offline")
    time.sleep(3)
    scores, camera = backend.camera_scores, backend.cameras.get("default", "hall").id
    frames = scores.read(camera, 0, time.time(), 10_000)
    scores.append(camera, replace(frames, time_s=frames.time_s - 3600))
    scores.archive()


def send_a_folder(api, work):
    (work / "recorder/gate").mkdir(parents=True)
    shutil.copy(write_clip(HERE / "square.mp4", moving_square(2)), work / "recorder/gate/0001.mp4")
    bipoco("watch", work / "recorder", "--once", "--url", api.url, DATA_DIR=work / "watcher")
    shutil.copy(next((work / "watcher/watch").glob("*.sqlite")), HERE / "sent.sqlite")
    [job] = api.get("/v1/jobs", camera="gate")["jobs"]
    return api.wait(job["id"])["id"]


def record_answers(api, jobs):
    answers = {"jobs": {role: api.get(f"/v1/jobs/{job_id}") for role, job_id in jobs.items()}}
    for role in SCORED:
        links = answers["jobs"][role]["links"]
        answers[role] = {
            "result": api.get(links["result"]),
            "low_events": api.get(links["events"], threshold=0.05),
            "tracks": api.get(links["tracks"], start=40, end=42),
        }
    for things in ("profiles", "cameras", "events", "cameras/yard/lessons"):
        answers |= api.get(f"/v1/{things}")
    answers["live_scores"] = api.get("/v1/cameras/hall/scores", since="2000-01-01T00:00:00Z")["frames"]
    (HERE / "answers.json").write_text(json.dumps(answers) + "\n")
    profile = api.client.get(f"/v1/profiles/{answers['profiles'][0]['id']}/file")
    (HERE / "profile.json").write_bytes(profile.content)


def forget_this_machine(redis):
    for pattern in ("rq:worker*", "bipoco:worker*", "bipoco:cameras:watchers", "bipoco:cameras:leases"):
        for key in list(redis.scan_iter(pattern)):
            redis.delete(key)
    redis.bgrewriteaof()
    eventually(lambda: not redis.info("persistence")["aof_rewrite_in_progress"])


def make_data_folder(work):
    """The webhook refuses everything, so that all its messages are still to be sent."""
    with HttpReceiver() as webhook:
        webhook.answer = lambda document: 500
        settings = {"WEBHOOK_URL": webhook.url, "WEBHOOK_SECRET": SECRET, "CAMERA_MAX_LAG_S": 120}
        with Cluster(work, DATA_DIR=work, CAMERA_OFFLINE_S=2, **settings) as cluster:
            api, worker = cluster.gateway, cluster.add_worker()
            backend = import_module("bipoco_store.backend").Backend(
                import_module("bipoco_store.settings").ServiceSettings(
                    data_dir=work, redis_url=cluster.redis.url
                )
            )
            jobs = finish_jobs(api, work) | {"sent": send_a_folder(api, work)}
            backend.scores.archive(2500)
            watch_a_fall(api, backend, work)
            worker.stop()
            jobs["queued"] = api.upload(HERE / "runner.json", size=SIZE, profile="yard")["id"]
            record_answers(api, jobs)
            api.program.stop()
            forget_this_machine(backend.redis)
    shutil.rmtree(HERE / "data", ignore_errors=True)
    for name in ("redis", "files"):
        shutil.copytree(work / name, HERE / "data" / name)
    leave_out_footage(HERE / "data" / "files", jobs["fall"])


def leave_out_footage(files, fall_job):
    paths = [*files.glob(f"{fall_job}/video/**/*"), *files.glob("cameras/*/pictures/**/*")]
    footage = sorted(path for path in paths if path.is_file())
    (HERE / "footage.txt").write_text("".join(f"{path.relative_to(files)}\n" for path in footage))
    for path in footage:
        path.unlink()


with TemporaryDirectory() as folder:
    make_data_folder(Path(folder))
    learn_from_files(Path(folder))
