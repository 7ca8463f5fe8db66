"""`python -m bipoco_worker LANE WORKER_ID`: one of the processes that `bipoco worker` keeps running."""

import sys
from functools import partial

from bipoco_store.backend import Backend
from bipoco_store.jobs.job import Lane
from bipoco_store.logs import configure_logs
from bipoco_store.presence import WarmWorker
from bipoco_store.processes.supervisor import give_up_on_setup_errors
from bipoco_store.settings import ServiceSettings
from bipoco_worker.work.lane import run_lane
from bipoco_worker.work.task import Outcome, Perform, Task


def _perform_without_networks(task: Task) -> Outcome:
    # Imported on first use, so that a lane that gets no jobs takes little memory.
    if task.job.lane is Lane.MEDIA:
        from bipoco_worker.work.media import perform_media

        return perform_media(task)
    from bipoco_worker.work.prototypes import perform_prototype_job

    return perform_prototype_job(task)


def _load_scoring(settings: ServiceSettings, worker_id: str) -> tuple[Perform, WarmWorker]:
    from bipoco.networks.cpus import scoring_processes, thread_count
    from bipoco.networks.loading import Networks
    from bipoco.pipeline import VideoScorer
    from bipoco.settings import ModelSettings
    from bipoco_worker.work.scoring import perform_scoring

    models = ModelSettings()
    networks = Networks.load(models)  # Waits until the inference process has run them.
    processes = settings.processes or scoring_processes(models, networks.device)
    models.threads = max(1, thread_count(models) // processes)
    scorer = VideoScorer(models, networks)
    return partial(perform_scoring, scorer), WarmWorker(id=worker_id, device=scorer.device)


def main(lane: Lane, worker_id: str) -> None:
    settings = ServiceSettings()
    configure_logs(settings)
    with give_up_on_setup_errors():
        backend = Backend(settings)
        perform, warm = (
            _load_scoring(settings, worker_id) if lane is Lane.SCORING else (_perform_without_networks, None)
        )
    run_lane(backend, lane, perform, warm)


if __name__ == "__main__":
    main(Lane(sys.argv[1]), sys.argv[2])
