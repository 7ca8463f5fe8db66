"""The options of the commands that talk to a running service."""

from typing import Annotated

import typer

DEFAULT_URL = "http://127.0.0.1:8000"

Url = Annotated[str, typer.Option("--url", envvar="BIPOCO_URL", help="The service.")]
ApiKey = Annotated[
    str | None, typer.Option("--api-key", envvar="BIPOCO_API_KEY", help="Its key, if it has one.")
]
Rotate = Annotated[
    int | None,
    typer.Option(
        "--rotate", metavar="DEGREES", help="Turn the picture clockwise. Default: the camera's setting."
    ),
]
