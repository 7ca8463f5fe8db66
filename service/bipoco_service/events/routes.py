"""List, follow, judge, export and delete events, from cameras and uploads alike."""

from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request, Response
from fastapi.responses import StreamingResponse

from bipoco_service.context import TheCaller
from bipoco_service.downloads import answers_with, attachment, bytes_in_range
from bipoco_service.events.exports import events_csv, labels_csv
from bipoco_service.events.media import clip_mp4, snapshot_jpeg
from bipoco_service.events.queries import TheFilter, TheTimeZone
from bipoco_service.events.schemas import EventPage, EventView, VerdictRequest
from bipoco_service.events.stream import follow
from bipoco_service.events.upkeep import erase_events
from bipoco_service.problems import not_found
from bipoco_store.audit import Action
from bipoco_store.events.changes import latest_change
from bipoco_store.events.event import StoredEvent, Verdict

router = APIRouter(prefix="/v1/events", tags=["Events"])

_CHANGE_ID = r"^\d{1,18}-\d{1,18}$"

Width = Annotated[int | None, Query(ge=16, le=1920)]


class EventExport(StrEnum):
    EVENTS_CSV = "events.csv"
    LABELS_CSV = "labels.csv"


def _own_event(caller: TheCaller, event_id: str) -> StoredEvent:
    event = caller.gateway.events.get(event_id)
    if event is None or event.owner != caller.owner:
        raise not_found("event")
    return event


TheEvent = Annotated[StoredEvent, Depends(_own_event)]


@router.get("")
def list_events(
    caller: TheCaller,
    wanted: TheFilter,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    cursor: Annotated[str | None, Query(pattern=r"^[0-9a-f-]{0,80}$")] = None,
) -> EventPage:
    """Newest first. `camera`, `kind` and `verdict` may be given more than once."""
    events, following = caller.gateway.events.page(caller.owner, wanted, limit, cursor)
    return EventPage(
        events=[EventView.of(event, caller.gateway.settings) for event in events], next=following
    )


@router.get("/stream", **answers_with("text/event-stream"))
def follow_events(
    caller: TheCaller,
    wanted: TheFilter,
    resume: Annotated[str | None, Header(alias="Last-Event-ID", pattern=_CHANGE_ID)] = None,
    last_event_id: Annotated[str | None, Query(pattern=_CHANGE_ID, description="For the header.")] = None,
) -> StreamingResponse:
    """Server-sent changes to all events, from now on. `matches` tells which the filters let through."""
    after = resume or last_event_id or latest_change(caller.gateway.redis, caller.owner)
    messages = follow(caller, wanted, after)
    return StreamingResponse(messages, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


@router.get("/exports/{export}", **answers_with("text/csv"))
def export_events(caller: TheCaller, export: EventExport, wanted: TheFilter, zone: TheTimeZone) -> Response:
    """All that the filters let through, or the verdicts among them as labels for `bipoco evaluate`."""
    events = caller.gateway.events
    if export is EventExport.EVENTS_CSV:
        lines = events_csv(events.walk(caller.owner, wanted), caller.gateway.settings, zone)
    else:
        candidates = events.walk(caller.owner, replace(wanted, verdicts=wanted.verdicts or set(Verdict)))
        lines = labels_csv((event for event in candidates if event.verdict), events)
    return StreamingResponse(lines, 200, attachment("bipoco", export), "text/csv")


@router.get("/{event_id}")
def get_event(caller: TheCaller, event: TheEvent) -> EventView:
    return EventView.of(event, caller.gateway.settings)


@router.patch("/{event_id}", max_body_size=2**10)
def judge_event(caller: TheCaller, event: TheEvent, wanted: VerdictRequest) -> EventView:
    """`false` also teaches the camera to mute the like, unless it is a fall. Another verdict undoes that."""
    if (judged := caller.gateway.events.judge(event.id, wanted.verdict)) is None:
        raise not_found("event")
    if judged.verdict is not event.verdict:
        caller.record(
            Action.EVENT_JUDGED, camera=event.camera, event=event.id, detail=judged.verdict or "none"
        )
    return EventView.of(judged, caller.gateway.settings)


@router.post("/{event_id}/acknowledge", max_body_size=2**10)
def acknowledge_event(caller: TheCaller, event: TheEvent) -> EventView:
    """Say that you are dealing with it. That stops its reminders. The first acknowledgement counts."""
    if (acknowledged := caller.gateway.events.acknowledge(event.id, caller.person)) is None:
        raise not_found("event")
    return EventView.of(acknowledged, caller.gateway.settings)


@router.delete("/{event_id}", status_code=204)
def delete_event(caller: TheCaller, event: TheEvent) -> None:
    """Erase it with its snapshot and clip. An upload keeps its video and its result."""
    if event.open:
        raise HTTPException(409, "The event still lasts.")
    erase_events(caller.gateway, [event.id])
    caller.record(Action.EVENT_DELETED, camera=event.camera, event=event.id, detail=event.kind)


@router.get("/{event_id}/snapshot", **answers_with("image/jpeg"))
async def get_snapshot(caller: TheCaller, event: TheEvent, width: Width = None) -> Response:
    """The moment of the highest score, with skeletons."""
    gateway = caller.gateway
    jpeg = await to_thread.run_sync(snapshot_jpeg, gateway, event, width, limiter=gateway.drawings.threads)
    return Response(jpeg, media_type="image/jpeg")


@router.get("/{event_id}/clip", **answers_with("video/mp4", ranges=True))
async def get_clip(request: Request, caller: TheCaller, event: TheEvent, skeletons: bool = True) -> Response:
    """From 5 s before the event to 2 s after it, and 30 s at most."""
    draw = partial(clip_mp4, caller.gateway, event, skeletons=skeletons)
    mp4 = await to_thread.run_sync(draw, limiter=caller.gateway.drawings.threads)
    await to_thread.run_sync(
        partial(caller.record_view, Action.CLIP_VIEWED, camera=event.camera, event=event.id)
    )
    headers = {"Content-Disposition": f'inline; filename="{event.id}.mp4"'}
    return bytes_in_range(mp4, "video/mp4", request.headers.get("range"), headers)
