"""`bipoco submit`: the main job on a running service."""

import os
from pathlib import Path
from typing import Annotated

import typer

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco_cli import options, service_options
from bipoco_cli.console import console, progress_bar
from bipoco_cli.inputs import find_videos, names_one_file, printable

app = typer.Typer()


@app.command()
def submit(
    videos: options.Videos,
    url: service_options.Url = service_options.DEFAULT_URL,
    api_key: service_options.ApiKey = None,
    profile: Annotated[str | None, typer.Option(help="The name or id of a profile on the service.")] = None,
    prototype: Annotated[
        str | None, typer.Option(help="The name or id of a prototype on the service.")
    ] = None,
    camera: Annotated[
        str | None, typer.Option(help="The camera that recorded them, whose settings then apply.")
    ] = None,
    recorded_at: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the video began: 2026-03-01T14:05:00+01:00.")
    ] = None,
    aspect: options.Aspect = None,
    rotate: service_options.Rotate = None,
    fps: options.Fps = None,
    threshold: options.Threshold = None,
    json_file: options.Json = None,
    scores_csv: options.ScoresCsv = None,
    events_csv: options.EventsCsv = None,
    timeline: options.Timeline = None,
    annotate: options.Annotate = None,
    event: options.EventNumber = None,
) -> None:
    """Upload videos to a running service, wait, and list their events."""
    from bipoco.results.result import Result
    from bipoco_cli.outputs import Annotator, Outputs
    from bipoco_service.client import Client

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
    )
    if recorded_at and len(outputs.inputs) > 1:
        raise InputError("--recorded-at is for one video. `bipoco watch --once` reads each file's own time.")
    root = _common_folder(videos)
    with Client(url, api_key) as client:
        # All are uploaded first, so that every worker has something to do.
        uploads: dict[Path, str | Exception] = {}
        for video in outputs.inputs:
            try:
                with progress_bar(f"Uploading {printable(video)}") as on_upload:
                    job = client.upload(
                        video,
                        name=_absolute(video).relative_to(root).as_posix(),
                        profile=profile,
                        prototype=prototype,
                        camera=camera,
                        recorded_at=recorded_at,
                        aspect=aspect,
                        rotate=rotate,
                        fps=fps,
                        on_progress=on_upload,
                    )
                uploads[video] = job.id
                console.print(f"{printable(video)}: job {job.id}", soft_wrap=True)
            except (InputError, PermissionError) as error:
                uploads[video] = error

        def fetch(video: Path, on_progress: ProgressCallback) -> tuple[Result, Annotator]:
            if isinstance(job_id := uploads[video], Exception):
                raise job_id
            client.wait(job_id, on_progress)

            def download(out: Path, first: int, last: int, on_progress: ProgressCallback) -> None:
                client.annotate(
                    job_id,
                    out,
                    start_frame=first,
                    end_frame=last,
                    threshold=threshold,
                    on_progress=on_progress,
                )

            return client.result(job_id, threshold=threshold), download

        outputs.run_each(fetch)


def _common_folder(paths: list[Path]) -> Path:
    """What job names leave out. The folders that tell two cameras' `0001.mp4` apart are kept."""
    root = Path(os.path.commonpath([_absolute(path).parent for path in paths]))
    # `submit hall/0001.mp4` today and `submit yard/0001.mp4` tomorrow must differ too.
    names_its_folder = any(
        path.is_file() and path.parent.name and _absolute(path).parent == root for path in paths
    )
    return root.parent if names_its_folder else root


def _absolute(path: Path) -> Path:
    """Links keep their own names."""
    return Path(os.path.normpath(path.absolute()))
