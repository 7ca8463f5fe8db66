"""`bipoco evaluate`: event measures on labelled clips, or frame AUC on a list of clips or a track set."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco_cli import options
from bipoco_cli.console import console, progress_bar
from bipoco_cli.destinations import Destination, check_destinations
from bipoco_cli.inputs import printable
from bipoco_cli.measures import describe

if TYPE_CHECKING:
    from bipoco.evaluation.clip_scorer import ClipScorer
    from bipoco.settings import ModelSettings

app = typer.Typer()


@app.command()
def evaluate(
    dataset: Annotated[
        Path, typer.Argument(exists=True, help="A labels.csv, a clips.csv, or an unpacked track set.")
    ],
    threshold: options.Threshold = None,
    profile: options.ProfileFile = None,
    _scorer_file: options.ScorerFile = None,
    camera: Annotated[
        list[str] | None, typer.Option(help="Only this camera, or those like 'hall-*'. Can be repeated.")
    ] = None,
    skip_camera: Annotated[list[str] | None, typer.Option(help="All but this one. Can be repeated.")] = None,
    camera_settings: Annotated[
        Path | None,
        typer.Option(
            exists=True, help="Zones and so on as JSON, or a folder with NAME.json for each camera."
        ),
    ] = None,
    contact_sheet: Annotated[
        Path | None, typer.Option(dir_okay=False, help="A PNG or JPEG of every miss and false event.")
    ] = None,
    fps: Annotated[float | None, typer.Option(help="The frame rate of track files. Default: 25.")] = None,
    size: options.TrackSize = None,
    model: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A predictor from `bipoco train`.")
    ] = None,
    fit_profile: Annotated[
        bool, typer.Option("--fit-profile", help="Also score with a profile of the set's training clips.")
    ] = False,
    json_file: Annotated[str | None, typer.Option("--json", metavar="FILE|-", help="Every figure.")] = None,
) -> None:
    """Measure what is caught and named, and the false events, against labels."""
    from bipoco.evaluation import clip_list
    from bipoco.evaluation.clips import evaluate_clips
    from bipoco.evaluation.tables import read_table
    from bipoco.settings import ModelSettings

    settings = ModelSettings(predictor=model) if model else ModelSettings()
    destination = None if json_file is None else Destination(json_file, ".json", [dataset], one_file=True)
    sheet = (
        None if contact_sheet is None else Destination(str(contact_sheet), ".png", [dataset], one_file=True)
    )
    check_destinations([*filter(None, (destination, sheet))], [dataset], [*filter(None, (model, profile))])
    for_labels = {"--camera": camera, "--skip-camera": skip_camera, "--contact-sheet": contact_sheet}
    for_labels["--camera-settings"] = camera_settings
    for_clips = {"--threshold": threshold, "--profile": profile, "--fps": fps, "--size": size}
    if fit_profile and not dataset.is_dir():
        raise InputError("--fit-profile needs a track set with training clips.")

    with progress_bar("Evaluating") as on_progress:
        if dataset.is_dir():
            _refuse({**for_labels, **for_clips}, "a track set")
            report = _evaluate_track_set(dataset, settings, fit_profile, on_progress)
        elif read_table(dataset, clip_list.COLUMNS) is not None:
            _refuse(for_labels, "a clips.csv")
            report = evaluate_clips(dataset, _scorer(settings, profile, threshold, fps, size), on_progress)
        else:
            scorer = replace(_scorer(settings, profile, threshold, fps, size), cameras=camera_settings)
            report = _evaluate_labels(dataset, scorer, camera, skip_camera, contact_sheet, on_progress)
    if destination:
        destination.write(dataset, [json.dumps(report, indent=2), "\n"])
    screen = Console(
        stderr=bool(destination and destination.is_stdout), markup=False, emoji=False, highlight=False
    )
    for number, part in enumerate(describe(report)):
        screen.line(min(number, 1))
        screen.print(part)


def _refuse(given: Mapping[str, object], dataset: str) -> None:
    if unusable := [name for name, value in given.items() if value is not None]:
        raise InputError(f"{unusable[0]} is for a labels.csv, not for {dataset}.")


def _scorer(
    settings: "ModelSettings",
    profile: Path | None,
    threshold: float | None,
    fps: float | None,
    size: str | None,
) -> "ClipScorer":
    from bipoco.evaluation.clip_scorer import ClipScorer
    from bipoco.profiles import Profile
    from bipoco.results.events import DEFAULT_THRESHOLD, check_threshold
    from bipoco.tracks.files.recording import parse_size

    threshold = DEFAULT_THRESHOLD if threshold is None else threshold
    check_threshold(threshold)
    return ClipScorer(
        settings,
        Profile.load(profile) if profile else None,
        threshold,
        fps,
        None if size is None else parse_size(size),
    )


def _evaluate_labels(
    table: Path,
    scorer: "ClipScorer",
    only: list[str] | None,
    skip: list[str] | None,
    sheet_path: Path | None,
    on_progress: ProgressCallback,
) -> dict[str, Any]:
    from bipoco.evaluation.contact_sheet import ContactSheet
    from bipoco.evaluation.labelled_clips import evaluate_labels
    from bipoco.evaluation.labels import pick_cameras, read_labels

    sheet = ContactSheet(sheet_path) if sheet_path else None
    report = evaluate_labels(
        pick_cameras(read_labels(table), only or (), skip or ()), scorer, sheet, on_progress
    )
    for clip in report["clips"]:
        for warning in clip["warnings"]:
            console.print(f"{printable(Path(clip['file']))}: {warning}", style="yellow")
    for page in sheet.finish() if sheet else ():
        console.print(f"Wrote {printable(page)}")
    return report


def _evaluate_track_set(
    folder: Path, settings: "ModelSettings", fit_profile: bool, on_progress: ProgressCallback
) -> dict[str, Any]:
    from bipoco.evaluation.datasets import TrackSet
    from bipoco.evaluation.paper_sets import evaluate_paper_model
    from bipoco.evaluation.profiled_sets import evaluate_with_profile
    from bipoco.evaluation.track_sets import evaluate_track_set
    from bipoco.scoring.model_file import Predictor
    from bipoco.scoring.recipe import RecipeName
    from bipoco.scoring.scorer import Scorer

    track_set, predictor = TrackSet.cached(folder, settings), Predictor(settings)
    clips = track_set.test_clips()
    model = {"name": "bipoco", "version": predictor.version, "device": "cpu"}
    report: dict[str, Any] = {"dataset": track_set.name, "model": model}
    if predictor.spec.recipe.name is RecipeName.PAPER and not fit_profile:
        return report | evaluate_paper_model(predictor, clips, track_set.frame_size, on_progress)
    scorer = Scorer(settings, predictor)
    model["scorer"] = scorer.classifier.version
    if fit_profile:
        report["with_profile"] = evaluate_with_profile(scorer, track_set, clips)
    return report | evaluate_track_set(scorer, clips, track_set.known_size, on_progress)
