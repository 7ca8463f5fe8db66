"""The jobs of the prototypes lane: learn a motion prototype, or score with one. Neither needs a GPU."""

from bipoco.prototypes import PrototypeModel, Source, Stretch, cut, learn_prototype, score_recording
from bipoco_store.jobs.job import LearnJob, ListedJob
from bipoco_worker.work.task import Outcome, Task


def perform_prototype_job(task: Task) -> Outcome:
    job = task.job
    assert isinstance(job, ListedJob)
    files = [
        Source(task.fetch(job.input_key(number)), name=name, aspect=job.aspect, rotate=job.rotate)
        for number, name in enumerate(job.input_names)
    ]
    sources = cut(files, map(Stretch.parse, job.stretches))
    limits, on_progress = task.backend.settings.video_limits, task.on_progress
    if isinstance(job, LearnJob):
        options = job.learn_options.model_dump(exclude_none=True)
        learn_prototype(sources, limits=limits, on_progress=on_progress, **options).save(task.output)
        return None
    return score_recording(
        sources[0],
        PrototypeModel.load(task.fetch(job.model_key)),
        fps=job.fps,
        time_scale=job.time_scale,
        limits=limits,
        tracks_path=task.output,
        on_progress=on_progress,
    )
