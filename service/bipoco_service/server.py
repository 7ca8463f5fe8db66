"""Listen, and serve the gateway."""

import gc
import logging
import socket
from contextlib import suppress

import uvicorn
from redis import RedisError

from bipoco.errors import BipocoError
from bipoco_service.app import create_app
from bipoco_service.settings import GatewaySettings
from bipoco_store.connection import connect, refuse_cluster
from bipoco_store.logs import configure_logs
from bipoco_store.processes.pulse import start_pulse
from bipoco_store.processes.supervisor import give_up_on_setup_errors

SHUTDOWN_PATIENCE_S = 2


def listen(settings: GatewaySettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise BipocoError(f"Can't listen on {settings.url}; check BIPOCO_PORT. {error.strerror}.") from error
    # Connections inherit it. Otherwise a body waits 40 ms for the client to acknowledge its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def main() -> None:
    settings = GatewaySettings()
    configure_logs(settings)
    gc.set_threshold(20_000)  # At Python's 700, collecting takes most of the time for a page of poses.
    with give_up_on_setup_errors():
        with suppress(RedisError):  # Requests get 503 until it is there.
            refuse_cluster(connect(settings))
        app = create_app(settings)
        listener = listen(settings)
    start_pulse()
    logging.getLogger("bipoco_service").info("Listening on %s", settings.url)
    # No access log: addresses carry file names, which would outlive a delete.
    config = uvicorn.Config(
        app, log_config=None, access_log=False, timeout_graceful_shutdown=SHUTDOWN_PATIENCE_S
    )
    uvicorn.Server(config).run([listener])
