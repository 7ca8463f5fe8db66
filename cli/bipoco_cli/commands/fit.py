"""`bipoco fit`: a scorer that has learned from a site's labelled clips."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from bipoco.errors import InputError
from bipoco_cli import options
from bipoco_cli.console import console, progress_bar
from bipoco_cli.destinations import Destination, check_destinations
from bipoco_cli.inputs import printable
from bipoco_cli.measures import before_and_after

app = typer.Typer()


@app.command()
def fit(
    labels: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="As for `bipoco evaluate`.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The scorer, for `--scorer` or BIPOCO_SCORER.")],
    fps: Annotated[float | None, typer.Option(help="The frame rate of track files. Default: 25.")] = None,
    size: options.TrackSize = None,
) -> None:
    """Learn from labelled clips, on top of the shipped scorer."""
    from bipoco.evaluation.clip_scorer import ClipScorer
    from bipoco.evaluation.labels import read_labels
    from bipoco.settings import ModelSettings
    from bipoco.tracks.files.recording import parse_size

    options.require_torch()
    from bipoco.fitting.site import fit_site

    clips = read_labels(labels)
    destination = Destination(str(out), ".scorer", [labels], one_file=True)
    check_destinations([destination], [labels], [clip.path for clip in clips])
    scorer = ClipScorer(ModelSettings(scorer=None), fps=fps, size=None if size is None else parse_size(size))
    console.print(f"Fitting on {len(clips)} clips. Those that are new are tracked first.")
    with progress_bar("Fitting") as on_progress:
        fitted = fit_site(clips, scorer, out.stem, on_progress)
    screen = Console(markup=False, emoji=False, highlight=False)
    screen.print(before_and_after(fitted.before, fitted.after))
    screen.print(
        f"After: with {fitted.left_out} left out of the fit in turn."
        if fitted.left_out
        else "With one clip, nothing can be left out to measure the new scorer on."
    )
    if fitted.lost_falls:
        raise InputError(
            f"Nothing was written, since the new scorer would miss falls that the shipped one catches: "
            f"{'; '.join(fitted.lost_falls)}. Check the labels of falls, and of what looks like one."
        )
    destination.write(labels, [fitted.classifier.to_json()])
    console.print(f"Wrote {printable(out)}, the scorer {fitted.classifier.version}.")
