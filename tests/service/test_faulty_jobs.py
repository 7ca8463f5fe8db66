"""Clips that kill or hang a worker fail in the end, and take nothing else with them."""

import os
import signal

import pytest

from tests.service import faulty_worker
from tests.service.harness import Cluster


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("faulty"), LEASE_S=2, STALL_S=2) as cluster:
        for _ in range(2):
            cluster.add_worker(faulty_worker.COMMAND)
        yield cluster


def test_poisonous_clips_fail_after_three_tries_and_block_nothing(cluster, clip):
    api = cluster.gateway
    jobs = {name: api.upload(clip, name=name) for name in ("crash", "hang", "bug", "healthy")}
    ended = {name: api.wait(job["id"]) for name, job in jobs.items()}

    assert ended.pop("healthy")["status"] == "succeeded"
    assert {(job["status"], job["attempts"]) for job in ended.values()} == {("failed", 3)}
    assert "crashed, hung" in ended["crash"]["error"]
    assert "crashed, hung" in ended["hang"]["error"]
    assert "ZeroDivisionError" in ended["bug"]["error"]
    assert api.client.get(jobs["crash"]["links"]["scores"]).status_code == 409
    assert 'bipoco_jobs_ended_total{kind="score",status="failed"} 3.0' in api.client.get("/metrics").text


def test_a_healthy_job_outlasts_the_lease_and_the_stall_limit(cluster, clip):
    job = cluster.gateway.upload(clip, name="slow")
    midway = cluster.gateway.wait(job["id"], lambda job: job["progress"] > 0.1)
    ended = cluster.gateway.wait(job["id"])

    assert midway["status"] == "running"
    assert midway["eta_s"] > 0
    assert (ended["status"], ended["attempts"]) == ("succeeded", 1)


def test_a_frozen_worker_that_wakes_up_cannot_end_the_job_again(cluster, clip):
    api = cluster.gateway
    cluster.wait_for_workers(2)
    job = api.upload(clip, name="slow")
    api.wait(job["id"], lambda job: job["progress"] > 0)
    holder = next(worker for worker in cluster.workers if job["id"] in worker.log)
    frozen = holder.child(" lane")

    os.kill(frozen, signal.SIGSTOP)
    try:
        ended = api.wait(job["id"])
    finally:
        os.kill(frozen, signal.SIGCONT)
    cluster.wait_for_workers(2)

    assert (ended["status"], ended["attempts"]) == ("succeeded", 2)
    assert api.get(job["links"]["self"]) == ended
    assert len(list((api.data_dir / "files" / job["id"] / "result").iterdir())) == 1
