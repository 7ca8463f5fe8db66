"""The Redis that `bipoco serve` runs for itself: durable, and reachable only by a private Unix socket."""

import fcntl
import logging
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from redis import Redis, RedisError

from bipoco.errors import BipocoError
from bipoco_store.connection import TIMEOUT_S
from bipoco_store.errors import DiskFullError
from bipoco_store.processes import redis_reserve
from bipoco_store.processes.socket_folder import socket_folder
from bipoco_store.processes.supervisor import Program, Supervisor
from bipoco_store.settings import ServiceSettings

log = logging.getLogger(__name__)

REPAIR_SCRIPT = Path(__file__).with_name("repair-redis-log.sh")

MAX_SOCKET_PATH_BYTES = 100
"""Linux allows 107 and macOS 103."""

DURABLE_CONFIG = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}

_DAMAGE = re.compile(rb"append only file|AOF|RDB")
"""Redis names its files only when it can't load them."""


def find_redis_server() -> str:
    search_path = os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
    if found := shutil.which("redis-server", path=search_path):
        return str(Path(found).absolute())
    raise BipocoError(
        "redis-server was not found. Install it (apt install redis-server, brew install redis, "
        "or conda install -c conda-forge redis-server), or set BIPOCO_REDIS_URL."
    )


class LocalRedis:
    def __init__(self, folder: Path, socket: Path) -> None:
        self._folder = folder
        self._socket = socket
        self.url = f"unix://{quote(str(socket))}"

    def start(self, supervisor: Supervisor) -> None:
        log_file = self._folder / "redis.log"
        config = {
            **DURABLE_CONFIG,
            "save": "",
            "port": "0",
            "unixsocket": str(self._socket),
            "unixsocketperm": "600",
            "dir": str(self._folder),
            "logfile": str(log_file),
            "loglevel": "warning",
        }
        options = [word for name, value in config.items() for word in (f"--{name}", value)]
        logged_before = log_file.stat().st_size if log_file.exists() else 0
        supervisor.start(Program("Redis server", [find_redis_server(), *options], self._tidy_after_crash))
        if supervisor.wait_until(self._answers):
            redis = Redis.from_url(self.url, socket_timeout=TIMEOUT_S)
            threading.Thread(target=redis_reserve.guard, args=(redis, self._folder), daemon=True).start()
            return
        if shutil.disk_usage(self._folder).free < redis_reserve.LAST_BYTES:
            raise DiskFullError(self._folder)
        if log_file.exists() and _DAMAGE.search(log_file.read_bytes()[logged_before:]):
            manifest = self._folder / "appendonlydir" / "appendonly.aof.manifest"
            raise BipocoError(
                f"Redis's data in {self._folder} is damaged; {log_file.name} there says where. Restore the "
                "data folder from a backup. Without one, copy the folder and run "
                f"`redis-check-aof --fix {shlex.quote(str(manifest))}`, which drops every change after the "
                "damage."
            )
        raise BipocoError(f"Redis could not start. Its log is {log_file}.")

    def _tidy_after_crash(self) -> None:
        repair = subprocess.run(["/bin/sh", REPAIR_SCRIPT, self._folder], capture_output=True, text=True)
        if report := (repair.stdout + repair.stderr).strip():
            log.warning("%s", report)
        # Redis leaves these behind when it is killed, with copies of what may be deleted later.
        for leftover in self._folder.glob("temp-*"):
            leftover.unlink()
        redis_reserve.top_up(self._folder)

    def _answers(self) -> bool:
        try:
            with Redis.from_url(self.url) as redis:
                return bool(redis.ping())
        except RedisError:
            return False


@contextmanager
def local_redis(settings: ServiceSettings) -> Iterator[LocalRedis]:
    """Reserve the data folder and a socket for a Redis."""
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    settings.redis_dir.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as cleanup:
        try:
            lock = cleanup.enter_context((settings.redis_dir / "in-use").open("w"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BipocoError(f"Another `bipoco serve` is using {settings.data_dir}.") from None
        socket = settings.redis_socket
        socket.unlink(missing_ok=True)
        cleanup.callback(socket.unlink, missing_ok=True)
        if len(bytes(socket.resolve())) > MAX_SOCKET_PATH_BYTES:
            socket = cleanup.enter_context(socket_folder()) / socket.name
            settings.redis_socket.symlink_to(socket)  # For other commands to find it.
        yield LocalRedis(settings.redis_dir, socket.resolve())
