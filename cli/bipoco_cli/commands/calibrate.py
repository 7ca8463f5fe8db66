"""`bipoco calibrate`: a camera profile from normal footage."""

from typing import Annotated

import typer

from bipoco.errors import InputError
from bipoco_cli import options
from bipoco_cli.console import console
from bipoco_cli.destinations import Destination, check_destinations

app = typer.Typer()


@app.command()
def calibrate(
    videos: options.Videos,
    out: Annotated[str, typer.Option(metavar="FILE|-", help="The profile, for `bipoco score --profile`.")],
    false_alarms_per_hour: Annotated[float, typer.Option(help="In footage like this.")] = 1.0,
    _scorer_file: options.ScorerFile = None,
    fps: options.Fps = None,
    size: options.TrackSize = None,
    aspect: options.Aspect = None,
    rotate: options.Rotate = 0,
) -> None:
    """Learn what is usual for one camera from a few minutes of its normal footage, or of its tracks."""
    from bipoco.profiles.fitting import check_alarm_rate, fit_samples
    from bipoco.profiles.samples import Samples
    from bipoco.results.tracks_file import iter_tracks
    from bipoco.settings import ModelSettings
    from bipoco.tracks.observations_file import read_header
    from bipoco_cli.footage import find_footage, score_footage

    check_alarm_rate(false_alarms_per_hour)
    sources = find_footage(videos)
    destination = Destination(out, ".json", sources, one_file=True)
    if destination.is_folder:
        raise InputError("--out names the profile's file, not a folder.")
    check_destinations([destination], sources, [])

    clips = score_footage(
        sources, ModelSettings(), fps=fps, size=size, aspect=aspect, rotate=rotate, needs_size=True
    )
    samples = [
        Samples.of(
            clip.name, clip.result, iter_tracks(clip.tracks_path), read_header(clip.observations_path).view
        )
        for clip in clips
    ]
    profile = fit_samples(samples, false_alarms_per_hour)
    destination.write(sources[0], [profile.to_json(), "\n"])
    console.print(f"Made a profile from {profile.footage_s:.0f} s of footage.")
    for warning in profile.warnings:
        console.print(warning, style="yellow")
