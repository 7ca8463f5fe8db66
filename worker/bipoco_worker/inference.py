"""`python -m bipoco_worker.inference`: a worker's one copy of the networks, for its clips and cameras."""

import logging
import os
import sys

from bipoco.errors import BipocoError
from bipoco.networks.cpus import scoring_processes
from bipoco.networks.loading import Networks
from bipoco.networks.sharing.server import serve
from bipoco.settings import ModelSettings
from bipoco_store.logs import configure_logs
from bipoco_store.processes.pulse import start_pulse
from bipoco_store.settings import ServiceSettings
from bipoco_worker.programs import process_count_file

log = logging.getLogger("bipoco_worker")


def main() -> None:
    settings, models = ServiceSettings(), ModelSettings()
    configure_logs(settings)
    assert models.inference_socket
    count_file = process_count_file(models.inference_socket)

    def on_ready(networks: Networks) -> None:
        count = settings.processes or scoring_processes(models, networks.device)
        count_file.with_suffix(".new").write_text(str(count))
        count_file.with_suffix(".new").replace(count_file)
        start_pulse()
        log.info("Models loaded", extra={"device": str(networks.device), "processes": count})

    try:
        serve(models.inference_socket, models, on_ready)
    except (BipocoError, OSError) as error:
        log.error("%s", error)
        sys.exit(1 if count_file.exists() else os.EX_CONFIG)  # What has worked once is worth starting again.


if __name__ == "__main__":
    main()
