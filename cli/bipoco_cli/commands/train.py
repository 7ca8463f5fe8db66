"""`bipoco train` and `bipoco export`: the only commands that need PyTorch."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from pydantic import ValidationError

from bipoco.errors import InputError
from bipoco.scoring.recipe import Pooling, Recipe, RecipeName
from bipoco_cli import options
from bipoco_cli.console import console, progress_bar
from bipoco_cli.inputs import printable

if TYPE_CHECKING:
    from bipoco.training.checkpoint import Checkpoint

app = typer.Typer()

RUN_FOLDER = Path("runs/predictor")
CHECKPOINT_NAME = "checkpoint.safetensors"
MODEL_NAME = "predictor.onnx"
SCRATCH, SHIPPED = "scratch", "shipped"
FINE_TUNING = {"steps": 600, "learning_rate": 0.0003}


@app.command()
def train(
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATASET...",
            exists=True,
            help="A track set; or normal videos or track files, as files or folders.",
        ),
    ],
    out: Annotated[Path, typer.Option(file_okay=False, help="A folder for the model.")] = RUN_FOLDER,
    start_from: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="scratch|shipped|FILE",
            help="The first weights. Default: scratch for a track set, shipped for your own footage.",
        ),
    ] = None,
    recipe: Annotated[RecipeName, typer.Option(help="`paper` is for benchmarks only.")] = RecipeName.DEFAULT,
    timescale: Annotated[
        list[int] | None, typer.Option(help="Frames observed, and predicted, at 25 Hz. Can be repeated.")
    ] = None,
    losses: Annotated[str | None, typer.Option(help="`none`, or a mix such as bone,endpoint,joint.")] = None,
    error: Annotated[Pooling | None, typer.Option(help="How overlapping windows are pooled.")] = None,
    width: Annotated[int | None, typer.Option(help="Of the GRUs.")] = None,
    steps: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    seed: int | None = None,
    fps: Annotated[float | None, typer.Option(help="Of track files, or in place of the videos' own.")] = None,
    size: options.TrackSize = None,
    aspect: options.Aspect = None,
    rotate: options.Rotate = 0,
) -> None:
    """Train a predictor on normal footage. Use the result by setting BIPOCO_PREDICTOR."""
    options.require_torch()
    from bipoco.evaluation.datasets import Split, TrackSet
    from bipoco.scoring.model_file import SHIPPED_PREDICTOR, PredictorSpec
    from bipoco.settings import ModelSettings
    from bipoco.tracks.observations import Observed
    from bipoco.tracks.observations_file import iter_observations
    from bipoco.tracks.windows import PoseTable
    from bipoco.training.allowances import Footage
    from bipoco.training.checkpoint import Checkpoint
    from bipoco.training.optimise import training_device
    from bipoco.training.own_footage import train_on_footage, train_on_track_set
    from bipoco.training.paper_training import train_paper_model
    from bipoco_cli.footage import find_footage, score_footage

    settings = ModelSettings()
    device = training_device(settings)
    track_set = TrackSet.cached(data[0], settings) if any(map(TrackSet.is_at, data)) else None
    if track_set and len(data) > 1:
        raise InputError("A track set is trained on alone, without other inputs.")
    if recipe is RecipeName.PAPER and not (track_set and start_from in (None, SCRATCH)):
        raise InputError("The paper's recipe trains from scratch on a track set: Avenue or ShanghaiTech.")
    start_from = start_from or (SCRATCH if track_set else SHIPPED)
    start = None
    if start_from != SCRATCH:
        start = Checkpoint.load(SHIPPED_PREDICTOR if start_from == SHIPPED else Path(start_from))
    mix = (
        None
        if losses is None
        else [name for name in losses.lower().replace(",", " ").split() if name != "none"]
    )
    changes: dict[str, Any] = {
        "timescales": timescale,
        "constraints": mix,
        "pooling": error,
        "width": width,
        "steps": steps,
    }
    changes |= {"batch_size": batch_size, "learning_rate": learning_rate, "seed": seed}
    chosen = _recipe(recipe, start, {name: value for name, value in changes.items() if value is not None})
    spec = PredictorSpec(recipe=chosen, trained_on=track_set.name if track_set else "own footage")
    out.mkdir(parents=True, exist_ok=True)

    footage = []
    if track_set is None:
        shipped = settings.model_copy(update={"predictor": None})
        for clip in score_footage(
            find_footage(data), shipped, fps=fps, size=size, aspect=aspect, rotate=rotate
        ):
            observed = Observed.concatenate(list(iter_observations(clip.observations_path)))
            footage.append(Footage(observed, (clip.result.video.width, clip.result.video.height)))
    with progress_bar("Training") as on_progress:
        if track_set is None:
            trained = train_on_footage(footage, spec, settings, start, on_progress)
        elif recipe is RecipeName.PAPER:
            tracks = [track for clip in track_set.clips(Split.TRAINING).values() for track in clip]
            table = PoseTable.from_tracks(tracks)
            trained = train_paper_model(table, track_set.frame_size, spec, device, on_progress)
        else:
            clips = list(track_set.clips(Split.TRAINING).values())
            trained = train_on_track_set(clips, spec, settings, start, on_progress)
    for kind in trained.spec.allowances:
        console.print(f"`{kind}` is normal in this footage, so this model will seldom or never report it.")
    (out / CHECKPOINT_NAME).write_bytes(trained.to_bytes())
    _write_onnx(trained, out / MODEL_NAME)


@app.command()
def export(
    checkpoint: Annotated[
        Path, typer.Argument(exists=True, help="A checkpoint of `bipoco train`, or its folder.")
    ] = RUN_FOLDER,
    out: Annotated[Path | None, typer.Option(dir_okay=False, help="Default: beside the checkpoint.")] = None,
) -> None:
    """Write a trained predictor as one ONNX file."""
    options.require_torch()
    from bipoco.training.checkpoint import Checkpoint

    path = checkpoint / CHECKPOINT_NAME if checkpoint.is_dir() else checkpoint
    if out and out.suffix.lower() != ".onnx":
        raise InputError("--out must end in .onnx.")
    _write_onnx(Checkpoint.load(path), out or path.with_name(MODEL_NAME))


def _recipe(name: RecipeName, start: "Checkpoint | None", changes: dict[str, Any]) -> Recipe:
    base = start.spec.recipe if start else None
    if base and base.name is not name:
        raise InputError("A model of the paper's recipe can't be trained further.")
    try:
        if name is RecipeName.PAPER:
            return Recipe.paper(**changes)
        recipe = Recipe.model_validate((base.model_dump() | FINE_TUNING if base else {}) | changes)
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{part}: " for part in problem["loc"][:1]).replace("constraints", "losses")
        raise InputError(f"Can't train so: {where}{problem['msg'].removeprefix('Value error, ')}.") from error
    if base and (recipe.timescales, recipe.width) != (base.timescales, base.width):
        raise InputError("Other timescales or another width need --from scratch.")
    return recipe


def _write_onnx(checkpoint: "Checkpoint", path: Path) -> None:
    from bipoco.training.export import export_onnx

    path.parent.mkdir(parents=True, exist_ok=True)
    # A worker may be loading the older file.
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(export_onnx(checkpoint))
    partial.replace(path)
    console.print(f"Wrote {printable(path)}")
