"""A job's video, thumbnails of it, and annotated clips."""

import hashlib
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from bipoco.errors import InputError
from bipoco_service import isolated_calls
from bipoco_service.context import (
    Caller,
    FrameIndex,
    OptionalFrameIndex,
    TheCaller,
    Threshold,
    require_success,
)
from bipoco_service.downloads import answers_with, attachment, stored_file, with_threshold
from bipoco_service.routes.jobs import accepted
from bipoco_service.schemas import JobView, ResultSummary
from bipoco_store.audit import Action
from bipoco_store.jobs.job import ClipJob, Playback, ScoreJob

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Video"])


_WHY_NOT = {
    Playback.NONE: (404, "This job's input has no picture."),
    Playback.EXPIRED: (410, "The video was removed at the end of its retention period."),
    Playback.PRIVATE: (410, "No picture of this camera is kept, only skeletons."),
    Playback.PREPARING: (409, "Browsers can't play this file. A preview is made once it has been scored."),
    Playback.FAILED: (409, "Browsers can't play this file, and no preview was made."),
}


@router.get("/video", **answers_with("video/mp4", "video/webm", ranges=True))
def get_video(request: Request, caller: TheCaller, job_id: str) -> Response:
    """The upload if browsers can play it, else its preview. For a clip job, the annotated MP4."""
    job, files, byte_range = caller.job(job_id), caller.gateway.files, request.headers.get("range")
    if isinstance(job, ClipJob):
        require_success(job)
        caller.record_view(Action.CLIP_VIEWED, job=job.parent)
        ending = with_threshold(f"annotated-{job.start_frame}-{job.end_frame}.mp4", job.threshold)
        return stored_file(files, job.output_key, "video/mp4", byte_range, attachment(job.name, ending))
    if job.playable is None:
        raise HTTPException(*_WHY_NOT[job.playback])
    caller.record_view(
        Action.VIDEO_VIEWED, job=job.id, camera=job.camera if isinstance(job, ScoreJob) else None
    )
    return stored_file(files, job.playable.key, job.playable.media_type, byte_range, {})


@router.get("/thumbnail", **answers_with("image/jpeg"))
async def get_thumbnail(
    request: Request,
    caller: TheCaller,
    job_id: str,
    frame: OptionalFrameIndex = None,
    width: Annotated[int, Query(ge=16, le=1920)] = 320,
) -> Response:
    """One frame; by default the one with the highest score."""
    job, time_s = await run_in_threadpool(_find_frame, caller, job_id, frame)
    # The browser asks each time, so that an erased picture is not shown from its cache.
    headers = {"Cache-Control": "private, no-cache", "ETag": f'"{job.attempt_id}-{time_s}-{width}"'}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    image = await caller.gateway.isolation.run(
        isolated_calls.thumbnail, job.input_key(), time_s, job.reading, width
    )
    return Response(image, media_type="image/jpeg", headers=headers)


def _find_frame(caller: Caller, job_id: str, frame: int | None) -> tuple[ScoreJob, float]:
    job = caller.scored_job(job_id)
    if not job.has_video:
        raise HTTPException(*_WHY_NOT[job.playback])
    summary = ResultSummary.model_validate(job.summary)
    frame = (summary.peak_frame or 0) if frame is None else frame
    frames = caller.gateway.scores.frames(job, frame, 1)
    if len(frames) == 0:
        raise HTTPException(404, f"The video has only {summary.video.frames} frames.")
    return job, float(frames.time_s[0])


@router.post("/clips", status_code=202)
def request_clip(
    response: Response,
    caller: TheCaller,
    job_id: str,
    start_frame: FrameIndex = 0,
    end_frame: OptionalFrameIndex = None,
    threshold: Threshold = None,
) -> JobView:
    """Have a worker make an annotated MP4. Poll the job that this answers with, then fetch its `video`."""
    job = caller.scored_job(job_id)
    summary = ResultSummary.model_validate(job.summary)
    last_frame = summary.video.frames - 1
    end_frame = last_frame if end_frame is None else min(end_frame, last_frame)
    if start_frame > end_frame:
        raise InputError(f"The range holds none of the frames, which run from 0 to {last_frame}.")
    threshold = summary.threshold if threshold is None else threshold
    clip = ClipJob(
        id=hashlib.sha256(f"{job.id} {start_frame} {end_frame} {threshold}".encode()).hexdigest()[:32],
        owner=job.owner,
        name=job.name,
        parent=job.id,
        start_frame=start_frame,
        end_frame=end_frame,
        threshold=threshold,
    )
    if (queued := caller.gateway.jobs.submit_clip(clip, caller.gateway.settings.max_queue)) is None:
        raise HTTPException(*_WHY_NOT[Playback.EXPIRED])
    return accepted(queued, response)
