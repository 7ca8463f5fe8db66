"""`bipoco tracks`: exchange tracks with other pose estimators."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from bipoco.errors import InputError
from bipoco_cli import options
from bipoco_cli.console import console, progress_bar
from bipoco_cli.destinations import Destination, check_destinations
from bipoco_cli.inputs import find_videos, names_one_file, printable

app = typer.Typer(help="Export tracks, and score those of AlphaPose, Ultralytics, MMPose or COCO.")


@app.command()
def export(
    videos: options.Videos,
    out: Annotated[str, typer.Option(metavar="FILE|FOLDER|-", help="Several videos need a folder.")],
    fps: options.Fps = None,
    aspect: options.Aspect = None,
    rotate: options.Rotate = 0,
) -> None:
    """Write each person's pose in every frame of a video."""
    from bipoco.exports.alphapose import write_alphapose
    from bipoco.pipeline import VideoScorer
    from bipoco.results.tracks_file import read_tracks

    sources = find_videos(videos)
    destination = Destination(out, ".tracks.json", sources, names_one_file(videos))
    if destination.is_shared:
        raise InputError(f"Several videos need a folder to write to, such as {out.removesuffix('.json')}/.")
    check_destinations([destination], sources, [])
    scorer = VideoScorer()
    with TemporaryDirectory(prefix="bipoco-") as folder:
        tracks_path = Path(folder) / "tracks"
        for video in sources:
            with progress_bar(printable(Path(video.name))) as on_progress:
                result = scorer.score(
                    video,
                    fps=fps,
                    aspect=aspect,
                    rotate=rotate,
                    tracks_path=tracks_path,
                    on_progress=on_progress,
                )
            destination.write(video, [write_alphapose(read_tracks(tracks_path)), "\n"])
            info = result.video
            console.print(
                f"{printable(video)}: to read it back, --fps {info.fps:.5g} --size {info.width}x{info.height}"
            )


@app.command()
def score(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="TRACKS...", exists=True, help="Files, or folders with a file for each frame."
        ),
    ],
    fps: Annotated[float | None, typer.Option(help="The video's frame rate. Default: 25.")] = None,
    size: options.TrackSize = None,
    profile: options.ProfileFile = None,
    _scorer_file: options.ScorerFile = None,
    camera: options.CameraFile = None,
    recorded_at: options.RecordedAt = None,
    threshold: options.Threshold = None,
    json_file: options.Json = None,
    scores_csv: options.ScoresCsv = None,
    events_csv: options.EventsCsv = None,
    timeline: options.Timeline = None,
) -> None:
    """Score tracks without their video, and list the events."""
    from bipoco.profiles import Profile
    from bipoco.rules import RuleSettings
    from bipoco.settings import ModelSettings
    from bipoco.track_pipeline import score_recording
    from bipoco.tracks.files.reader import read_track_file
    from bipoco.tracks.files.recording import parse_size
    from bipoco_cli.outputs import Outputs

    outputs = Outputs(
        files,
        one_file=len(files) == 1,
        json_file=json_file,
        scores_csv=scores_csv,
        events_csv=events_csv,
        timeline=timeline,
        threshold=threshold,
        also_read=[profile, camera],
    )
    if recorded_at and len(files) > 1:
        raise InputError("--recorded-at is the start of one recording. Score them one at a time.")
    rules = RuleSettings.load(camera or {}).rules_at(recorded_at)
    picture = None if size is None else parse_size(size)
    habits = Profile.load(profile) if profile else None
    settings = ModelSettings()
    outputs.score_each(
        lambda file, tracks_path, on_progress: score_recording(
            read_track_file(file, fps, picture),
            settings,
            profile=habits,
            rules=rules,
            tracks_path=tracks_path,
            on_progress=on_progress,
        )
    )
