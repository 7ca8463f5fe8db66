"""Changes to an owner's events, as server-sent events."""

import asyncio
import json
import time
from collections.abc import AsyncIterator

from fastapi.concurrency import run_in_threadpool
from redis import RedisError

from bipoco_service.context import Caller
from bipoco_service.events.schemas import EventView
from bipoco_store.events.changes import ChangeType, changes_after, latest_change

POLL_S = 0.15
KEEP_ALIVE_S = 10


async def follow(caller: Caller, after: str) -> AsyncIterator[str]:
    # An id with no data is no message, but a browser resumes from it.
    yield f"retry: 1000\nid: {after}\n\n"
    sent_at = time.monotonic()
    while True:
        try:
            messages, after = await run_in_threadpool(_messages, caller, after)
        except RedisError:
            messages = ""
        if messages or time.monotonic() - sent_at > KEEP_ALIVE_S:
            yield messages or ": waiting\n\n"
            sent_at = time.monotonic()
        await asyncio.sleep(POLL_S)


def _messages(caller: Caller, after: str) -> tuple[str, str]:
    redis = caller.gateway.redis
    if (changes := changes_after(redis, caller.owner, after)) is None:
        latest = latest_change(redis, caller.owner)
        return _message(latest, "reset", "{}"), latest
    events = {
        event.id: event for event in caller.gateway.events.get_many({each.event_id for each in changes})
    }
    messages = []
    for change in changes:
        if change.type is ChangeType.DELETED:
            messages.append(_message(change.id, change.type, json.dumps({"id": change.event_id})))
        elif event := events.get(change.event_id):
            messages.append(_message(change.id, change.type, EventView.of(event).model_dump_json()))
    return "".join(messages), changes[-1].id if changes else after


def _message(change_id: str, name: str, data: str) -> str:
    return f"id: {change_id}\nevent: {name}\ndata: {data}\n\n"
