"""The Redis that `bipoco serve` runs for itself: durable, and reachable only by a private Unix socket."""

import fcntl
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from redis import Redis, RedisError

from bipoco.errors import BipocoError
from bipoco_store.processes.supervisor import Program, Supervisor
from bipoco_store.settings import ServiceSettings

MAX_SOCKET_PATH_BYTES = 100
"""Linux allows 107 and macOS 103."""

DURABLE_CONFIG = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}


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
        supervisor.start(Program("Redis server", [find_redis_server(), *options], self._remove_half_rewrites))
        if not supervisor.wait_until(self._answers):
            raise BipocoError(f"Redis could not start. Its log is {log_file}.")

    def _remove_half_rewrites(self) -> None:
        # Redis leaves these behind when it is killed, with copies of what may be deleted later.
        for leftover in self._folder.glob("temp-*"):
            leftover.unlink()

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
            # Not $TMPDIR, which may be as long. The link lets other commands find the socket.
            socket = Path(
                cleanup.enter_context(TemporaryDirectory(prefix="bipoco-", dir="/tmp")), socket.name
            )
            settings.redis_socket.symlink_to(socket)
        yield LocalRedis(settings.redis_dir, socket.resolve())
