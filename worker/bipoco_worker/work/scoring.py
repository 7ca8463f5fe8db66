"""The jobs of the scoring lane: score an upload by either method, or learn a prototype."""

from bipoco.errors import InputError
from bipoco.pipeline import VideoScorer
from bipoco.profiles import Profile
from bipoco.prototypes import PrototypeModel, Source, learn_prototype, score_recording
from bipoco.results.result import Result
from bipoco_store.jobs.job import Kind
from bipoco_worker.work.task import Task


def perform_scoring(scorer: VideoScorer, task: Task) -> Result | None:
    job = task.job
    sources = [
        Source(task.fetch(job.input_key(number)), name=name) for number, name in enumerate(job.input_names)
    ]
    limits, on_progress = task.backend.settings.video_limits, task.on_progress
    if job.kind is Kind.LEARN:
        options = job.learn_options.model_dump(exclude_none=True)
        learn_prototype(sources, limits=limits, on_progress=on_progress, **options).save(task.output)
        return None
    if job.prototype:
        return score_recording(
            sources[0],
            _load_prototype(task, job.prototype),
            fps=job.fps,
            time_scale=job.time_scale,
            limits=limits,
            tracks_path=task.output,
            on_progress=on_progress,
        )
    return scorer.score(
        sources[0].path,
        profile=_load_profile(task, job.profile) if job.profile else None,
        fps=job.fps,
        limits=limits,
        tracks_path=task.output,
        on_progress=on_progress,
    )


def _load_profile(task: Task, profile_id: str) -> Profile:
    if (document := task.backend.profiles.document(profile_id)) is None:
        raise InputError("The camera profile was deleted before this job could use it.")
    return Profile.from_json(document)


def _load_prototype(task: Task, prototype_id: str) -> PrototypeModel:
    if (learned := task.backend.jobs.get(prototype_id)) is None:
        raise InputError("The prototype was deleted before this job could use it.")
    return PrototypeModel.load(task.fetch(learned.output_key))
