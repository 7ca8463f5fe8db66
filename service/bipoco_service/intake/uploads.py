"""Turn an upload into a queued job."""

import hashlib
from typing import Annotated

from fastapi import Query, Request
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool

from bipoco.errors import InputError
from bipoco_service import isolated_calls
from bipoco_service.context import Gateway
from bipoco_service.disconnects import require_connected, while_connected
from bipoco_service.intake.forms import MAX_NAME_LENGTH, Upload, receive_files
from bipoco_service.intake.submission import Submission
from bipoco_service.isolated_calls import Content
from bipoco_service.isolation import HelperLostError
from bipoco_store.jobs.job import LearnJob, ListedJob, Playable, Playback, ScoreJob

MAX_EXAMPLES = 50

Name = Annotated[str | None, Query(max_length=MAX_NAME_LENGTH, description="By default, the file's name.")]


async def accept_upload(request: Request, submission: Submission, raw_fps: float | None = None) -> ListedJob:
    gateway, job = submission.gateway, submission.job
    await run_in_threadpool(submission.check_room)
    async with contextmanager_in_threadpool(gateway.scratch.folder()) as folder:
        uploads = await receive_files(
            request, gateway, folder, MAX_EXAMPLES if isinstance(job, LearnJob) else 1
        )
        job.name = job.name or uploads[0].name
        job.input_names = [upload.name for upload in uploads] if isinstance(job, LearnJob) else [job.name]
        job.size_bytes = sum(upload.path.stat().st_size for upload in uploads)
        if job.size_bytes == 0:
            raise InputError("The file is empty.")
        await while_connected(request, _examine(gateway, job, uploads, raw_fps))
        if earlier := await run_in_threadpool(submission.find_repeat, map(_digest, uploads)):
            return earlier
        await run_in_threadpool(_store, submission, uploads)
    try:
        await require_connected(request)
    except BaseException:
        await run_in_threadpool(gateway.trash.remove_early, job.id)
        raise
    return await run_in_threadpool(submission.queue)


async def _examine(gateway: Gateway, job: ListedJob, uploads: list[Upload], raw_fps: float | None) -> None:
    """Refuse now, and not after hours in the queue, what can't be used."""
    if job.stretches:
        await gateway.isolation.run(isolated_calls.check_stretches, job.stretches, len(uploads))
    if not isinstance(job, ScoreJob):
        return
    limits = gateway.settings.video_limits
    try:
        found = await gateway.isolation.run(isolated_calls.examine, uploads[0].path, job, limits, raw_fps)
    except HelperLostError:
        if raw_fps:
            raise
        # The machine may only be busy. A worker will tell.
        found = isolated_calls.Examined(Content.VIDEO, job.fps)
    job.fps, job.is_track_file = found.fps, found.content is Content.TRACKS
    if job.recorded_at:
        job.recorded_at += found.lost_start_s  # Times count from the first frame that can be read.
    if found.content is not Content.VIDEO or job.private:
        return
    if found.media_type:
        job.playback, job.playable = (
            Playback.READY,
            Playable(key=job.input_key(), media_type=found.media_type),
        )
    else:
        job.playback = Playback.PREPARING


def _digest(upload: Upload) -> bytes:
    with upload.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _store(submission: Submission, uploads: list[Upload]) -> None:
    submission.begin_storing()
    for number, upload in enumerate(uploads):
        submission.gateway.files.put(submission.job.input_key(number), upload.path)
