"""`python -m bipoco_worker LANE`: one of the processes that `bipoco worker` keeps running."""

import logging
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


def _load_scoring() -> tuple[Perform, WarmWorker]:
    from bipoco.pipeline import VideoScorer
    from bipoco_worker.work.scoring import perform_scoring

    scorer = VideoScorer()
    scorer.networks.warm_up()
    logging.getLogger("bipoco_worker").info("Models loaded", extra={"device": scorer.device})
    return partial(perform_scoring, scorer), WarmWorker(device=scorer.device)


def main(lane: Lane) -> None:
    settings = ServiceSettings()
    configure_logs(settings)
    with give_up_on_setup_errors():
        backend = Backend(settings)
        perform, warm = _load_scoring() if lane is Lane.SCORING else (_perform_without_networks, None)
    run_lane(backend, lane, perform, warm)


if __name__ == "__main__":
    main(Lane(sys.argv[1]))
