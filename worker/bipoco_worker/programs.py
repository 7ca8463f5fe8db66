"""The processes that make up one worker."""

import os
from pathlib import Path

from bipoco_store.jobs.job import Lane
from bipoco_store.processes.supervisor import Program, Supervisor, python_program
from bipoco_store.record import new_id


def process_count_file(socket: Path) -> Path:
    """Where the inference process says, once it knows its device, how many clips to score at a time."""
    return socket.with_name("processes")


def start_worker(supervisor: Supervisor, sockets: Path) -> None:
    """Returns when all are started, which is once the networks have run."""
    socket, worker_id = sockets / "inference.sock", new_id()
    os.environ["BIPOCO_INFERENCE_SOCKET"] = str(socket)
    inference = python_program("inference process", "bipoco_worker.inference")

    def lane_program(lane: Lane) -> Program:
        relies_on = inference if lane is Lane.SCORING else None
        return python_program(f"{lane} worker", "bipoco_worker", lane, worker_id, relies_on=relies_on)

    watcher = python_program("camera watcher", "bipoco_worker.live")
    supervisor.start(inference)
    supervisor.start(*map(lane_program, Lane), watcher)
    count_file = process_count_file(socket)
    if supervisor.watch(until=count_file.exists):
        count = int(count_file.read_text())
        # A watcher's cameras share one interpreter, so many cores need several watchers.
        supervisor.start_beside(*[lane_program(Lane.SCORING)] * (count - 1), *[watcher] * (count // 2 - 1))
