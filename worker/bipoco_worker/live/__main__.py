"""`python -m bipoco_worker.live`: the process of a worker that watches cameras."""

from bipoco_store.backend import Backend
from bipoco_store.logs import configure_logs
from bipoco_store.processes.pulse import start_pulse
from bipoco_store.processes.supervisor import give_up_on_setup_errors
from bipoco_store.settings import ServiceSettings
from bipoco_worker.live.watcher import Watcher


def main() -> None:
    settings = ServiceSettings()
    configure_logs(settings)
    with give_up_on_setup_errors():
        backend = Backend(settings)
    start_pulse()
    Watcher(backend).run()


if __name__ == "__main__":
    main()
