"""Changes to an owner's events, as server-sent events."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress

from fastapi.concurrency import run_in_threadpool
from redis import RedisError

from bipoco_service.context import Caller
from bipoco_service.events.schemas import EventView
from bipoco_store.events.changes import ChangeType, changes_after, latest_change
from bipoco_store.events.listing import Filter

KEEP_ALIVE_S = 10


async def follow(caller: Caller, wanted: Filter, after: str) -> AsyncIterator[str]:
    # An id with no data is no message, but a browser resumes from it.
    yield f"retry: 1000\nid: {after}\n\n"
    while True:
        messages = ""
        if await caller.gateway.changes.wait(caller.owner, after, KEEP_ALIVE_S):
            with suppress(RedisError):
                messages, after = await run_in_threadpool(_messages, caller, wanted, after)
        yield messages or ": waiting\n\n"


def _messages(caller: Caller, wanted: Filter, after: str) -> tuple[str, str]:
    gateway = caller.gateway
    if (changes := changes_after(gateway.redis, caller.owner, after)) is None:
        latest = latest_change(gateway.redis, caller.owner)
        return _message(latest, "reset", {}), latest
    events = {
        event.id: event for event in gateway.events.get_many({each.event for each in changes if each.event})
    }
    messages = []
    for change in changes:
        if change.type is ChangeType.DELETED:
            messages.append(_message(change.id, change.type, {"id": change.event}))
        elif change.type is ChangeType.PICTURES_ERASED:
            of = {"camera": change.camera, "job": change.job, "event": change.event}
            messages.append(_message(change.id, change.type, of))
        elif event := events.get(change.event or ""):
            view = EventView.of(event, gateway.settings).model_dump(mode="json")
            messages.append(_message(change.id, change.type, view | {"matches": wanted.admits(event)}))
    return "".join(messages), changes[-1].id if changes else after


def _message(change_id: str, name: str, data: object) -> str:
    return f"id: {change_id}\nevent: {name}\ndata: {json.dumps(data, separators=(',', ':'))}\n\n"
