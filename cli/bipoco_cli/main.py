"""Assemble the commands, and turn expected errors into one line."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer
from pydantic import ValidationError

from bipoco.errors import BipocoError
from bipoco_cli.commands import (
    alerts,
    calibrate,
    evaluate,
    fit,
    models,
    prototype,
    score,
    serve,
    submit,
    tracks,
    train,
    watch,
)
from bipoco_cli.console import print_error

app = typer.Typer(
    help="Find where someone ran, fell, fought or rode through in surveillance video.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for group in (score, serve, submit, watch, alerts, calibrate, train, evaluate, fit):
    app.add_typer(group.app)
app.add_typer(models.app, name="models", no_args_is_help=True)
app.add_typer(tracks.app, name="tracks", no_args_is_help=True)
app.add_typer(prototype.app, name="prototype", no_args_is_help=True)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"bipoco {version('bipoco')}")
        raise typer.Exit


@app.callback()
def _common_options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    try:
        app()
    except (BipocoError, OSError) as error:
        print_error(str(error))
        sys.exit(1)
    except ValidationError as error:
        for problem in error.errors():
            setting = "_".join(map(str, problem["loc"])).upper()
            print_error(f"BIPOCO_{setting}: {problem['msg']}" if setting else problem["msg"])
        sys.exit(1)
