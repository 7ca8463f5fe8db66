"""`bipoco calibrate`: a camera profile from normal footage."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from bipoco.errors import InputError
from bipoco_cli import options
from bipoco_cli.console import console, progress_bar
from bipoco_cli.destinations import Destination, check_destinations
from bipoco_cli.inputs import find_videos, printable

app = typer.Typer()


@app.command()
def calibrate(
    videos: options.Videos,
    out: Annotated[str, typer.Option(metavar="FILE|-", help="The profile, for `bipoco score --profile`.")],
    false_alarms_per_hour: Annotated[float, typer.Option(help="In footage like this.")] = 1.0,
    fps: options.Fps = None,
) -> None:
    """Learn what is usual for one camera from a few minutes of its normal footage."""
    from bipoco.pipeline import VideoScorer
    from bipoco.profiles.fitting import check_alarm_rate, fit_profile
    from bipoco_cli.footage import check_videos

    check_alarm_rate(false_alarms_per_hour)
    sources = find_videos(videos)
    destination = Destination(out, ".json", sources, one_file=True)
    if destination.is_folder:
        raise InputError("--out names the profile's file, not a folder.")
    check_destinations([destination], sources, [])
    check_videos(sources, fps)

    scorer, footage = VideoScorer(), []
    with TemporaryDirectory(prefix="bipoco-") as folder:
        for number, video in enumerate(sources, 1):
            tracks_path = Path(folder) / str(number)
            with progress_bar(f"{printable(Path(video.name))} ({number}/{len(sources)})") as on_progress:
                result = scorer.score(video, fps=fps, tracks_path=tracks_path, on_progress=on_progress)
            footage.append((result, tracks_path))
            for warning in result.warnings:
                console.print(f"{printable(video)}: {warning}", style="yellow")
        profile = fit_profile(footage, false_alarms_per_hour=false_alarms_per_hour)
    destination.write(sources[0], [profile.to_json(), "\n"])
    console.print(f"Made a profile from {profile.footage_s:.0f} s of footage.")
    for warning in profile.warnings:
        console.print(warning, style="yellow")
