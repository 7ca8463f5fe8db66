"""Checks that need no Docker engine: Compose renders the files, and Redis runs with what they give it."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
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

SET_BY_THE_IMAGES = {"BIPOCO_DATA_DIR", "BIPOCO_MODEL_DIR", "BIPOCO_DEVICE", "BIPOCO_HOST", "BIPOCO_PORT"}
S3_VARIABLES = {
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_DEFAULT_REGION",
    "AWS_CA_BUNDLE",
    "AWS_REQUEST_CHECKSUM_CALCULATION",
    "AWS_RESPONSE_CHECKSUM_VALIDATION",
}


def render(*files, without=None, given=None):
    program = shutil.which("docker-compose")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs docker-compose on PATH")
    options = [word for file in files for word in ("-f", file)]
    done = subprocess.run(
        [program, "--env-file", os.devnull, *options, "config", "--format", "json"],
        cwd=ROOT,
        env={name: value for name, value in ((given or {}) | VARIABLES).items() if name != without},
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise ValueError(done.stderr)
    return json.loads(done.stdout)["services"]


def variables_of(*settings):
    return {f"BIPOCO_{name.upper()}" for each in settings for name in each.model_fields}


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
    known = variables_of(GatewaySettings, ModelSettings)
    for service in render(*files).values():
        assert {name for name in service.get("environment", {}) if name.startswith("BIPOCO_")} <= known
        if build := service.get("build"):
            dockerfile = Path(build["context"], build["dockerfile"]).read_text()
            assert f" AS {build['target']}\n" in dockerfile
            for line in re.findall(r"^COPY (?!--from)(.*) \S+$", dockerfile, re.MULTILINE):
                for source in line.split():
                    assert Path(build["context"], source).exists()
                    assert f"!{source}\n" in (ROOT / ".dockerignore").read_text()


@pytest.mark.parametrize(
    ("files", "service", "settings"),
    [
        ([BASE, S3], "gateway", [GatewaySettings]),
        ([BASE, S3], "worker", [ServiceSettings, ModelSettings]),
        ([REMOTE], "worker", [ServiceSettings, ModelSettings]),
    ],
)
def test_every_setting_is_passed_on(files, service, settings):
    names = (
        variables_of(*settings) - SET_BY_THE_IMAGES - {"BIPOCO_REDIS_URL", "BIPOCO_INFERENCE_SOCKET"}
        | S3_VARIABLES
    )
    given = {name: VARIABLES.get(name, "given") for name in names}
    environment = render(*files, given=given)[service]["environment"]
    assert {name: environment.get(name) for name in names} == given


@contextmanager
def running_redis(service, folder, port):
    """The container's own command and health check, with its paths and its port moved here."""
    local = {mount["target"]: mount["source"] for mount in service["volumes"]} | {
        "/data": str(folder),
        "/run/secrets/redis_cert": str(folder / "redis.crt"),
        "/run/secrets/redis_key": str(folder / "redis.key"),
        "redis-cli": f"redis-cli -p {port}",
        "6379": str(port),
        "$$": "$",
    }

    def here(text):
        return re.sub("|".join(map(re.escape, local)), lambda found: local[found[0]], text)

    health_check = here(service["healthcheck"]["test"][1])
    environment = {**os.environ, **service.get("environment", {})}
    listening = [] if "--port" in service["command"] else ["--port", str(port)]
    command = [*map(here, service["entrypoint"] + service["command"]), *listening, "--bind", "127.0.0.1"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 30
            while subprocess.run(health_check, shell=True, env=environment, check=False).returncode:
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            yield
        finally:
            server.kill()


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_redis_starts_with_its_data_after_a_power_cut(tmp_path, port):
    service = render(BASE)["redis"]
    with running_redis(service, tmp_path, port), redis.Redis(port=port) as client:
        client.set("job", "accepted")
    with next(tmp_path.glob("appendonlydir/*.incr.aof")).open("ab") as log:
        log.write(bytes(4096))
    with running_redis(service, tmp_path, port), redis.Redis(port=port) as client:
        assert client.get("job") == b"accepted"
    assert len(list(tmp_path.glob("before-repair-*"))) == 1


def test_a_remote_worker_reaches_redis_only_with_tls_and_the_password(tmp_path, port):
    subprocess.run(
        [ROOT / "docker/make-certificate.sh", "localhost", tmp_path], check=True, capture_output=True
    )
    url = render(REMOTE)["worker"]["environment"]["BIPOCO_REDIS_URL"]
    url = url.replace("6380", str(port)).replace("/run/secrets/redis_cert", str(tmp_path / "redis.crt"))
    with running_redis(render(BASE, TLS)["redis"], tmp_path, port):
        client = connect(ServiceSettings(redis_url=url))
        assert client.config_get("append*")["appendfsync"] == "always"
        for wrong in (url.replace("0123abcd", "guess"), f"redis://:0123abcd@localhost:{port}"):
            with pytest.raises(redis.ConnectionError):
                redis.Redis.from_url(wrong, retry=None).ping()
