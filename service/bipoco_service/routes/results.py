"""Scores, events and tracks of a finished job, and their exports."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from enum import StrEnum
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, StreamingResponse

from bipoco.exports import events_csv, frames_csv, timeline_png
from bipoco.results.frames import PACKED_FRAME, FrameScores
from bipoco.results.result import Result
from bipoco_service.context import FrameIndex, OptionalFrameIndex, TheCaller, Threshold
from bipoco_service.downloads import answers_with, attachment
from bipoco_service.schemas import EventList, ResultDocument, ScorePage, TrackPage
from bipoco_service.track_pages import track_page

router = APIRouter(prefix="/v1/jobs/{job_id}", tags=["Results"])

ROWS_PER_PIECE = 2000


class Export(StrEnum):
    SCORES_CSV = "scores.csv"
    EVENTS_CSV = "events.csv"
    SCORES_JSON = "scores.json"
    EVENTS_JSON = "events.json"
    TIMELINE_PNG = "timeline.png"


@router.get("/scores", response_model=ScorePage)
def get_scores(
    caller: TheCaller,
    job_id: str,
    start: FrameIndex = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
) -> Response:
    """One entry for each decoded frame, in pages."""
    frames = caller.gateway.jobs.frames(caller.scored_job(job_id), start, limit + 1).to_dicts(start)
    return JSONResponse({"frames": frames[:limit], "next": start + limit if len(frames) > limit else None})


@router.get("/events")
def get_events(caller: TheCaller, job_id: str, threshold: Threshold = None) -> EventList:
    """Merged runs of frames over the threshold."""
    result = caller.result(caller.scored_job(job_id), threshold)
    return EventList(threshold=result.threshold, events=result.events)


@router.get("/tracks", response_model=TrackPage)
def get_tracks(
    caller: TheCaller, job_id: str, start: FrameIndex = 0, end: OptionalFrameIndex = None
) -> Response:
    """Observed and predicted poses from frame `start` to `end`, inclusive."""
    job = caller.scored_job(job_id)
    with caller.gateway.files.open(job.output_key) as tracks:
        return JSONResponse(track_page(tracks, start, end, are_points=job.prototype is not None))


@router.get("/result", response_model=ResultDocument)
def get_result(caller: TheCaller, job_id: str, threshold: Threshold = None) -> Response:
    """The whole result, as `bipoco score --json` writes it."""
    result = caller.result(caller.scored_job(job_id), threshold)
    return StreamingResponse(_document(result), media_type="application/json")


@router.get("/exports/{export}", **answers_with("text/csv", "application/json", "image/png"))
async def get_export(caller: TheCaller, job_id: str, export: Export, threshold: Threshold = None) -> Response:
    """A file to save."""
    job = await run_in_threadpool(caller.scored_job, job_id)
    result = await run_in_threadpool(caller.result, job, threshold)
    headers = attachment(job.name, export)
    match export:
        case Export.SCORES_CSV:
            return StreamingResponse(_in_pieces(frames_csv(result)), 200, headers, "text/csv")
        case Export.EVENTS_CSV:
            return StreamingResponse(_in_pieces(events_csv(result)), 200, headers, "text/csv")
        case Export.SCORES_JSON:
            return StreamingResponse(_document(result), 200, headers, "application/json")
        case Export.EVENTS_JSON:
            return JSONResponse(await run_in_threadpool(_without_frames, result), 200, headers)
        case Export.TIMELINE_PNG:
            image = await caller.gateway.isolation.run(timeline_png, result)
            return Response(image, 200, headers, "image/png")


def _without_frames(result: Result) -> dict[str, Any]:
    return {**result.summary(), "events": [asdict(event) for event in result.events]}


def _document(result: Result) -> Iterator[str]:
    """Written in pieces, since a day of frames as Python objects takes a gigabyte."""
    yield json.dumps(_without_frames(result)).removesuffix("}") + ', "frames": ['
    packed, size = result.frames.to_bytes(), PACKED_FRAME.itemsize
    for start in range(0, len(result.frames), ROWS_PER_PIECE):
        piece = FrameScores.from_bytes(packed[start * size : (start + ROWS_PER_PIECE) * size])
        yield (", " if start else "") + json.dumps(piece.to_dicts(start))[1:-1]
    yield "]}"


def _in_pieces(lines: Iterator[str]) -> Iterator[str]:
    while piece := "".join(islice(lines, ROWS_PER_PIECE)):
        yield piece
