"""A short row for each event, so that a report needn't read the events themselves."""

import json
import math
from collections.abc import Iterator
from typing import Any, cast, get_args

from redis import Redis

from bipoco.results.kinds import Kind
from bipoco_store.events import keys
from bipoco_store.events.answers import unanswered_lateness_s
from bipoco_store.events.event import StoredEvent

Row = tuple[str, str | None, str, str | None, int, float | None, float | None, int | None]
"""The id, camera, kind, verdict and start; an ended fall's length; the time to acknowledge; and for an
unanswered fall, how late it was announced."""

# One long answer is read several times faster than 100,000 short ones.
_JOINED = "return table.concat(redis.call('ZRANGEBYSCORE', KEYS[1], ARGV[1], ARGV[2]), ',')"


def report_row(event: StoredEvent) -> str:
    waited_s, late_s = None, unanswered_lateness_s(event)
    if event.acknowledged:
        waited_s = round(max(0, event.acknowledged.at - (event.announced_at or event.started_at)), 1)
    row: Row = (
        event.id[:12],
        event.camera,
        event.kind,
        event.verdict,
        math.floor(event.started_at),
        round(event.ended_at - event.started_at, 1) if event.kind is Kind.FALL and event.ended_at else None,
        waited_s,
        math.ceil(late_s) if math.isfinite(late_s) else None,
    )
    return json.dumps(row, separators=(",", ":"))[1:-1]


def rows_between(redis: Redis, owner: str, since: float, until: float) -> Iterator[Row]:
    """Of the events that started from `since` and before `until`, oldest first."""
    joined: Any = redis.eval(_JOINED, 1, keys.report_rows(owner), repr(since), f"({until!r}")
    cells = iter(json.loads(b"[%b]" % joined))  # Flat, since so many small lists keep the collector busy.
    return cast(Iterator[Row], zip(*[cells] * len(get_args(Row)), strict=True))
