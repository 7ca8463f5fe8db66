"""Make this folder's files with release 0.1.0. Every import below is that release's own.

In a checkout of 0.1.0, with DATA the data folder, of which only GMDCSA24 clips are used:

    PYTHONPATH=.:models:worker:service:cli python THIS_FILE DATA
"""

import json
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.service.harness import BIPOCO, Cluster, eventually

HERE = Path(__file__).resolve().parent
DATA = Path(sys.argv[1])


def cut(name, target, filters="null", codec="libx264"):
    quality = ["-crf", "26"] if codec == "libx264" else ["-q:v", "14"]
    options = [
        "-vf",
        f"fps=15,crop=ih*4/3:ih,scale=320:240,{filters}",
        "-an",
        "-map_metadata",
        "-1",
        "-c:v",
        codec,
        *quality,
    ]
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", DATA / name, *options, target], check=True)
    return target


def write_cranks(work):
    machines, common = (import_module(f"benchmarks.prototypes.{name}") for name in ("machines", "common"))
    for seed in range(3):
        common.write_csv(machines.run(machines.crank, seed), work / f"crank-{seed}.csv")
    common.write_csv(machines.run(machines.crank, 9, fault="weak"), HERE / "weak-crank.csv")
    return sorted(work.glob("crank-*.csv"))


def train_predictor(work):
    people = import_module("tests.tracks.people")
    (work / "walkers.json").write_text(json.dumps(people.as_alphapose(people.crowd(16))))
    small = ["--from", "scratch", "--width", "8", "--steps", "150", "--batch-size", "36", "--timescale", "6"]
    subprocess.run(
        [*BIPOCO, "train", work / "walkers.json", "--fps", "25", *small, "--out", HERE], check=True
    )
    score = [*BIPOCO, "tracks", "export", HERE / "fall.mp4", "--out", HERE / "fall-tracks.json"]
    subprocess.run(score, check=True)


def finish_jobs(api, backend, work):
    """Ids by what each job shows."""
    normal = [
        api.score(cut(f"cameras/home3-daily-{number}.mp4", work / f"{number}-{filters}.mp4", filters))["id"]
        for number, filters in [(18, "null"), (19, "null"), (20, "null"), (18, "reverse"), (19, "reverse")]
    ]
    api.client.post("/v1/profiles", json={"name": "home", "jobs": normal}).raise_for_status()
    for job_id in normal[1:]:
        api.client.delete(f"/v1/jobs/{job_id}").raise_for_status()
    backend.files.remove(backend.jobs.expire_video(normal[0]))

    examples = [("file", (path.name, path.read_bytes())) for path in write_cranks(work)]
    learned = api.wait(api.client.post("/v1/prototypes?name=crank", files=examples).json()["id"])
    bad = [("file", ("notes.csv", b"track,time_s,x,y\n1,0,0,0\n"))]
    fall = api.wait(api.post_file(HERE / "fall.mp4", {"Idempotency-Key": "fall"}).json()["id"])
    avi = api.score(cut("video/fall-forward.mp4", work / "fall.avi", codec="mpeg4"), profile="home")
    api.wait(avi["id"], lambda job: job["playback"] == "ready")
    clip = api.client.post(f"/v1/jobs/{fall['id']}/clips?start_frame=20&end_frame=23").json()
    return {
        "fall": fall["id"],
        "profiled": avi["id"],
        "expired": normal[0],
        "clip": api.wait(clip["id"])["id"],
        "learned": learned["id"],
        "failed": api.wait(api.client.post("/v1/prototypes", files=bad).json()["id"])["id"],
        "crank": api.score(HERE / "weak-crank.csv", prototype="crank")["id"],
    }


def leave_jobs(api, backend, finished):
    jobs = {
        "running": api.upload(HERE / "fall.mp4")["id"],
        "queued": api.upload(HERE / "fall.mp4", profile="home")["id"],
        "queued_crank": api.upload(HERE / "weak-crank.csv", prototype="crank")["id"],
        "queued_clip": api.client.post(f"/v1/jobs/{finished['fall']}/clips?end_frame=3").json()["id"],
        "canceled": api.upload(HERE / "fall.mp4")["id"],
    }
    backend.attempts.claim(jobs["running"])
    api.client.post(f"/v1/jobs/{jobs['canceled']}/cancel").raise_for_status()
    return jobs


def record_answers(api, jobs):
    answers = {"jobs": {role: api.get(f"/v1/jobs/{job_id}") for role, job_id in jobs.items()}}
    for role in ("fall", "profiled", "expired", "crank"):
        links = answers["jobs"][role]["links"]
        answers[role] = {
            "result": api.get(links["result"]),
            "low_events": api.get(links["events"], threshold=0.2),
            "tracks": api.get(links["tracks"], start=20, end=22),
        }
    answers |= api.get("/v1/profiles") | api.get("/v1/prototypes")
    (HERE / "answers.json").write_text(json.dumps(answers) + "\n")
    for thing in ("profile", "prototype"):
        address = f"/v1/{thing}s/{answers[f'{thing}s'][0]['id']}/file"
        (HERE / f"{thing}.json").write_bytes(api.client.get(address).content)


def forget_this_machine(redis):
    for key in [*redis.scan_iter("rq:worker*"), *redis.scan_iter("bipoco:worker*")]:
        redis.delete(key)
    redis.bgrewriteaof()
    eventually(lambda: not redis.info("persistence")["aof_rewrite_in_progress"])


def make_data_folder(work):
    with Cluster(work, DATA_DIR=work) as cluster:
        api, worker = cluster.gateway, cluster.add_worker()
        settings = import_module("bipoco_worker.settings").ServiceSettings
        backend = import_module("bipoco_worker.backend").Backend(
            settings(data_dir=work, redis_url=cluster.redis.url)
        )
        jobs = finish_jobs(api, backend, work)
        worker.stop()
        forget_this_machine(backend.redis)
        record_answers(api, jobs | leave_jobs(api, backend, jobs))
    shutil.rmtree(HERE / "data", ignore_errors=True)
    for name in ("redis", "files"):
        shutil.copytree(work / name, HERE / "data" / name)


with TemporaryDirectory() as folder:
    cut("video/fall-forward.mp4", HERE / "fall.mp4")
    make_data_folder(Path(folder))
    train_predictor(Path(folder))
