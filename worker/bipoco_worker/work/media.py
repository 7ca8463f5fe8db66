"""The jobs of the media lane: a preview that browsers can play, or an annotated clip."""

from dataclasses import replace

from bipoco.errors import InputError
from bipoco.video.annotate import write_annotated
from bipoco.video.preview import write_preview
from bipoco_store.jobs.job import Kind, Playback
from bipoco_worker.work.task import Task


def perform_media(task: Task) -> None:
    job, jobs = task.job, task.backend.jobs
    if job.kind is Kind.PREVIEW:
        write_preview(task.fetch(job.input_key()), task.output, fps=job.fps, on_progress=task.on_progress)
        return
    scored = jobs.get(job.parent or "")
    if scored is None or (result := jobs.result(scored)) is None:
        raise InputError("The job was deleted.")
    write_annotated(
        None if scored.playback is Playback.NONE else task.fetch(job.input_key()),
        result if job.threshold is None else replace(result, threshold=job.threshold),
        task.fetch(scored.output_key),
        task.output,
        start_frame=job.start_frame,
        end_frame=job.end_frame,
        fps=job.fps,
        on_progress=task.on_progress,
    )
