"""`bipoco models`: manage the networks."""

from typing import Annotated

import typer

from bipoco_cli.console import console

app = typer.Typer(help="Manage the networks.")


@app.command()
def pull(
    every_device: Annotated[
        bool, typer.Option("--all", help="For the CPU and for CUDA, whichever is here.")
    ] = False,
) -> None:
    """Fetch and build the networks now, so that BIPOCO_MODEL_DIR works offline."""
    from bipoco.networks.model_store import PRECISIONS, Network, ensure_model
    from bipoco.networks.sessions import choose_device
    from bipoco.settings import ModelSettings

    settings = ModelSettings()
    for device in PRECISIONS if every_device else [choose_device(settings.device)]:
        for network in Network:
            ensure_model(network, PRECISIONS[device], settings.model_dir)
    console.print(f"The models are in {settings.model_dir}", soft_wrap=True)
