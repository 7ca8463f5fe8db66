"""A gateway and two workers that share no disk: only S3, and Redis with a password and TLS."""

import os
import shutil
import subprocess

import pytest

from tests.service.harness import Cluster, RedisServer, eventually, free_port, run_bipoco
from tests.service.s3_server import BUCKET, S3Server


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    if not shutil.which("weed"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs SeaweedFS's `weed` on PATH")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        with S3Server(tmp_path_factory.mktemp("s3")) as server:
            yield server


def guarded_redis(folder):
    key, certificate, port = folder / "redis.key", folder / "redis.crt", free_port()
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=redis -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = {"tls_port": port, "tls_key_file": key, "tls_cert_file": certificate, "tls_auth_clients": "no"}
    url = f"rediss://:hunter2@127.0.0.1:{port}?ssl_ca_certs={certificate}"
    return RedisServer(folder, url, port=0, requirepass="hunter2", **tls)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, s3):
    folder = tmp_path_factory.mktemp("machines")
    with Cluster(folder, guarded_redis(folder), **s3.settings) as cluster:
        for name in ("north", "south"):
            cluster.add_worker(DATA_DIR=folder / name)
        cluster.wait_for_workers(2)
        yield cluster


def test_both_workers_score_and_everything_is_served_from_s3(cluster, s3, clip, avi_clip):
    api = cluster.gateway
    jobs = []
    while not all('"kind": "score"' in worker.log for worker in cluster.workers):
        assert len(jobs) < 20
        jobs += [api.wait(job["id"]) for job in [api.upload(clip), api.upload(avi_clip)]]
    playable, avi = jobs[:2]

    assert {job["status"] for job in jobs} == {"succeeded"}
    assert api.get(playable["links"]["tracks"])["tracks"] == []
    assert api.client.get(playable["links"]["thumbnail"]).content.startswith(b"\xff\xd8")
    api.wait(avi["id"], lambda job: job["playback"] == "ready")
    assert b"ftyp" in api.client.get(avi["links"]["video"]).content[:12]
    assert len(s3.keys(avi["id"])) == 4
    assert not [path for path in api.stored_files() if "files" in path.parts]


def test_ranges_are_read_from_s3(cluster, clip):
    address, content = cluster.gateway.upload(clip)["links"]["video"], clip.read_bytes()
    ranges = {"10-99": content[10:100], "500-": content[500:], "-20": content[-20:], "0-99999999": content}
    for byte_range, expected in ranges.items():
        part = cluster.gateway.client.get(address, headers={"Range": f"bytes={byte_range}"})
        assert (part.status_code, part.content) == (206, expected)
    assert cluster.gateway.client.get(address, headers={"Range": "bytes=99999999-"}).status_code == 416


def test_delete_empties_the_jobs_part_of_the_bucket(cluster, s3, clip):
    job = cluster.gateway.score(clip)
    s3.client.create_multipart_upload(Bucket=BUCKET, Key=f"bipoco/{job['id']}/video/half-stored")
    assert cluster.gateway.client.delete(job["links"]["self"]).status_code == 204
    assert s3.keys(job["id"]) == []
    assert not s3.client.list_multipart_uploads(Bucket=BUCKET).get("Uploads")
    assert s3.client.get_object(Bucket=BUCKET, Key="not-ours")["Body"].read() == b"x"


@pytest.mark.parametrize(
    "spoil", [lambda url: url.replace("hunter2", "hunter3"), lambda url: url.split("?")[0]]
)
def test_a_wrong_password_or_an_unknown_certificate_is_reported(cluster, spoil):
    outcome = run_bipoco("worker", "--check", REDIS_URL=spoil(cluster.redis.url))
    assert outcome.returncode == 1
    assert "Redis can't be reached" in outcome.stderr
    assert "hunter" not in outcome.stderr


def test_an_s3_outage_gives_503_and_costs_jobs_no_try(cluster, s3, clip):
    api, worker = cluster.gateway, cluster.workers[0]
    for each in cluster.workers:
        each.stop()
    job = api.upload(clip)
    s3.kill()
    worker.start()

    assert api.post_file(clip).status_code == 503
    eventually(lambda: "Job interrupted" in worker.log)
    assert api.wait(job["id"], lambda job: job["status"] != "running")["status"] == "queued"
    s3.start()
    assert api.wait(job["id"])["status"] == "succeeded"
