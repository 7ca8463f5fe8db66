"""The jobs of the scoring lane: score the people in a video, in its parts, or in a track file."""

from bipoco.errors import InputError
from bipoco.parts import Part, join_parts, plan_parts, track_part
from bipoco.pipeline import VideoScorer
from bipoco.profiles import Profile
from bipoco.scoring.rescoring import rescore
from bipoco.track_pipeline import score_recording
from bipoco.tracks.files.reader import read_track_file
from bipoco_store.jobs.job import JoinJob, PartJob, ScoreJob
from bipoco_store.jobs.parts import part_id
from bipoco_worker.work.task import Outcome, Plan, Task


def perform_scoring(scorer: VideoScorer, task: Task) -> Outcome:
    job = task.job
    if isinstance(job, PartJob):
        return _track_part(scorer, task, job)
    if isinstance(job, JoinJob):
        return _join(scorer, task, task.parent(job))
    assert isinstance(job, ScoreJob)
    return _score(scorer, task, job)


def _score(scorer: VideoScorer, task: Task, job: ScoreJob) -> Outcome:
    profile, settings = _profile(task, job), task.backend.settings
    if job.observations_key:
        return rescore(
            task.fetch(job.observations_key),
            scorer.scorer,
            profile=profile,
            rules=job.rules,
            tracks_path=task.output,
            on_progress=task.on_progress,
        )
    upload = task.fetch(job.input_key())
    if job.is_track_file:
        return score_recording(
            read_track_file(upload, job.fps, job.size),
            scorer.scorer,
            profile=profile,
            rules=job.rules,
            tracks_path=task.output,
            observations_path=task.observations,
            on_progress=task.on_progress,
        )
    parts = plan_parts(
        upload,
        fps=job.fps,
        limits=settings.video_limits,
        part_s=settings.part_s,
        on_progress=lambda _: task.on_progress(0),
    )
    if len(parts) > 1:
        return Plan(job, [part.model_dump(mode="json") for part in parts])
    return scorer.score(
        upload,
        **job.reading,
        profile=profile,
        rules=job.rules,
        limits=settings.video_limits,
        tracks_path=task.output,
        observations_path=task.observations,
        on_progress=task.on_progress,
    )


def _track_part(scorer: VideoScorer, task: Task, job: PartJob) -> Outcome:
    whole = task.parent(job)
    with task.backend.files.open(whole.input_key()) as video:
        return track_part(
            scorer,
            video,
            Part.model_validate(job.part),
            task.output,
            **whole.reading,
            limits=task.backend.settings.video_limits,
            profile=_profile(task, whole),
            rules=whole.rules,
            on_progress=task.on_progress,
        )


def _join(scorer: VideoScorer, task: Task, whole: ScoreJob) -> Outcome:
    assert whole.parts
    parts = task.backend.jobs.get_many([part_id(whole.id, number) for number in range(whole.parts.total)])
    if len(parts) < whole.parts.total:
        raise InputError("The job was deleted.")
    return join_parts(
        (task.fetch(part.output_key) for part in parts),
        scorer.scorer,
        observations_path=task.observations,
        tracks_path=task.output,
        profile=_profile(task, whole),
        rules=whole.rules,
        on_progress=task.on_progress,
    )


def _profile(task: Task, job: ScoreJob) -> Profile | None:
    return Profile.from_json(task.fetch(job.model_key).read_text(encoding="utf-8")) if job.profile else None
