"""Submit, watch, list, cancel and delete jobs."""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from redis import RedisError

from bipoco.errors import InputError
from bipoco_service.context import Caller, Gateway, TheCaller, pick
from bipoco_service.downloads import answers_with
from bipoco_service.intake import IdempotencyKey, Name, accept_upload
from bipoco_service.problems import not_found
from bipoco_service.schemas import JobPage, JobView
from bipoco_service.upkeep.removal import erase_job
from bipoco_service.uploads import upload_body_schema
from bipoco_store.jobs.job import Job, Kind, Order, Status

log = logging.getLogger(__name__)
router = APIRouter(prefix="/v1/jobs", tags=["Jobs"])

PROGRESS_POLL_S = 0.2
POLLS_PER_KEEP_ALIVE = 50

IdOrName = Annotated[str | None, Query(description="Its id or its name.")]


def accepted(job: Job, response: Response) -> JobView:
    view = JobView.of(job)
    response.headers["Location"] = view.links["self"]
    return view


@router.post("", status_code=202, openapi_extra=upload_body_schema(several=False))
async def submit_job(
    request: Request,
    response: Response,
    caller: TheCaller,
    name: Name = None,
    profile: IdOrName = None,
    prototype: IdOrName = None,
    fps: Annotated[float | None, Query(ge=0.01, le=1000, description="Overrides the frame rate.")] = None,
    time_scale: Annotated[float, Query(ge=0.1, le=10, description="How much slower than the prototype.")] = 1,
    idempotency_key: IdempotencyKey = None,
) -> JobView:
    """Upload a video as the form field `file`, or as the whole body."""
    job = Job(kind=Kind.SCORE, owner=caller.owner, name=name or "", fps=fps, time_scale=time_scale)
    await run_in_threadpool(_choose_model, caller, job, profile, prototype)
    return accepted(await accept_upload(request, caller.gateway, job, idempotency_key), response)


def _choose_model(caller: Caller, job: Job, profile: str | None, prototype: str | None) -> None:
    if profile and prototype:
        raise InputError("Name a camera profile or a prototype, not both.")
    if job.time_scale != 1 and not prototype:
        raise InputError("`time_scale` is for scoring with a prototype.")
    if profile:
        job.profile = pick(caller.gateway.profiles.newest_first(caller.owner), profile, "profile").id
    if prototype:
        job.prototype = pick(caller.gateway.jobs.prototypes(caller.owner), prototype, "prototype").id


@router.get("")
def list_jobs(
    caller: TheCaller,
    sort: Order = Order.CREATED,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9a-f-]{0,80}$")] = None,
) -> JobPage:
    """The newest, or the highest scoring, first."""
    jobs, following = caller.gateway.jobs.page(caller.owner, sort, limit, cursor)
    return JobPage(jobs=[JobView.of(job) for job in jobs], next=following)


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
    log.info("Job canceled", extra={"job_id": job.id})
    return JobView.of(job)


@router.delete("/{job_id}", status_code=204)
def delete_job(caller: TheCaller, job_id: str) -> None:
    """Stop the job, and erase its video, previews, clips, tracks and scores."""
    erase_job(caller.gateway, caller.job(job_id).id)
