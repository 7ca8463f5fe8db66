"""`bipoco watch`: follow a camera's stream, or a recorder's folder."""

import json
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any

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
    source: Annotated[
        str, typer.Argument(metavar="rtsp://...|FOLDER", help="A camera, or where a recorder puts its files.")
    ],
    profile: Annotated[
        str | None,
        typer.Option(help="A profile: its file for a camera, its name on the service for a folder."),
    ] = None,
    threshold: options.Threshold = None,
    _scorer_file: options.ScorerFile = None,
    aspect: options.Aspect = None,
    rotate: service_options.Rotate = None,
    url: service_options.Url = service_options.DEFAULT_URL,
    api_key: service_options.ApiKey = None,
    camera: Annotated[
        str | None,
        typer.Option(
            metavar="SETTINGS.json|NAME",
            help="A camera's settings; for a folder, also one name for all files.",
        ),
    ] = None,
    certificate: Annotated[
        str | None, typer.Option(metavar="FINGERPRINT", help="Accept an rtsps camera's changed certificate.")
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
    """Print a camera's events as JSON lines, or send a recorder's finished files to the service."""
    from bipoco.video.shape import check_rotate, parse_aspect

    check_rotate(rotate or 0)
    if aspect:
        parse_aspect(aspect)
    if "://" in source:
        if any((match, since, timezone, date_order, use_mtime, once)):
            raise InputError("A camera's stream takes only those options that are not for a folder.")
        _watch_camera(source, camera, profile, threshold, aspect, rotate, certificate)
        return
    if not (folder := Path(source).resolve()).is_dir():
        may_hold_secrets = source.lower().startswith("rtsp") or any(sign in source for sign in "@?=:")
        shown = "That" if may_hold_secrets else printable(Path(source))
        raise InputError(f"{shown} is neither a folder nor an rtsp:// address.")
    if threshold is not None or certificate or _scorer_file:
        raise InputError(
            "--threshold, --scorer and --certificate are for a camera's stream, and not for a folder."
        )

    from bipoco_cli.recorders.clock import RecorderClock, parse_zone
    from bipoco_cli.recorders.sender import Choices, send_folder

    remark = cache(lambda text: console.print(f"Note: {text}", style="yellow", soft_wrap=True))
    clock = RecorderClock(remark, parse_zone(timezone) if timezone else None, date_order, use_mtime)
    settings = _settings_to_send(Path(camera)) if camera and camera.lower().endswith(".json") else None
    choices = Choices(match, since, camera if settings is None else None, profile, aspect, rotate, settings)
    refused = send_folder(folder, url, api_key, clock, choices, once=once)
    raise typer.Exit(1 if refused else 0)


def _settings_to_send(path: Path) -> dict[str, Any]:
    """Also `privacy` and the others that only the service knows, but no address."""
    from bipoco.rules import RuleSettings

    RuleSettings.load(path)
    return {name: value for name, value in json.loads(path.read_bytes()).items() if name != "url"}


def _watch_camera(
    url: str,
    camera: str | None,
    profile: str | None,
    threshold: float | None,
    aspect: str | None,
    rotate: int | None,
    certificate: str | None,
) -> None:
    from bipoco.pipeline import VideoScorer
    from bipoco.profiles import Profile
    from bipoco.results.events import DEFAULT_THRESHOLD, check_threshold
    from bipoco.rules import RuleSettings
    from bipoco.video.address import check_address
    from bipoco.video.stream import LiveStream
    from bipoco_cli.certificates import trust_for
    from bipoco_cli.live import print_events
    from bipoco_store.settings import ServiceSettings

    check_address(url)  # Before the models are loaded, or fetched.
    threshold = DEFAULT_THRESHOLD if threshold is None else threshold
    check_threshold(threshold)
    habits, service = Profile.load(profile) if profile else None, ServiceSettings()
    settings = RuleSettings.load(camera) if camera else RuleSettings()
    scorer = VideoScorer()
    scorer.networks.warm_up()
    stream = LiveStream(
        url,
        aspect=aspect or settings.aspect,
        rotate=(settings.rotate or 0) if rotate is None else rotate,
        max_lag_s=service.camera_max_lag_s,
        trust=trust_for(url, service.data_dir / "watch" / "certificates", certificate),
    )
    print_events(
        scorer, stream, service.camera_blind_s, profile=habits, threshold=threshold, rules=settings.rules
    )
