"""How much does one inference process answer for several clients, and what does sharing cost?

    python benchmarks/inference.py [--clients N] [--rounds N] [--without-networks]

Each round is one detection and eight poses. `--without-networks` answers at once, with a GPU's batch sizes,
which leaves only the work in Python and the socket: the most that any GPU could be fed.
"""

import argparse
import json
import multiprocessing
import resource
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from bipoco.networks.choosing import GPU_BATCHES
from bipoco.networks.sharing.client import remote_models
from bipoco.networks.sharing.server import serve
from bipoco.settings import ModelSettings

POSES_PER_ROUND = 8


def answer_at_once(_session, inputs: dict) -> list[np.ndarray]:
    count, height = inputs["images"].shape[:2]
    shapes = {256: [(39, 5), ()], 160: [(768,)]}.get(height, [(100, 92), (100, 4)])
    return [np.zeros((count, *shape), np.float32) for shape in shapes]


def ask(socket: Path, rounds: int) -> tuple[float, float, float]:
    """When it started and ended, and its CPU time."""
    models, noise = remote_models(socket), np.random.default_rng(0)
    picture, crop = (noise.integers(0, 255, shape, np.uint8) for shape in ((352, 640, 3), (256, 256, 3)))
    start_s, start_cpu_s = time.monotonic(), time.process_time()
    for _ in range(rounds):
        models.detector.runner.run([picture])
        models.pose.runner.run([crop] * POSES_PER_ROUND)
    return start_s, time.monotonic(), time.process_time() - start_cpu_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clients", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--without-networks", action="store_true")
    arguments = parser.parse_args()
    if arguments.without_networks:
        patch("bipoco.networks.sessions.OnnxSession.run", answer_at_once).start()
        patch("bipoco.networks.choosing._batching", lambda network, _: (GPU_BATCHES[network], 1)).start()

    clients = ProcessPoolExecutor(arguments.clients, multiprocessing.get_context("spawn"))
    with TemporaryDirectory(dir="/tmp") as folder, clients:
        socket, ready = Path(folder, "inference"), threading.Event()
        threading.Thread(
            target=serve, args=[socket, ModelSettings(), lambda _: ready.set()], daemon=True
        ).start()
        ready.wait()
        start_cpu_s = time.process_time()
        timings = clients.map(partial(ask, socket), [arguments.rounds] * arguments.clients)
        starts_s, ends_s, clients_cpu_s = zip(*timings, strict=True)
        server_cpu_s = time.process_time() - start_cpu_s
    rounds = arguments.rounds * arguments.clients
    report = {
        "rounds_per_s": rounds / (max(ends_s) - min(starts_s)),
        "server_cpu_ms_per_round": 1000 * server_cpu_s / rounds,
        "client_cpu_ms_per_round": 1000 * sum(clients_cpu_s) / rounds,
        "server_peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000,
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
