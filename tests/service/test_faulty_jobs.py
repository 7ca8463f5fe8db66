"""Clips that kill or hang a worker fail in the end, and take nothing else with them."""

import time

import pytest

from tests.service import faulty_worker
from tests.service.harness import Cluster, eventually, is_running, paused


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("faulty"), LEASE_S=1, STALL_S=2) as cluster:
        for _ in range(3):
            cluster.add_worker(faulty_worker.COMMAND)
        yield cluster


def test_poisonous_clips_fail_after_three_tries_and_block_nothing(cluster, clip):
    api = cluster.gateway
    jobs = {name: api.upload(clip, name=name) for name in ("crash", "hang", "stall", "bug", "healthy")}
    ended = {name: api.wait(job["id"]) for name, job in jobs.items()}

    assert ended.pop("healthy")["status"] == "succeeded"
    assert {(job["status"], job["attempts"]) for job in ended.values()} == {("failed", 3)}
    assert all("crashed, hung" in ended[name]["error"] for name in ("crash", "hang", "stall"))
    assert sum(worker.log.count("in misbehave") for worker in cluster.workers) >= 6  # Where each hung.
    assert "ZeroDivisionError" in ended["bug"]["error"]
    assert api.client.get(jobs["crash"]["links"]["scores"]).status_code == 409
    assert 'bipoco_jobs_ended_total{kind="score",status="failed"} 4.0' in api.client.get("/metrics").text


def test_a_healthy_job_outlasts_the_lease_and_the_stall_limit(cluster, clip):
    job = cluster.gateway.upload(clip, name="slow")
    midway = cluster.gateway.wait(job["id"], lambda job: job["progress"] > 0.1)
    ended = cluster.gateway.wait(job["id"])

    assert midway["status"] == "running"
    assert midway["eta_s"] > 0
    assert (ended["status"], ended["attempts"]) == ("succeeded", 1)


def start_slow_job(cluster, clip):
    """The job, and the process that holds it."""
    job = cluster.gateway.upload(clip, name="slow")
    cluster.gateway.wait(job["id"], lambda job: job["progress"] > 0)
    return job, next(worker for worker in cluster.workers if job["id"] in worker.log).child(" lane")


def test_a_stopped_worker_is_replaced_and_its_job_done_once(cluster, clip):
    api = cluster.gateway
    job, holder = start_slow_job(cluster, clip)
    with paused([holder]):
        eventually(lambda: not is_running(holder), 60)
    ended = api.wait(job["id"])

    assert (ended["status"], ended["attempts"]) == ("succeeded", 2)
    assert len(list((api.data_dir / "files" / job["id"] / "result").iterdir())) == 1
    cluster.wait_for_workers(3)


@pytest.mark.parametrize("whole_service", [False, True], ids=["redis", "everything"])
def test_a_pause_longer_than_every_limit_costs_no_try(cluster, clip, whole_service):
    job, holder = start_slow_job(cluster, clip)
    programs = (
        [cluster.redis, cluster.gateway.program, *cluster.workers] if whole_service else [cluster.redis]
    )
    with paused([pid for program in programs for pid in (program.process.pid, *program.descendants())]):
        time.sleep(faulty_worker.SILENCE_S + 1)
    ended = cluster.gateway.wait(job["id"])

    assert (ended["status"], ended["attempts"]) == ("succeeded", 1)
    assert is_running(holder)
