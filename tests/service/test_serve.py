"""`bipoco serve` from start to stop, with the real models, while its parts are killed."""

import os
import signal
import socket

import pytest

from tests.service.harness import RedisServer, eventually, free_port, is_running, run_bipoco, running_service
from tests.video.clips import moving_square, write_clip

SCORING, INFERENCE = "bipoco_worker scoring", "bipoco_worker.inference"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("serve")
    data_dir = folder / ("a folder with 100% too long a name for a socket " * 3) / "é"
    with running_service(folder, DATA_DIR=data_dir, LEASE_S=3, PROCESSES=2) as service:
        yield service


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    """Takes a worker some seconds."""
    return write_clip(tmp_path_factory.mktemp("clips") / "long.mp4", moving_square(400))


def start_job(service, clip):
    job = service.wait(service.upload(clip)["id"], lambda job: job["status"] != "queued")
    assert job["status"] == "running"
    return job


def assert_whole(service, job):
    job = service.wait(job["id"])
    assert job["status"] == "succeeded", job["error"]
    assert len(service.get(job["links"]["scores"])["frames"]) == 400
    return job


def test_a_job_survives_the_killing_of_worker_gateway_and_redis(served, long_clip):
    parts = [
        pid
        for words in (SCORING, INFERENCE, "bipoco_service", "redis-server")
        for pid in served.program.children(words)
    ]
    job = start_job(served, long_clip)
    for pid in parts:
        os.kill(pid, signal.SIGKILL)
    assert assert_whole(served, job)["attempts"] == 2


def test_cancel_stops_a_running_job_and_the_worker_goes_on(served, long_clip, clip):
    workers = served.program.children(SCORING)
    job = start_job(served, long_clip)
    assert served.client.post(f"/v1/jobs/{job['id']}/cancel").json()["status"] == "canceled"

    served.score(clip)
    assert served.get(job["links"]["self"])["status"] == "canceled"
    assert not (served.data_dir / "files" / job["id"] / "result").exists()
    assert served.program.children(SCORING) == workers


def test_deleting_a_running_job_leaves_nothing(served, long_clip, clip):
    job = start_job(served, long_clip)
    assert served.client.delete(job["links"]["self"]).status_code == 204
    served.score(clip)
    assert not [path for path in served.stored_files() if job["id"] in path.parts]


def test_a_second_serve_on_the_same_data_is_refused(served):
    second = run_bipoco("serve", DATA_DIR=served.data_dir)
    assert second.returncode == 1
    assert "Another `bipoco serve`" in second.stderr
    assert served.client.get("/readyz").is_success


def test_ctrl_c_hands_the_job_back_leaves_no_process_and_keeps_the_data(served, long_clip, clip):
    finished = served.score(clip)
    processes = served.program.descendants()
    socket_folder = (served.data_dir / "redis" / "redis.sock").resolve().parent
    job = start_job(served, long_clip)

    assert served.program.stop(signal.SIGINT) == 0
    eventually(lambda: not any(map(is_running, processes)), 10)
    assert "Job handed back" in served.program.log
    assert not socket_folder.exists()

    served.program.start()
    served.wait_until_up()
    assert served.get(finished["links"]["self"]) == finished
    assert served.wait(job["id"], lambda job: job["attempts"] == 2)["status"] != "failed"


def test_even_sigkill_leaves_no_process(served):
    processes = served.program.descendants()
    socket_path = (served.data_dir / "redis" / "redis.sock").resolve()
    assert len(processes) >= 4
    served.program.kill()
    eventually(lambda: not any(map(is_running, processes)), 30)
    assert not socket_path.parent.exists()


def test_a_port_in_use_stops_serve_with_the_cause(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = run_bipoco("serve", DATA_DIR=tmp_path, PORT=taken.getsockname()[1])
    assert outcome.returncode == 1
    assert "BIPOCO_PORT" in outcome.stderr
    assert "Traceback" not in outcome.stderr


def test_a_worker_whose_models_cannot_load_stops_with_the_cause(tmp_path, service):
    (tmp_path / "broken.onnx").write_text("not a model")
    outcome = run_bipoco("worker", DATA_DIR=service.data_dir, PREDICTOR=tmp_path / "broken.onnx")
    assert outcome.returncode == 1
    assert "broken.onnx" in outcome.stderr
    assert "Traceback" not in outcome.stderr


@pytest.mark.parametrize("command", [["gateway"], ["worker", "--check"]])
def test_a_single_role_needs_a_redis(tmp_path, command):
    outcome = run_bipoco(*command, DATA_DIR=tmp_path)
    assert outcome.returncode == 1
    assert "BIPOCO_REDIS_URL" in outcome.stderr


def test_redis_cluster_is_refused_at_the_start(tmp_path):
    with RedisServer(tmp_path, cluster_enabled="yes", cluster_port=free_port()) as redis:
        for command in ("doctor", "gateway", "worker"):
            outcome = run_bipoco(command, DATA_DIR=tmp_path, REDIS_URL=redis.url, PORT=free_port())
            assert outcome.returncode == 1
            assert "Redis Cluster" in outcome.stdout + outcome.stderr
