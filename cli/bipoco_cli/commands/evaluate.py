"""`bipoco evaluate`: accuracy on a labelled track set, or from pixels on a list of clips."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.table import Table

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco_cli.console import progress_bar
from bipoco_cli.destinations import Destination, check_destinations
from bipoco_cli.inputs import printable

if TYPE_CHECKING:
    from bipoco.settings import ModelSettings

app = typer.Typer()

_PROTOCOLS = {"all_frames": "All frames", "per_clip": "Per-clip mean", "paper_protocol": "Paper's protocol"}
_GROUPS = {"terms": "only {}", "without": "without {}", "baselines": "no model: {}", "pooling": "{} error"}


@app.command()
def evaluate(
    dataset: Annotated[Path, typer.Argument(exists=True, help="An unpacked track set, or a clips.csv.")],
    model: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A predictor from `bipoco train`.")
    ] = None,
    fit_profile: Annotated[
        bool, typer.Option("--fit-profile", help="Also score with a profile of the set's training clips.")
    ] = False,
    json_file: Annotated[str | None, typer.Option("--json", metavar="FILE|-", help="Every figure.")] = None,
) -> None:
    """Measure frame AUC against labels."""
    from bipoco.settings import ModelSettings

    settings = ModelSettings(predictor=model) if model else ModelSettings()
    destination = None if json_file is None else Destination(json_file, ".json", [dataset], one_file=True)
    check_destinations([destination] if destination else [], [dataset], [model] if model else [])
    with progress_bar("Evaluating") as on_progress:
        if dataset.is_dir():
            report = _evaluate_track_set(dataset, settings, fit_profile, on_progress)
        elif fit_profile:
            raise InputError("--fit-profile needs a track set with training clips.")
        else:
            from bipoco.evaluation.clips import evaluate_clips

            report = evaluate_clips(dataset, settings, on_progress)
    if destination:
        destination.write(dataset, [json.dumps(report, indent=2), "\n"])
    screen = Console(stderr=bool(destination and destination.is_stdout), markup=False, highlight=False)
    screen.print(_auc_table(report))
    if "quiet_clips" in report:
        _print_clips(screen, report)


def _evaluate_track_set(
    folder: Path, settings: "ModelSettings", fit_profile: bool, on_progress: ProgressCallback
) -> dict[str, Any]:
    from bipoco.evaluation.datasets import TrackSet
    from bipoco.evaluation.paper_sets import evaluate_paper_model
    from bipoco.evaluation.profiled_sets import evaluate_with_profile
    from bipoco.evaluation.track_sets import evaluate_track_set
    from bipoco.scoring.model_file import Predictor
    from bipoco.scoring.recipe import RecipeName
    from bipoco.scoring.track_scorer import TrackScorer

    track_set, predictor = TrackSet.cached(folder, settings), Predictor(settings)
    clips = track_set.test_clips()
    model = {"name": TrackScorer.name, "version": predictor.version, "device": str(predictor.device)}
    report: dict[str, Any] = {"dataset": track_set.name, "model": model}
    if predictor.spec.recipe.name is RecipeName.PAPER and not fit_profile:
        return report | evaluate_paper_model(predictor, clips, track_set.frame_size, on_progress)
    scorer = TrackScorer(settings, predictor)
    if fit_profile:
        report["with_profile"] = evaluate_with_profile(scorer, track_set, clips)
    return report | evaluate_track_set(scorer, clips, on_progress)


def _auc_table(report: dict[str, Any]) -> Table:
    rows = {"score": report["auc"]}
    if "validation" in report:
        rows |= {"  validation clips": report["validation"], "  other clips": report["held_out"]}
    if "with_profile" in report:
        rows["score with a profile"] = report["with_profile"]["auc"]
    for group, label in _GROUPS.items():
        rows |= {label.format(name): aucs for name, aucs in report.get(group, {}).items()}
    table = Table("Frame AUC", *_PROTOCOLS.values(), box=None)
    for label, aucs in rows.items():
        table.add_row(label, *(_figure(aucs[protocol]) for protocol in _PROTOCOLS))
    return table


def _print_clips(screen: Console, report: dict[str, Any]) -> None:
    table = Table("Clip", "Role", "AUC", "Caught", "Events (frames)", box=None)
    for clip in report["clips"]:
        caught = f"{clip['caught']} of {clip['anomalies']}" if clip["anomalies"] else "-"
        events = " ".join(f"{first}-{last}" for first, last in clip["events"])
        table.add_row(printable(Path(clip["file"])), clip["role"], _figure(clip["auc"]), caught, events)
    events, quiet = report["event_clips"], report["quiet_clips"]
    screen.print("", table, sep="\n")
    screen.print(f"\nEvent clips caught: {events['caught']} of {events['total']}")
    screen.print(f"Events in {quiet['total']} quiet clips: {quiet['events']}")


def _figure(auc: float | None) -> str:
    return "-" if auc is None else f"{auc:.3f}"
