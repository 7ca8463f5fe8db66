"""Submit, watch, list, cancel and delete jobs."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from redis import RedisError

from bipoco_service.context import Gateway, TheCaller
from bipoco_service.downloads import answers_with
from bipoco_service.intake.forms import MAX_NAME_LENGTH, upload_body_schema
from bipoco_service.intake.options import ScoreOptions, prepare_scoring
from bipoco_service.intake.rescoring import RescoreOptions, submit_rescoring
from bipoco_service.intake.submission import IdempotencyKey
from bipoco_service.intake.uploads import accept_upload
from bipoco_service.problems import not_found
from bipoco_service.schemas import JobPage, JobView
from bipoco_service.upkeep.removal import erase_job
from bipoco_store.audit import Action
from bipoco_store.cameras.camera import CameraName
from bipoco_store.errors import StorageError
from bipoco_store.jobs.job import Job, JobKind, ScoreJob, Status
from bipoco_store.jobs.listing import Order, Search

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])

PROGRESS_POLL_S = 0.2
POLLS_PER_KEEP_ALIVE = 50


def accepted(job: Job, response: Response) -> JobView:
    view = JobView.of(job)
    response.headers["Location"] = view.links["self"]
    return view


@router.post("", status_code=202, openapi_extra=upload_body_schema(several=False))
async def submit_job(
    request: Request,
    response: Response,
    caller: TheCaller,
    options: Annotated[ScoreOptions, Query()],
    idempotency_key: IdempotencyKey = None,
) -> JobView:
    """Upload a video or a track file as the form field `file`, or as the whole body."""
    submission = await run_in_threadpool(prepare_scoring, caller, options, idempotency_key)
    return accepted(await accept_upload(request, submission, options.raw_fps), response)


@router.post("/{job_id}/rescore", status_code=202, max_body_size=2**16)
def rescore_job(
    response: Response,
    caller: TheCaller,
    job_id: str,
    options: RescoreOptions | None = None,
    idempotency_key: IdempotencyKey = None,
) -> JobView:
    """A new job that scores the stored observations with today's model, or with another profile."""
    source = caller.scored_job(job_id)
    return accepted(submit_rescoring(caller, source, options or RescoreOptions(), idempotency_key), response)


@router.get("")
def list_jobs(
    caller: TheCaller,
    q: Annotated[str | None, Query(max_length=MAX_NAME_LENGTH, description="Part of the name.")] = None,
    status: Status | None = None,
    camera: CameraName | None = None,
    kind: Literal["score", "learn"] | None = None,
    sort: Order = Order.CREATED,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9a-f-]{0,80}$")] = None,
) -> JobPage:
    """The newest, or the highest scoring, first."""
    jobs, search = caller.gateway.jobs, Search(q or None, status, camera, JobKind(kind) if kind else None)
    page = jobs.find(caller.owner, search, sort, limit, cursor)
    views = [JobView.of(job) for job in jobs.get_many(page.job_ids)]
    return JobPage(jobs=views, next=page.next_cursor, total=page.total)


@router.get("/{job_id}")
async def get_job(caller: TheCaller, job_id: str) -> JobView:
    # Async, so that the most frequent request changes threads once and not twice.
    return JobView.of(await run_in_threadpool(caller.job, job_id))


@router.get("/{job_id}/progress", **answers_with("text/event-stream"))
def watch_job(caller: TheCaller, job_id: str) -> StreamingResponse:
    """Server-sent events: the job whenever it changes, until it has ended."""
    events = _changes(caller.gateway, caller.job(job_id))
    return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


async def _changes(gateway: Gateway, job: Job) -> AsyncIterator[str]:
    sent, quiet_polls = None, 0
    while True:
        quiet_polls += 1
        if job != sent:
            yield f"data: {JobView.of(job).model_dump_json()}\n\n"
            sent, quiet_polls = job, 0
        elif quiet_polls % POLLS_PER_KEEP_ALIVE == 0:
            yield ": waiting\n\n"
        if job.ended:
            return
        await asyncio.sleep(PROGRESS_POLL_S)
        try:
            latest = await run_in_threadpool(gateway.jobs.get, job.id)
        except RedisError:
            continue
        if latest is None:
            return
        job = latest


@router.post("/{job_id}/cancel")
def cancel_job(caller: TheCaller, job_id: str) -> JobView:
    """Stop a queued or running job. Its video stays until the job is deleted."""
    if (job := caller.gateway.jobs.cancel(caller.job(job_id).id)) is None:
        raise not_found("job")
    if job.status is not Status.CANCELED:
        raise HTTPException(409, f"The job has already {job.status}.")
    with suppress(StorageError):
        caller.gateway.trash.sweep()  # A private camera's upload.
    log.info("Job canceled", extra={"job_id": job.id})
    return JobView.of(job)


@router.delete("/{job_id}", status_code=204)
def delete_job(caller: TheCaller, job_id: str) -> None:
    """Stop the job, and erase its video, previews, clips, tracks and scores."""
    job = caller.job(job_id)
    erase_job(caller.gateway, job.id)
    caller.record(Action.JOB_DELETED, job=job.id, camera=job.camera if isinstance(job, ScoreJob) else None)
