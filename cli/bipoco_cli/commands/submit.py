"""`bipoco submit`: the main job on a running service."""

from pathlib import Path
from typing import Annotated

import typer

from bipoco.errors import InputError
from bipoco.progress import ProgressCallback
from bipoco_cli import options
from bipoco_cli.console import console, progress_bar
from bipoco_cli.inputs import find_videos, names_one_file, printable

app = typer.Typer()


@app.command()
def submit(
    videos: options.Videos,
    url: Annotated[str, typer.Option(envvar="BIPOCO_URL", help="The service.")] = "http://127.0.0.1:8000",
    api_key: Annotated[
        str | None, typer.Option(envvar="BIPOCO_API_KEY", help="Its key, if it has one.")
    ] = None,
    profile: Annotated[str | None, typer.Option(help="The name or id of a profile on the service.")] = None,
    prototype: Annotated[
        str | None, typer.Option(help="The name or id of a prototype on the service.")
    ] = None,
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
    with Client(url, api_key) as client:
        # All are uploaded first, so that every worker has something to do.
        uploads: dict[Path, str | Exception] = {}
        for video in outputs.inputs:
            try:
                with progress_bar(f"Uploading {printable(video)}") as on_upload:
                    job = client.upload(
                        video, profile=profile, prototype=prototype, fps=fps, on_progress=on_upload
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
