"""`python -m bipoco_worker LANE`: one of the two processes that `bipoco worker` keeps running."""

import logging
import sys
from functools import partial

from bipoco_store.backend import Backend
from bipoco_store.jobs.job import Lane
from bipoco_store.logs import configure_logs
from bipoco_store.processes.supervisor import give_up_on_setup_errors
from bipoco_store.settings import ServiceSettings
from bipoco_worker.work.lane import run_lane


def main(lane: Lane) -> None:
    settings = ServiceSettings()
    configure_logs(settings)
    with give_up_on_setup_errors():
        backend = Backend(settings)
        if lane is Lane.MEDIA:
            from bipoco_worker.work.media import perform_media

            work = partial(run_lane, backend, lane, perform_media)
        else:
            from bipoco.pipeline import VideoScorer
            from bipoco_worker.work.scoring import perform_scoring

            scorer = VideoScorer()
            logging.getLogger("bipoco_worker").info("Models loaded", extra={"device": scorer.device})
            work = partial(run_lane, backend, lane, partial(perform_scoring, scorer), scorer.device)
    work()


if __name__ == "__main__":
    main(Lane(sys.argv[1]))
