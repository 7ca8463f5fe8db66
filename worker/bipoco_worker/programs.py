"""The processes that make up one worker."""

from bipoco_store.jobs.job import Lane
from bipoco_store.processes.supervisor import Program, python_program


def worker_programs() -> list[Program]:
    return [python_program(f"{lane} worker", "bipoco_worker", lane) for lane in Lane]
