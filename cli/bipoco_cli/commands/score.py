"""`bipoco score`: the main job in one process."""

from functools import cache
from pathlib import Path

import typer

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco.video.shape import check_shape
from bipoco_cli import options
from bipoco_cli.inputs import find_videos, names_one_file

app = typer.Typer()


@app.command()
def score(
    videos: options.Videos,
    profile: options.ProfileFile = None,
    _scorer_file: options.ScorerFile = None,
    camera: options.CameraFile = None,
    recorded_at: options.RecordedAt = None,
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
    """Score videos on this machine, and list their events."""
    from bipoco.pipeline import VideoScorer
    from bipoco.profiles import Profile
    from bipoco.results.result import Result
    from bipoco.rules import RuleSettings
    from bipoco.tracks.files.reader import is_track_file
    from bipoco.video.reader import probe_video
    from bipoco_cli.outputs import Outputs

    settings = RuleSettings.load(camera or {})
    rules, aspect, rotate = (
        settings.rules_at(recorded_at),
        aspect or settings.aspect,
        rotate or settings.rotate or 0,
    )
    check_shape(aspect, rotate)
    outputs = Outputs(
        find_videos(videos),
        one_file=names_one_file(videos),
        json_file=json_file,
        scores_csv=scores_csv,
        events_csv=events_csv,
        timeline=timeline,
        annotate=annotate,
        event=event,
        threshold=threshold,
        also_read=[profile, camera],
    )
    if recorded_at and len(outputs.inputs) > 1:
        raise InputError("--recorded-at is the start of one video. Score them one at a time.")
    habits = Profile.load(profile) if profile else None
    scorer = cache(VideoScorer)

    def run(video: Path, tracks_path: Path, on_progress: ProgressCallback) -> Result:
        if video.is_file() and is_track_file(video):
            raise InputError("This is a track file, not a video. Score it with `bipoco tracks score`.")
        # A bad file is refused before the models are loaded, or fetched.
        probe_video(video, fps=fps, aspect=aspect, rotate=rotate)
        return scorer().score(
            video,
            profile=habits,
            rules=rules,
            fps=fps,
            aspect=aspect,
            rotate=rotate,
            tracks_path=tracks_path,
            on_progress=on_progress,
        )

    outputs.score_each(run, fps=fps, aspect=aspect, rotate=rotate, zones=settings.zones)
