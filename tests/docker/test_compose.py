"""Checks that need no Docker engine: Compose renders the files, and Redis runs with what they give it."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
import redis

from bipoco.settings import ModelSettings
from bipoco_service.settings import GatewaySettings
from bipoco_store.connection import connect
from bipoco_store.settings import ServiceSettings

ROOT = Path(__file__).resolve().parents[2]
BASE, CPU, TLS, S3 = "docker-compose.yml", *(f"docker/compose.{name}.yml" for name in ("cpu", "tls", "s3"))
REMOTE = "docker/compose.remote-worker.yml"
VARIABLES = {
    "BIPOCO_API_KEY": "key",
    "BIPOCO_REDIS_PASSWORD": "0123abcd",
    "BIPOCO_REDIS_PUBLISH": "127.0.0.1:6380",
    "BIPOCO_REDIS_ADDRESS": "localhost:6380",
    "BIPOCO_S3_URL": "s3://footage/bipoco",
}


def render(*files, without=None):
    program = shutil.which("docker-compose")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs docker-compose on PATH")
    options = [word for file in files for word in ("-f", file)]
    done = subprocess.run(
        [program, "--env-file", os.devnull, *options, "config", "--format", "json"],
        cwd=ROOT,
        env={name: value for name, value in VARIABLES.items() if name != without},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise ValueError(done.stderr)
    return json.loads(done.stdout)["services"]


def gpus(service):
    return service["deploy"]["resources"].get("reservations", {}).get("devices", [])


def test_by_default_only_the_gateway_is_published_and_only_on_loopback():
    services = render(BASE)
    published = {name: [port["host_ip"] for port in each.get("ports", [])] for name, each in services.items()}
    assert published == {"gateway": ["127.0.0.1"], "worker": [], "redis": []}


def test_workers_share_the_gateways_files_and_can_be_scaled():
    services = render(BASE)
    worker = services["worker"]
    assert worker["volumes"] == services["gateway"]["volumes"]
    assert not {"container_name", "hostname", "ports"} & set(worker)
    assert "BIPOCO_API_KEY" not in worker["environment"]


@pytest.mark.parametrize("files", [[BASE], [REMOTE]])
def test_the_cpu_override_asks_for_no_gpu(files):
    assert gpus(render(*files)["worker"])[0]["capabilities"] == ["gpu"]
    worker = render(*files, CPU)["worker"]
    assert (gpus(worker), worker["build"]["target"]) == ([], "worker-cpu")


@pytest.mark.parametrize(
    ("files", "variable"),
    [
        ([BASE], "BIPOCO_API_KEY"),
        ([BASE, TLS], "BIPOCO_REDIS_PASSWORD"),
        ([BASE, TLS], "BIPOCO_REDIS_PUBLISH"),
        ([BASE, S3], "BIPOCO_S3_URL"),
        ([REMOTE], "BIPOCO_REDIS_ADDRESS"),
    ],
)
def test_nothing_starts_without_its_required_settings(files, variable):
    with pytest.raises(ValueError, match=variable):
        render(*files, without=variable)


@pytest.mark.parametrize("files", [[BASE, CPU, TLS, S3], [REMOTE]])
def test_the_files_name_only_settings_targets_and_paths_that_exist(files):
    known = {
        f"BIPOCO_{name.upper()}" for each in (GatewaySettings, ModelSettings) for name in each.model_fields
    }
    for service in render(*files).values():
        assert {name for name in service.get("environment", {}) if name.startswith("BIPOCO_")} <= known
        if build := service.get("build"):
            dockerfile = Path(build["context"], build["dockerfile"]).read_text()
            assert f" AS {build['target']}\n" in dockerfile
            for line in re.findall(r"^COPY (?!--from)(.*) \S+$", dockerfile, re.MULTILINE):
                for source in line.split():
                    assert Path(build["context"], source).exists()
                    assert f"!{source}\n" in (ROOT / ".dockerignore").read_text()


def test_a_remote_worker_reaches_redis_only_with_tls_and_the_password(tmp_path):
    subprocess.run(
        [ROOT / "docker/make-certificate.sh", "localhost", tmp_path], check=True, capture_output=True
    )
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    local = {
        "/etc/redis.conf": str(ROOT / "docker/redis.conf"),
        "/run/secrets/redis_cert": str(tmp_path / "redis.crt"),
        "/run/secrets/redis_key": str(tmp_path / "redis.key"),
        "6379": port,
        "6380": port,
    }

    def here(text):
        return re.sub("|".join(local), lambda found: local[found[0]], text)

    service = render(BASE, TLS)["redis"]
    url = here(render(REMOTE)["worker"]["environment"]["BIPOCO_REDIS_URL"])
    health_check = here(service["healthcheck"]["test"][1]).replace("redis-cli", f"redis-cli -p {port}")
    environment = {**os.environ, **service["environment"]}
    command = [*map(here, service["command"]), "--bind", "127.0.0.1"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 30
            while subprocess.run(health_check, shell=True, env=environment, check=False).returncode:
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            client = connect(ServiceSettings(redis_url=url))
            assert client.config_get("append*")["appendfsync"] == "always"
            for wrong in (url.replace("0123abcd", "guess"), f"redis://:0123abcd@localhost:{port}"):
                with pytest.raises(redis.ConnectionError):
                    redis.Redis.from_url(wrong, retry=None).ping()
        finally:
            server.kill()
