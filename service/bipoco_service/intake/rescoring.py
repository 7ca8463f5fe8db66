"""Make a new job from an ended one's observations, or from its upload if it has none."""

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field

from bipoco_service.context import Caller
from bipoco_service.intake.options import apply_camera_rules
from bipoco_service.intake.submission import Submission
from bipoco_store.jobs.job import ListedJob, Playable, Playback, ScoreJob

_KEPT = {"owner", "name", "input_names", "size_bytes", "fps", "aspect", "rotate", "is_track_file", "size"} | {
    "camera",
    "recorded_at",
    "ignore",
    "kinds",
    "zoning",
    "private",
    "playback",
}


class RescoreOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    profile: str | None = Field(
        default=None, description="Its id or name, or null for none. By default, the job's."
    )


def submit_rescoring(
    caller: Caller, source: ScoreJob, options: RescoreOptions, idempotency_key: str | None
) -> ListedJob:
    has_upload = source.playback not in (Playback.EXPIRED, Playback.PRIVATE)
    if source.prototype:
        raise HTTPException(
            409, "A job that was scored with a prototype can't be scored again. Upload it anew."
        )
    if not (has_upload or source.observations_key):
        raise HTTPException(410, "This job is from before observations were kept, and its video is gone.")
    job = ScoreJob(
        **source.model_dump(include=_KEPT),
        rescored_from=source.id,
        first_job=source.upload_id,
        video_since=source.video_since or source.finished_at,
    )
    submission = Submission(caller, job, idempotency_key)
    _choose_profile(submission, source, options)
    submission.fix_options()
    if earlier := submission.find_repeat():
        return earlier
    submission.check_room()
    apply_camera_rules(caller, job)
    submission.begin_storing()
    _copy_files(caller, source, job, has_upload)
    return submission.queue()


def _choose_profile(submission: Submission, source: ScoreJob, options: RescoreOptions) -> None:
    if options.profile:
        submission.use_profile(options.profile)
    elif source.profile and "profile" not in options.model_fields_set:
        if submission.gateway.profiles.document(source.profile) is None:
            raise HTTPException(409, "The job's profile has been deleted. Name another, or null for none.")
        submission.use_profile(source.profile)


def _copy_files(caller: Caller, source: ScoreJob, job: ScoreJob, has_upload: bool) -> None:
    """So that either job can be deleted without the other."""
    files = caller.gateway.files
    if source.observations_key:
        job.observations_key = f"{job.id}/result/observations"
        files.copy(source.observations_key, job.observations_key)
    if has_upload:
        files.copy(source.input_key(), job.input_key())
    if not job.has_video:
        return
    if source.playable is None or source.reading != job.reading:
        job.playback = Playback.PREPARING
        return
    key = job.id + source.playable.key.removeprefix(source.id)
    if key != job.input_key():
        files.copy(source.playable.key, key)
    job.playable = Playable(key=key, media_type=source.playable.media_type)
