"""A supervised worker whose jobs misbehave as their names say. Real clips can't be made to do so."""

import ctypes
import os
import signal
import sys
import time

import numpy as np

from bipoco.results.frames import FrameScores
from bipoco.results.result import ModelInfo, Result, VideoInfo
from bipoco_store.backend import Backend
from bipoco_store.jobs.job import Lane
from bipoco_store.logs import configure_logs
from bipoco_store.presence import WarmWorker
from bipoco_store.processes.supervisor import Program, Supervisor
from bipoco_store.settings import ServiceSettings
from bipoco_worker.work.lane import run_lane

COMMAND = [sys.executable, __file__]
SILENCE_S = 4


def result_with(scores):
    """One person, with the given score in each frame."""
    frame = np.arange(len(scores))
    frames = FrameScores.from_people(frame / 25, frame, np.ones_like(frame), np.asarray(scores, np.float32))
    return Result(VideoInfo(160, 120, len(frame), 25, len(frame) / 25), ModelInfo("test", "1", "cpu"), frames)


def misbehave(task):
    task.fetch(task.job.input_key())
    match task.job.name:
        case "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            while True:
                ctypes.PyDLL(None).sleep(3600)  # Holds the GIL, as the worst native code would.
        case "stall":
            time.sleep(3600)
        case "bug":
            raise ZeroDivisionError
        case "slow":
            for step in range(40):
                task.on_progress(step / 40)
                time.sleep(0.1)
    task.output.write_bytes(b"tracks")
    return result_with([0.1, 0.9])


if __name__ == "__main__":
    if sys.argv[1:] == ["lane"]:
        configure_logs(ServiceSettings())
        run_lane(Backend(ServiceSettings()), Lane.SCORING, misbehave, WarmWorker(device="cpu"))
    with Supervisor(SILENCE_S) as supervisor:
        supervisor.start(Program("faulty worker", [*COMMAND, "lane"]))
        supervisor.watch()
