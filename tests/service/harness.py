"""Start real BiPOCO processes on loopback, and talk to them. The benchmarks use this too."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
from redis import Redis, RedisError

from bipoco_store.processes.local_redis import DURABLE_CONFIG, find_redis_server

PATIENCE_S = 300
ENDED = ("succeeded", "failed", "canceled")
BIPOCO = [sys.executable, "-m", "bipoco_cli"]

_INHERITED_SETTINGS = ("BIPOCO_MODEL_DIR", "BIPOCO_THREADS", "BIPOCO_DEVICE")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(condition, patience_s=PATIENCE_S, pause_s=0.05):
    """The first true value of `condition()`, which may fail while a server is still starting."""
    deadline = time.monotonic() + patience_s
    while True:
        with suppress(httpx.TransportError, RedisError):
            if value := condition():
                return value
        assert time.monotonic() < deadline, f"still not so after {patience_s} s"
        time.sleep(pause_s)


def environment(settings):
    """Settings are named without BIPOCO_, except for AWS's own."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _INHERITED_SETTINGS or not name.startswith(("BIPOCO_", "AWS_"))
    }
    named = {
        name if name.startswith("AWS_") else f"BIPOCO_{name}": str(value) for name, value in settings.items()
    }
    return inherited | {"AWS_EC2_METADATA_DISABLED": "true"} | named


def run_bipoco(*arguments, **settings):
    return subprocess.run(
        [*BIPOCO, *arguments], env=environment(settings), capture_output=True, text=True, timeout=PATIENCE_S
    )


class Program:
    """A process that can be killed and started again."""

    def __init__(self, command, log_path, **settings):
        self._command, self._settings = [str(word) for word in command], settings
        self.log_path = Path(log_path)
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()

    def start(self):
        with self.log_path.open("a") as log:
            self.process = subprocess.Popen(
                self._command, env=environment(self._settings), stdout=log, stderr=log
            )

    def stop(self, signal_number=signal.SIGTERM):
        self.process.send_signal(signal_number)
        return self.process.wait(PATIENCE_S)

    def kill(self):
        self.stop(signal.SIGKILL)

    @property
    def log(self):
        return self.log_path.read_text()

    def descendants(self):
        """The command line of each process under this one, by its id."""
        table = subprocess.check_output(["ps", "-A", "-ww", "-o", "pid=,ppid=,args="], text=True)
        rows = [line.split(None, 2) for line in table.splitlines()]
        found, parents = {}, {self.process.pid}
        while parents:
            children = {int(pid): command for pid, parent, command in rows if int(parent) in parents}
            found |= children
            parents = set(children)
        return found

    def children(self, words):
        return eventually(lambda: [pid for pid, line in self.descendants().items() if words in line])

    def child(self, words):
        return self.children(words)[0]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip() != "" and not state.strip().startswith("Z")


@contextmanager
def paused(pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in pids:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


class Api:
    def __init__(self, url, key=None):
        self.url = url
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self.client = httpx.Client(base_url=url, headers=headers, timeout=PATIENCE_S)

    def get(self, address, **query):
        return self.client.get(address, params=query).raise_for_status().json()

    def post_file(self, path, headers=None, **query):
        with Path(path).open("rb") as file:
            return self.client.post("/v1/jobs", files={"file": file}, params=query, headers=headers)

    def upload(self, path, **query):
        response = self.post_file(path, **query)
        assert response.status_code == 202, response.text
        return response.json()

    def wait(self, job_id, until=lambda job: job["status"] in ENDED, **waiting):
        def look():
            response = self.client.get(f"/v1/jobs/{job_id}")
            if response.status_code == 503:
                return None
            job = response.raise_for_status().json()
            return job if until(job) else None

        return eventually(look, **waiting)

    def score(self, path, **query):
        job = self.wait(self.upload(path, **query)["id"])
        assert job["status"] == "succeeded", job["error"]
        return job


class Service(Api):
    """`bipoco serve`, or with `role="gateway"` only that."""

    def __init__(self, folder, role="serve", **settings):
        self.settings = {"DATA_DIR": Path(folder) / "data", "PORT": free_port(), **settings}
        self.data_dir = Path(self.settings["DATA_DIR"])
        super().__init__(f"http://127.0.0.1:{self.settings['PORT']}", settings.get("API_KEY"))
        self.program = Program([*BIPOCO, role], Path(folder) / f"{role}.log", **self.settings)
        self._probe = "/readyz" if role == "serve" else "/healthz"

    def wait_until_up(self):
        def is_up():
            assert self.program.process.poll() is None, self.program.log
            return self.client.get(self._probe).is_success

        eventually(is_up)

    def stored_files(self):
        folders = (self.data_dir / "files", self.data_dir / "tmp")
        return [
            Path(parent, name) for folder in folders for parent, _, names in os.walk(folder) for name in names
        ]


@contextmanager
def running_service(folder, role="serve", **settings):
    service = Service(folder, role, **settings)
    with service.program, service.client:
        service.wait_until_up()
        yield service


class RedisServer(Program):
    """A durable Redis, as an operator would run it. Without `url` and `options`, on a free port."""

    def __init__(self, folder, url=None, **options):
        self.folder = Path(folder) / "redis"
        self.folder.mkdir(parents=True)
        port = free_port()
        self.url = url or f"redis://127.0.0.1:{port}"
        config = {
            **DURABLE_CONFIG,
            "save": "",
            "bind": "127.0.0.1",
            "port": port,
            "dir": self.folder,
            **options,
        }
        words = [word for name, value in config.items() for word in (f"--{name.replace('_', '-')}", value)]
        self.client = Redis.from_url(self.url)
        super().__init__([find_redis_server(), *words], Path(folder) / "redis.log")
        eventually(self.client.ping)


class Cluster(ExitStack):
    """Redis, a gateway and workers as separate programs, as Compose runs them."""

    def __init__(self, folder, redis=None, **settings):
        super().__init__()
        self._folder = Path(folder)
        self.redis = self.enter_context(redis or RedisServer(folder))
        self.gateway = Service(folder, "gateway", REDIS_URL=self.redis.url, **settings)
        self.enter_context(self.gateway.program)
        self.enter_context(self.gateway.client)
        self.workers = []

    def __enter__(self):
        try:
            self.gateway.wait_until_up()
        except BaseException:
            self.close()
            raise
        return self

    def add_worker(self, command=(*BIPOCO, "worker"), **settings):
        log_path = self._folder / f"worker-{len(self.workers)}.log"
        self.workers.append(
            self.enter_context(Program(command, log_path, **self.gateway.settings | settings))
        )
        return self.workers[-1]

    def wait_for_workers(self, count):
        eventually(lambda: self.gateway.client.get("/readyz").json().get("workers") == count)
