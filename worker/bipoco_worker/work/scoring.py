"""The jobs of the scoring lane: score the people in a video or a track file."""

from bipoco.errors import InputError
from bipoco.pipeline import VideoScorer
from bipoco.profiles import Profile
from bipoco.scoring.rescoring import rescore
from bipoco.settings import ModelSettings
from bipoco.track_pipeline import score_recording
from bipoco.tracks.files.reader import read_track_file
from bipoco_store.jobs.job import Lane, ScoreJob
from bipoco_worker.work.task import Outcome, Task


def perform_scoring(scorer: VideoScorer, task: Task) -> Outcome:
    job = task.job
    if job.lane is Lane.PROTOTYPES:  # Queued by release 0.1.0, which had no lane for them.
        from bipoco_worker.work.prototypes import perform_prototype_job

        return perform_prototype_job(task)
    assert isinstance(job, ScoreJob)
    profile = _profile(task, job)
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
        recording = read_track_file(upload, job.fps, job.size)
        return score_recording(recording, ModelSettings(), profile=profile, tracks_path=task.output)
    return scorer.score(
        upload,
        **job.reading,
        profile=profile,
        rules=job.rules,
        limits=task.backend.settings.video_limits,
        tracks_path=task.output,
        observations_path=task.observations,
        on_progress=task.on_progress,
    )


def _profile(task: Task, job: ScoreJob) -> Profile | None:
    if job.profile is None:
        return None
    if job.has_model_copy:
        return Profile.from_json(task.fetch(job.model_key).read_text(encoding="utf-8"))
    if (document := task.backend.profiles.document(job.profile)) is None:
        raise InputError("The camera profile was deleted before this job could use it.")
    return Profile.from_json(document)
