"""`bipoco prototype learn` and `score`: the second method, for any repeated motion."""

from pathlib import Path
from typing import Annotated

import typer

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco_cli import options
from bipoco_cli.console import console, progress_bar

app = typer.Typer(help="Learn a repeated motion from a few normal examples, and find departures from it.")

_INPUT_HELP = (
    "A video, a CSV (track,time_s,x,y and, in 3D, z) or a Qualisys TSV. FILE@2.5-5 is a stretch, in seconds."
)

Camera = Annotated[
    str | None,
    typer.Option("--intrinsics", metavar="FX,FY,CX,CY", help="The camera, in pixels, for --depth."),
]


@app.command()
def learn(
    inputs: Annotated[list[str], typer.Argument(metavar="INPUT...", help=_INPUT_HELP)],
    out: Annotated[Path, typer.Option(dir_okay=False, help="Where to write the model.")],
    span: Annotated[
        str | None,
        typer.Option(
            metavar="START-END", help="The prototype's seconds in the first input. Default: one cycle."
        ),
    ] = None,
    region: Annotated[
        str | None,
        typer.Option(metavar="X0,Y0,X1,Y1", help="Its box in the first input; in 3D also X0,Y0,Z0,X1,Y1,Z1."),
    ] = None,
    tolerance: Annotated[
        float | None,
        typer.Option(help="How far size and tempo may differ beyond the examples. Default: 0.2."),
    ] = None,
    max_dropout: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", help="How long a part may go unseen. Default: 0.6; video: 0.8."),
    ] = None,
    depth: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True, help="Depth frames, once for each input: a folder of PNG files or a .npy file."
        ),
    ] = None,
    intrinsics: Camera = None,
    fps: options.Fps = None,
    aspect: options.Aspect = None,
    rotate: options.Rotate = 0,
) -> None:
    """Learn a motion prototype from normal examples; three are enough."""
    from bipoco.prototypes import Intrinsics, Source, learn_prototype
    from bipoco.prototypes.learning.options import DEFAULT_TOLERANCE
    from bipoco_cli.destinations import Destination, check_destinations

    if depth and len(depth) != len(inputs):
        raise InputError("Give --depth once for each input, in the same order.")
    camera = Intrinsics(*_numbers(intrinsics, "--intrinsics", 4)) if intrinsics else None
    sources = [
        Source(
            *_stretch(text),
            fps=fps,
            aspect=aspect,
            rotate=rotate,
            name=text,
            depth=depth[number] if depth else None,
            intrinsics=camera,
        )
        for number, text in enumerate(inputs)
    ]
    paths = [source.path for source in sources]
    destination = Destination(str(out.absolute()), "", paths[:1], True)
    check_destinations([destination], paths[:1], [*paths, *(depth or [])])
    with progress_bar("Learning") as on_progress:
        model = learn_prototype(
            sources,
            prototype_span_s=_closed_span(span) if span else None,
            region=_numbers(region, "--region", 4, 6) if region else None,
            tolerance=DEFAULT_TOLERANCE if tolerance is None else tolerance,
            max_dropout_s=max_dropout,
            on_progress=on_progress,
        )
    model.save(destination.prepare(paths[0]))
    about = model.summary()
    timing = (
        f"repeats every {about['cycle_s']:.3g} s"
        if about["cycle_s"]
        else f"runs once in {about['duration_s']:g} s"
    )
    console.print(
        f"Learned a {about['dimensions']}D motion that {timing}. Trajectories: {about['trajectories']}; "
        f"instances seen: {about['instances']}. Wrote {out}.",
        soft_wrap=True,
    )


@app.command()
def score(
    recording: Annotated[str, typer.Argument(metavar="INPUT", help=_INPUT_HELP)],
    model: Annotated[Path, typer.Option(help="A model from `bipoco prototype learn`.")],
    time_scale: Annotated[
        float, typer.Option(help="1.5 makes up for a run that takes 1.5 times as long.")
    ] = 1.0,
    space_scale: Annotated[
        float | None, typer.Option(help="10 makes up for numbers ten times as large as the examples'.")
    ] = None,
    depth: Annotated[
        Path | None, typer.Option(exists=True, help="Depth frames: a folder of PNG files or a .npy file.")
    ] = None,
    intrinsics: Camera = None,
    fps: options.Fps = None,
    aspect: options.Aspect = None,
    rotate: options.Rotate = 0,
    threshold: options.Threshold = None,
    json_file: options.Json = None,
    scores_csv: options.ScoresCsv = None,
    events_csv: options.EventsCsv = None,
    timeline: options.Timeline = None,
    annotate: options.Annotate = None,
    event: options.EventNumber = None,
) -> None:
    """Score a recording against a prototype, and list its events."""
    from bipoco.prototypes import Intrinsics, PrototypeModel, Source, is_trajectory_file, score_recording
    from bipoco.results.result import Result
    from bipoco_cli.outputs import Outputs

    camera = Intrinsics(*_numbers(intrinsics, "--intrinsics", 4)) if intrinsics else None
    source = Source(
        *_stretch(recording), fps=fps, aspect=aspect, rotate=rotate, depth=depth, intrinsics=camera
    )
    outputs = Outputs(
        [source.path],
        json_file=json_file,
        scores_csv=scores_csv,
        events_csv=events_csv,
        timeline=timeline,
        annotate=annotate,
        event=event,
        threshold=threshold,
        also_read=[model, depth],
    )
    learned = PrototypeModel.load(model)

    def run(_: Path, tracks_path: Path | None, on_progress: ProgressCallback) -> Result:
        return score_recording(
            source,
            learned,
            time_scale=time_scale,
            space_scale=space_scale,
            tracks_path=tracks_path,
            on_progress=on_progress,
        )

    outputs.score_each(
        run, fps=fps, aspect=aspect, rotate=rotate, has_picture=lambda path: not is_trajectory_file(path)
    )


def _stretch(text: str) -> tuple[Path, float | None, float | None]:
    """Split FILE@START-END, where either time may be left out. A file with that very name is taken whole."""
    name, _, times = text.rpartition("@")
    if Path(text).exists() or not name or not Path(name).exists():
        return Path(text), None, None
    return Path(name), *_span(times)


def _span(text: str) -> tuple[float | None, float | None]:
    from bipoco.prototypes import Stretch

    stretch = Stretch.parse(text)
    return stretch.start_s, stretch.end_s


def _closed_span(text: str) -> tuple[float, float]:
    start_s, end_s = _span(text)
    if start_s is None or end_s is None:
        raise InputError("--span needs both a start and an end, such as 2.5-3.2.")
    return start_s, end_s


def _numbers(text: str, option: str, *counts: int) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) not in counts:
        raise InputError(f"{option} takes {' or '.join(map(str, counts))} numbers, separated by commas.")
    return numbers
