"""Turn an upload into a queued job. The answer goes out only when the files and the job are durable."""

import hashlib
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Header, HTTPException, Query, Request
from fastapi.concurrency import contextmanager_in_threadpool, run_in_threadpool

from bipoco.errors import InputError
from bipoco_service import isolated_calls
from bipoco_service.context import Gateway
from bipoco_service.isolation import HelperLostError
from bipoco_service.uploads import MAX_NAME_LENGTH, Upload, receive_files
from bipoco_store.errors import QueueFullError
from bipoco_store.jobs.job import Idempotency, Job, Kind, Playable, Playback

log = logging.getLogger(__name__)

MAX_EXAMPLES = 50

Name = Annotated[str | None, Query(max_length=MAX_NAME_LENGTH, description="By default, the file's name.")]
IdempotencyKey = Annotated[
    str | None, Header(max_length=255, description="The same request with the same key is the same job.")
]


async def accept_upload(request: Request, gateway: Gateway, job: Job, idempotency_key: str | None) -> Job:
    key_digest = hashlib.sha256(idempotency_key.encode()).hexdigest() if idempotency_key else None
    await run_in_threadpool(_check_before_reading, gateway, job, key_digest)
    async with _received(request, gateway, job) as uploads:
        if job.kind is Kind.SCORE:
            await _choose_playback(gateway, job, uploads[0])
        return await run_in_threadpool(_store_and_queue, gateway, job, uploads, key_digest)


def _check_before_reading(gateway: Gateway, job: Job, key_digest: str | None) -> None:
    if not (key_digest and gateway.jobs.find_repeat(job.owner, key_digest)):
        gateway.jobs.require_room(job.lane, gateway.settings.max_queue)
        gateway.files.check()


@asynccontextmanager
async def _received(request: Request, gateway: Gateway, job: Job) -> AsyncIterator[list[Upload]]:
    async with contextmanager_in_threadpool(gateway.scratch.folder()) as folder:
        uploads = await receive_files(request, gateway, folder, MAX_EXAMPLES if job.kind is Kind.LEARN else 1)
        job.name = job.name or uploads[0].name
        job.input_names = [upload.name for upload in uploads] if job.kind is Kind.LEARN else [job.name]
        job.size_bytes = sum(upload.path.stat().st_size for upload in uploads)
        if job.size_bytes == 0:
            raise InputError("The file is empty.")
        yield uploads


async def _choose_playback(gateway: Gateway, job: Job, upload: Upload) -> None:
    """Also refuses what is no video or too large now, and not after hours in the queue."""
    run, limits = gateway.isolation.run, gateway.settings.video_limits
    try:
        is_table = await run(isolated_calls.holds_trajectories, upload.path) if job.prototype else False
        if is_table:
            return
        media_type = await run(isolated_calls.browser_media_type, upload.path, limits, job.fps)
    except HelperLostError:
        media_type = None  # The machine may only be busy. A worker will tell.
    if media_type:
        job.playback, job.playable = Playback.READY, Playable(key=job.input_key(), media_type=media_type)
    else:
        job.playback = Playback.PREPARING


def _store_and_queue(gateway: Gateway, job: Job, uploads: list[Upload], key_digest: str | None) -> Job:
    accepted = None
    if key_digest:
        job.idempotency = Idempotency(key_digest=key_digest, request_digest=_request_digest(job, uploads))
        accepted = gateway.jobs.find_repeat(job.owner, key_digest)
    accepted = accepted or _queue(gateway, job, uploads)
    if accepted.idempotency != job.idempotency:
        raise HTTPException(422, "This Idempotency-Key was already used for another file or other options.")
    return accepted


def _queue(gateway: Gateway, job: Job, uploads: list[Upload]) -> Job:
    gateway.jobs.announce_files(job)
    for number, upload in enumerate(uploads):
        gateway.files.put(job.input_key(number), upload.path)
    try:
        # After any other error the job may exist all the same; the announcement takes care of its files.
        accepted = gateway.jobs.submit(job, gateway.settings.max_queue)
    except QueueFullError:
        gateway.files.remove(job.id)
        raise
    if accepted.id == job.id:
        log.info("Job queued", extra={"job_id": job.id, "owner": job.owner, "size_bytes": job.size_bytes})
    else:
        gateway.files.remove(job.id)
    return accepted


def _request_digest(job: Job, uploads: list[Upload]) -> str:
    options = job.model_dump_json(
        include={"kind", "fps", "profile", "prototype", "time_scale", "learn_options"}
    )
    digest = hashlib.sha256(options.encode())
    for upload in uploads:
        with upload.path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
