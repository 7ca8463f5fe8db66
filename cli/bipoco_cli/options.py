"""The options that every scoring command shares."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from bipoco.errors import BipocoError

_PANEL = "Output"


def require_torch() -> None:
    if find_spec("torch") is None:
        raise BipocoError("This command needs PyTorch. Install BiPOCO with its `train` extra.")


def _use_scorer(path: Path | None) -> None:
    """As a setting, so that the processes that a command starts get it too."""
    if path:
        os.environ["BIPOCO_SCORER"] = str(path.resolve())


Videos = Annotated[list[Path], typer.Argument(metavar="VIDEO", help="Video files, or folders of them.")]
Fps = Annotated[float | None, typer.Option("--fps", help="The true frame rate, in place of the file's own.")]
Aspect = Annotated[
    str | None,
    typer.Option("--aspect", metavar="W:H", help="The picture's true shape, such as 16:9, before any turn."),
]
Rotate = Annotated[
    int, typer.Option("--rotate", metavar="DEGREES", help="Turn the picture clockwise by 90, 180 or 270.")
]
TrackSize = Annotated[
    str | None, typer.Option("--size", metavar="WxH", help="The size of the picture that track files are of.")
]
ProfileFile = Annotated[
    Path | None,
    typer.Option("--profile", exists=True, dir_okay=False, help="A profile from `bipoco calibrate`."),
]
CameraFile = Annotated[
    Path | None,
    typer.Option(
        "--camera", exists=True, dir_okay=False, help="A camera's settings as JSON: zones, hours and so on."
    ),
]
RecordedAt = Annotated[
    str | None,
    typer.Option(
        "--recorded-at",
        metavar="TIME",
        help="When it starts, as 2026-03-14T03:12:00, for the camera's hours.",
    ),
]
ScorerFile = Annotated[
    Path | None,
    typer.Option(
        "--scorer", exists=True, dir_okay=False, callback=_use_scorer, help="A scorer from `bipoco fit`."
    ),
]
Threshold = Annotated[
    float | None, typer.Option("--threshold", help="Events are scores over this, 0 to 1. Default: 0.5.")
]
Json = Annotated[
    str | None, typer.Option("--json", metavar="FILE|-", help="The result document.", rich_help_panel=_PANEL)
]
ScoresCsv = Annotated[
    str | None, typer.Option("--csv", metavar="FILE|-", help="A row for each frame.", rich_help_panel=_PANEL)
]
EventsCsv = Annotated[
    str | None,
    typer.Option("--events-csv", metavar="FILE|-", help="A row for each event.", rich_help_panel=_PANEL),
]
Timeline = Annotated[
    str | None,
    typer.Option("--timeline", metavar="FILE", help="The scores as a PNG.", rich_help_panel=_PANEL),
]
Annotate = Annotated[
    str | None,
    typer.Option("--annotate", metavar="FILE", help="An MP4 with tracks and scores.", rich_help_panel=_PANEL),
]
EventNumber = Annotated[
    int | None,
    typer.Option("--event", min=1, help="Annotate only this event, counted from 1.", rich_help_panel=_PANEL),
]
