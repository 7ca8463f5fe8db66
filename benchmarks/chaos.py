"""Send jobs through three real workers while killing parts at random; count what went wrong.

python -m benchmarks.chaos [--jobs 200] [--seed 0]
"""

import argparse
import json
import os
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from tests.service.harness import ENDED, Cluster, eventually
from tests.service.receiver import webhook_receiver
from tests.video.clips import moving_square, write_clip

WORKERS = 3
FRAME_COUNTS = range(5, 15)
BACKLOG = 12
"""Uploads wait for the queue to shorten, so that they too go on for the whole run."""

STUCK_AFTER_S = 120
VICTIMS = {"worker": 3, "scoring process": 3, "gateway": 3, "redis": 3, "everything": 1}


def kill_at_random(cluster, rng, mean_pause_s, calm, kills):
    while not calm.wait(rng.uniform(0.5, 1.5) * mean_pause_s):
        [victim] = rng.choices(list(VICTIMS), list(VICTIMS.values()))
        worker = rng.choice(cluster.workers)
        kills[victim] += 1
        if victim == "scoring process":
            with suppress(ProcessLookupError):
                os.kill(worker.child("bipoco_worker scoring"), signal.SIGKILL)
            continue
        programs = {
            "worker": [worker],
            "gateway": [cluster.gateway.program],
            "redis": [cluster.redis],
            "everything": [cluster.redis, cluster.gateway.program, *cluster.workers],
        }[victim]
        for program in programs:
            program.kill()
        time.sleep(rng.uniform(0, 1))
        for program in programs:
            program.start()


def metric_total(api, name):
    """Summed over its labels. Waits for the gateway and Redis to be there."""
    response = eventually(lambda: (answer := api.client.get("/metrics")).is_success and answer)
    families = text_string_to_metric_families(response.text)
    return sum(sample.value for family in families for sample in family.samples if sample.name == name)


def send_jobs(api, clips, count):
    """The frame count of each accepted job. A failed upload is sent again, as a client would."""
    accepted = {}
    for number in range(count):
        frames = FRAME_COUNTS[number % len(FRAME_COUNTS)]

        def send(number=number, frames=frames):
            response = api.post_file(clips[frames], {"Idempotency-Key": f"upload-{number}"})
            return response.status_code == 202 and response.json()["id"]

        accepted[eventually(send)] = frames
        while metric_total(api, "bipoco_queue_depth") >= BACKLOG:
            time.sleep(0.5)
    return accepted


def listed_jobs(api):
    page = api.get("/v1/jobs", limit=500)
    jobs = page["jobs"]
    while page["next"]:
        page = api.get("/v1/jobs", limit=500, cursor=page["next"])
        jobs += page["jobs"]
    return {job["id"]: job for job in jobs}


def settle(api, receiver):
    """Wait until every job has ended and been announced, or none has for a long time."""
    api.wait_until_up()
    left, changed_at = None, time.monotonic()
    while left != 0 and time.monotonic() - changed_at < STUCK_AFTER_S:
        time.sleep(1)
        announced = {delivery.job["id"] for delivery in receiver.deliveries}
        if (now_left := len(listed_jobs(api).keys() - announced)) != left:
            left, changed_at = now_left, time.monotonic()


def tally(api, receiver, accepted):
    jobs = listed_jobs(api)
    ended = [job for job in jobs.values() if job["status"] in ENDED]
    succeeded = [job for job in ended if job["status"] == "succeeded"]
    endings = {(each.job["id"], each.job["status"], each.job["finished_at"]) for each in receiver.deliveries}
    announced = {job_id for job_id, _, _ in endings}
    ended_twice = max(
        metric_total(api, "bipoco_jobs_ended_total") - len(ended), len(endings) - len(announced)
    )

    def is_whole(job):
        frames = api.get(job["links"]["scores"])["frames"]
        return len(frames) == accepted.get(job["id"]) and api.client.get(job["links"]["tracks"]).is_success

    return {
        "accepted": len(accepted),
        "succeeded": len(succeeded),
        "failed_with_a_stated_error": Counter(job["error"] for job in ended if job["error"]),
        "ran_again": sum(job["attempts"] > 1 for job in ended),
        "lost": len(accepted.keys() - jobs.keys()),
        "duplicated": len(jobs.keys() - accepted.keys()) + int(ended_twice),
        "stuck": len(jobs) - len(ended),
        "partial_results": sum(not is_whole(job) for job in succeeded),
        "webhooks_missed": len(jobs.keys() - announced),
    }


def run(folder, job_count, seed, mean_pause_s):
    clips = {count: write_clip(folder / f"{count}.mp4", moving_square(count)) for count in FRAME_COUNTS}
    with webhook_receiver() as receiver, Cluster(folder, THREADS=1, **receiver.settings) as cluster:
        for _ in range(WORKERS):
            cluster.add_worker()
        cluster.wait_for_workers(WORKERS)
        calm, kills = threading.Event(), Counter()
        arguments = (cluster, random.Random(seed), mean_pause_s, calm, kills)
        killer = threading.Thread(target=kill_at_random, args=arguments)
        killer.start()
        try:
            accepted = send_jobs(cluster.gateway, clips, job_count)
        finally:
            calm.set()
            killer.join()
        eventually(cluster.redis.client.ping)
        settle(cluster.gateway, receiver)
        return {"seed": seed, "kills": kills, **tally(cluster.gateway, receiver, accepted)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pause", type=float, default=5, help="mean seconds between kills")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        report = run(Path(folder), options.jobs, options.seed, options.pause)
    print(json.dumps(report, indent=2))
    faults = ("lost", "duplicated", "stuck", "partial_results", "webhooks_missed")
    sys.exit(any(report[fault] for fault in faults))


if __name__ == "__main__":
    main()
