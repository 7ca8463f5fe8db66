"""Scores, events and tracks of a finished job, their exports, and the table of kinds."""

import io
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import islice
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic_core import to_json

from bipoco.exports import events_csv, frames_csv, timeline_png
from bipoco.results.events import DEFAULT_THRESHOLD, find_events
from bipoco.results.frames import FrameScores
from bipoco.results.kinds import KINDS, KindInfo
from bipoco.results.result import Result
from bipoco_service.context import Caller, FrameIndex, OptionalFrameIndex, TheCaller, Threshold
from bipoco_service.downloads import answers_with, attachment, with_threshold
from bipoco_service.schemas import EventList, ResultDocument, ScorePage, TrackPage
from bipoco_service.track_pages import track_page

router = APIRouter(prefix="/v1", tags=["Results"])

ROWS_PER_PIECE = 2000

Partial = Annotated[
    bool, Query(description="While the job runs, answer for its finished parts, and not 409.")
]


class Export(StrEnum):
    SCORES_CSV = "scores.csv"
    EVENTS_CSV = "events.csv"
    SCORES_JSON = "scores.json"
    EVENTS_JSON = "events.json"
    TIMELINE_PNG = "timeline.png"


@dataclass(frozen=True, kw_only=True)
class KindView(KindInfo):
    name: str


@dataclass(frozen=True)
class KindList:
    kinds: list[KindView]


@router.get("/kinds")
def list_kinds() -> KindList:
    """What an event can be, with each kind's title, colour and rules."""
    return KindList([KindView(name=kind, **asdict(kind.info)) for kind in KINDS])


@router.get("/jobs/{job_id}/scores", response_model=ScorePage)
def get_scores(
    caller: TheCaller,
    job_id: str,
    start: FrameIndex = 0,
    limit: Annotated[int, Query(ge=1, le=10_000)] = 1000,
    partial: Partial = False,
) -> Response:
    """One entry for each decoded frame, in pages."""
    if (so_far := _frames_so_far(caller, job_id) if partial else None) is None:
        page = caller.gateway.scores.frames(caller.scored_job(job_id), start, limit + 1)
    else:
        page = so_far[start : start + limit + 1]
    frames = page.to_dicts(start)
    return JSONResponse({"frames": frames[:limit], "next": start + limit if len(frames) > limit else None})


@router.get("/jobs/{job_id}/events")
def get_events(
    caller: TheCaller, job_id: str, threshold: Threshold = None, partial: Partial = False
) -> EventList:
    """Merged runs of scores over the threshold."""
    if (so_far := _frames_so_far(caller, job_id) if partial else None) is None:
        result = caller.result(caller.scored_job(job_id), threshold)
        return EventList(threshold=result.threshold, events=result.events)
    threshold = DEFAULT_THRESHOLD if threshold is None else threshold
    return EventList(threshold=threshold, events=find_events(so_far, threshold))


def _frames_so_far(caller: Caller, job_id: str) -> FrameScores | None:
    """None once the job has ended."""
    frames = caller.gateway.scores.so_far(caller.scoring_job(job_id))
    return None if caller.scoring_job(job_id).ended else frames  # Its end removes the parts' scores.


@router.get("/jobs/{job_id}/frames", **answers_with("application/octet-stream"))
def get_packed_frames(caller: TheCaller, job_id: str) -> Response:
    """For the Python client: all scores, as NumPy's .npz with the bytes of `frames` and `raised`."""
    frames, packed = caller.result(caller.scored_job(job_id)).frames, io.BytesIO()
    dense, raised = (np.frombuffer(each, np.uint8) for each in (frames.to_bytes(), frames.raised_bytes()))
    np.savez(packed, frames=dense, raised=raised)
    return Response(packed.getvalue(), media_type="application/octet-stream")


@router.get("/jobs/{job_id}/tracks", response_model=TrackPage)
def get_tracks(
    caller: TheCaller, job_id: str, start: FrameIndex = 0, end: OptionalFrameIndex = None
) -> Response:
    """Observed and predicted poses from frame `start` to `end`, inclusive."""
    job = caller.scored_job(job_id)
    with caller.gateway.files.open(job.output_key) as tracks:
        page = track_page(tracks, start, end, are_points=job.prototype is not None)
    return Response(to_json(page), media_type="application/json")


@router.get("/jobs/{job_id}/result", response_model=ResultDocument)
def get_result(caller: TheCaller, job_id: str, threshold: Threshold = None) -> Response:
    """The whole result, as `bipoco score --json` writes it."""
    result = caller.result(caller.scored_job(job_id), threshold)
    return StreamingResponse(_document(result), media_type="application/json")


@router.get("/jobs/{job_id}/exports/{export}", **answers_with("text/csv", "application/json", "image/png"))
async def get_export(caller: TheCaller, job_id: str, export: Export, threshold: Threshold = None) -> Response:
    """A file to save."""
    job = await run_in_threadpool(caller.scored_job, job_id)
    result = await run_in_threadpool(caller.result, job, threshold)
    headers = attachment(job.name, with_threshold(export, result.threshold))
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
    for start in range(0, len(result.frames), ROWS_PER_PIECE):
        piece = result.frames[start : start + ROWS_PER_PIECE]
        yield (", " if start else "") + json.dumps(piece.to_dicts(start))[1:-1]
    yield "]}"


def _in_pieces(lines: Iterator[str]) -> Iterator[str]:
    while piece := "".join(islice(lines, ROWS_PER_PIECE)):
        yield piece
