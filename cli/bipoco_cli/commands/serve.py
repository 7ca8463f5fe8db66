"""Run the service, whole or one role at a time."""

import os
import socket
from contextlib import ExitStack
from typing import Annotated

import typer

from bipoco.errors import BipocoError
from bipoco_cli import options
from bipoco_cli.console import console

app = typer.Typer()


@app.command()
def serve(_scorer_file: options.ScorerFile = None) -> None:
    """Run the gateway and one worker, and Redis too unless BIPOCO_REDIS_URL is set."""
    from bipoco_service.settings import GatewaySettings

    settings = GatewaySettings()
    console.print(f"Starting BiPOCO at {settings.url} with its data in {settings.data_dir}", soft_wrap=True)
    _supervise(gateway=True, worker=True, own_redis=settings.redis_url is None)


@app.command()
def gateway() -> None:
    """Run only the HTTP API and the review page."""
    _supervise(gateway=True)


@app.command()
def worker(
    check: Annotated[
        bool, typer.Option("--check", help="Only tell whether this host has a warm worker.")
    ] = False,
    _scorer_file: options.ScorerFile = None,
) -> None:
    """Run only a worker."""
    if check:
        _check_worker()
    else:
        _supervise(worker=True)


@app.command()
def doctor() -> None:
    """Show the device really in use, the models, Redis and the file store. Exits with 1 on a problem."""
    from bipoco_cli.checkup import examine

    findings = list(examine())
    for finding in findings:
        print(f"{finding.verdict:8} {finding.subject:11} {finding.detail}")
    if any(finding.verdict == "problem" for finding in findings):
        raise typer.Exit(1)


def _supervise(*, gateway: bool = False, worker: bool = False, own_redis: bool = False) -> None:
    from bipoco.settings import ModelSettings
    from bipoco_service.settings import GatewaySettings
    from bipoco_store.disk import warn_if_disk_is_low
    from bipoco_store.logs import configure_logs
    from bipoco_store.processes.local_redis import local_redis
    from bipoco_store.processes.socket_folder import socket_folder
    from bipoco_store.processes.supervisor import Supervisor, python_program
    from bipoco_store.settings import ServiceSettings
    from bipoco_worker.programs import start_worker

    # Read here as well as in the programs, so that a wrong setting gets one plain message.
    settings = GatewaySettings() if gateway else ServiceSettings()
    if worker:
        ModelSettings()
    configure_logs(settings)
    warn_if_disk_is_low(settings)
    with ExitStack() as cleanup:
        redis = cleanup.enter_context(local_redis(settings)) if own_redis else None
        sockets = cleanup.enter_context(socket_folder()) if worker else None
        supervisor = cleanup.enter_context(Supervisor())
        if redis:
            redis.start(supervisor)
            os.environ["BIPOCO_REDIS_URL"] = redis.url
        if gateway:
            supervisor.start(python_program("gateway", "bipoco_service"))
        if sockets:
            start_worker(supervisor, sockets)
        supervisor.watch()


def _check_worker() -> None:
    from redis import RedisError

    from bipoco_store.connection import connect
    from bipoco_store.presence import warm_workers
    from bipoco_store.settings import ServiceSettings

    try:
        hosts = [each.host for each in warm_workers(connect(ServiceSettings()))]
    except RedisError as error:
        raise BipocoError(f"Redis can't be reached: {error}") from error
    if socket.gethostname() not in hosts:
        raise BipocoError("No worker on this host has its models loaded.")
