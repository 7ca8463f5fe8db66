"""`bipoco watch`: follow a recorder's folder."""

import hashlib
import os
from contextlib import closing
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from bipoco.errors import InputError
from bipoco_cli import options, service_options
from bipoco_cli.console import console
from bipoco_cli.inputs import printable
from bipoco_cli.recorders.names import DateOrder

app = typer.Typer()

_FOLDER = "For a folder"


@app.command()
def watch(
    source: Annotated[str, typer.Argument(metavar="FOLDER", help="Where a recorder puts its files.")],
    profile: Annotated[str | None, typer.Option(help="The name or id of a profile on the service.")] = None,
    aspect: options.Aspect = None,
    rotate: service_options.Rotate = None,
    url: service_options.Url = service_options.DEFAULT_URL,
    api_key: service_options.ApiKey = None,
    camera: Annotated[
        str | None, typer.Option(help="One name for all files, not their folders'.", rich_help_panel=_FOLDER)
    ] = None,
    match: Annotated[
        str | None, typer.Option(metavar="GLOB", help="Only files so named.", rich_help_panel=_FOLDER)
    ] = None,
    since: Annotated[
        datetime | None,
        typer.Option(metavar="DATE", help="Only files written later.", rich_help_panel=_FOLDER),
    ] = None,
    timezone: Annotated[
        str | None,
        typer.Option(
            help="The zone of the times in names. Default: this machine's.", rich_help_panel=_FOLDER
        ),
    ] = None,
    date_order: Annotated[
        DateOrder | None, typer.Option(help="How to read 03-04-2026.", rich_help_panel=_FOLDER)
    ] = None,
    use_mtime: Annotated[
        bool,
        typer.Option(
            "--use-mtime", help="Each file ended when it was last written.", rich_help_panel=_FOLDER
        ),
    ] = False,
    once: Annotated[
        bool, typer.Option("--once", help="Send what is there now, and stop.", rich_help_panel=_FOLDER)
    ] = False,
) -> None:
    """Send a recorder's finished files to the service, each once."""
    from bipoco.video.shape import check_rotate, parse_aspect
    from bipoco_cli.recorders.clock import RecorderClock, parse_zone
    from bipoco_cli.recorders.ledger import Ledger
    from bipoco_cli.recorders.sender import Choices, FolderSender
    from bipoco_service.client import Client
    from bipoco_store.settings import ServiceSettings

    check_rotate(rotate or 0)
    if aspect:
        parse_aspect(aspect)
    folder = Path(source).resolve()
    if not folder.is_dir():
        raise InputError(f"{printable(Path(source))} is not a folder.")
    remark = cache(lambda text: console.print(f"Note: {text}", style="yellow", soft_wrap=True))
    clock = RecorderClock(remark, parse_zone(timezone) if timezone else None, date_order, use_mtime)
    choices = Choices(match, since, camera, profile, aspect, rotate)
    name = hashlib.sha256(os.fsencode(f"{url.rstrip('/')} {folder}")).hexdigest()[:32]
    ledger = Ledger(ServiceSettings().data_dir / "watch" / f"{name}.sqlite")
    with Client(url, api_key) as client, closing(ledger):
        sender = FolderSender(folder, client, ledger, clock, choices)
        console.print(f"Watching {printable(folder)}", soft_wrap=True)
        (sender.run_once if once else sender.run)()
    raise typer.Exit(1 if sender.refused else 0)
