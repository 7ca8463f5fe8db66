"""The stretches of time in which a camera with an address was not online."""

import json
from typing import Any, NamedTuple

from redis import Redis

from bipoco_store import keys
from bipoco_store.cameras.camera import Camera
from bipoco_store.cameras.status import CameraStatus
from bipoco_store.jobs.transaction import Transaction

KEPT = 100_000
"""For each owner."""


class Outage(NamedTuple):
    camera: str
    start: float
    end: float


def note_outage(
    transaction: Transaction, camera: Camera, before: CameraStatus, after: CameraStatus | None, lasts_s: float
) -> None:
    """Call with each change of status. `after` is None once the camera is not to be watched any more.

    A status that was not renewed within `lasts_s` means that the worker, or the whole host, was down.
    """
    now, goes_on = transaction.now, after is not None and not after.online
    if before.online and now - before.reported_at > lasts_s:
        start, end = before.reported_at, after.since if after and goes_on else now
    elif not before.online and before.since is not None and not goes_on:
        start, end = before.since, now
    else:
        return
    if end and end > start:
        outage = Outage(camera.name, round(start, 1), round(end, 1))
        transaction.write.zadd(keys.outages(camera.owner), {json.dumps(outage): outage.end})
        transaction.write.zremrangebyrank(keys.outages(camera.owner), 0, -KEPT - 1)


def ended_outages(redis: Redis, owner: str, since: float) -> list[Outage]:
    found: Any = redis.zrangebyscore(keys.outages(owner), since, "+inf")
    return list(map(Outage._make, json.loads(b"[%b]" % b",".join(found))))
