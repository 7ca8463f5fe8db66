"""On a small disk of its own, which another program fills."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from redis import RedisError

from bipoco_store.backend import Backend
from bipoco_store.settings import ServiceSettings
from tests.alerts.receivers import HttpReceiver
from tests.cameras.made import live_event
from tests.service.harness import Api, Program, eventually, free_port

MIB = 2**20

# `bipoco serve` without its worker, whose models have no part in this.
SERVE = "from bipoco_cli.commands.serve import _supervise; _supervise(gateway=True, own_redis=True)"


@pytest.fixture
def disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder], capture_output=True
    ).returncode:
        pytest.skip("needs the right to mount a file system")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "recordings").open("ab", buffering=0) as file:
        while file.write(bytes(MIB)):
            pass


def test_falls_are_sent_and_stored_and_all_are_told_of_the_disk(disk, tmp_path):
    port = free_port()
    api = Api(f"http://127.0.0.1:{port}")
    with HttpReceiver() as phone, api.client:
        settings = {
            "DATA_DIR": disk / "data",
            "PORT": port,
            "MIN_FREE_BYTES": 8 * MIB,
            "NOTIFY_URLS": phone.apprise_url,
        }
        with Program([sys.executable, "-c", SERVE], tmp_path / "serve.log", **settings) as program:
            eventually(lambda: api.client.get("/v1/events").is_success, 60)
            store = Backend(ServiceSettings(data_dir=disk / "data", redis_url=None, s3_url=None))
            [log] = (disk / "data").rglob("*.incr.aof")
            eventually(lambda: log.stat().st_blocks * 512 > 4 * MIB, 60)

            def fall(camera):
                fill(disk)
                store.events.save_live(live_event("fall", camera, time.time()), is_new=True)
                eventually(lambda: phone.rings(camera), 60)

            def titles():
                return [ring["title"] for ring in phone.accepted]

            for number in range(5):
                fall(f"room {number}")
            eventually(lambda: "Disk space is low" in titles(), 60)
            refusal = api.client.post("/v1/jobs", content=b"video")
            assert refusal.status_code == 507 and f"The disk at {disk}," in refusal.json()["detail"]
            assert "Starting the Redis server again" not in program.log

            program.kill()
            eventually(lambda: not _answers(store.redis), 60)
            fill(disk)
            program.start()
            assert len(eventually(lambda: api.client.get("/v1/events").json().get("events"), 60)) == 5
            assert f"Disk space is low. The disk at {disk}," in program.log

            while store.redis.info("persistence")["aof_enabled"]:  # Use the reserve up.
                store.redis.set("padding", os.urandom(50_000))
                time.sleep(0.03)
            fall("in memory")
            (disk / "recordings").unlink()
            eventually(lambda: "Disk space is back" in titles(), 60)
            eventually(
                lambda: (
                    (state := store.redis.info("persistence"))["aof_enabled"]
                    and not state["aof_rewrite_in_progress"]
                ),
                60,
            )
            assert "Starting the Redis server again" not in program.log
            program.stop()
            program.start()
            assert len(eventually(lambda: api.client.get("/v1/events").json().get("events"), 60)) == 6
    assert titles().count("Disk space is low") == 1


def _answers(redis):
    with suppress(RedisError):
        return redis.ping()
