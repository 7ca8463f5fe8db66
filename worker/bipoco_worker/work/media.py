"""The jobs of the media lane: a preview that browsers can play, or an annotated clip."""

from dataclasses import replace

from bipoco.errors import InputError
from bipoco.video.annotate import write_annotated
from bipoco.video.preview import write_preview
from bipoco_store.jobs.job import ClipJob, PreviewJob
from bipoco_worker.work.task import Outcome, Task


def perform_media(task: Task) -> Outcome:
    job = task.job
    assert isinstance(job, PreviewJob | ClipJob)
    scored = task.parent(job)
    if isinstance(job, PreviewJob):
        write_preview(
            task.fetch(scored.input_key()), task.output, **scored.reading, on_progress=task.on_progress
        )
        return None
    if (result := task.backend.scores.result(scored)) is None:
        raise InputError("The job was deleted.")
    write_annotated(
        task.fetch(scored.input_key()) if scored.has_video else None,
        replace(result, threshold=job.threshold),
        task.fetch(scored.output_key),
        task.output,
        start_frame=job.start_frame,
        end_frame=job.end_frame,
        zones=scored.zoning.zones,
        **scored.reading,
        on_progress=task.on_progress,
    )
    return None
