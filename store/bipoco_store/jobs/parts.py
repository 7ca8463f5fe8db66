"""Run a long recording as a row of parts.

Only its next part is in the queue, and taking that queues the one after. So idle workers all get a part at
once, while a new job never waits behind more than one part of each recording.
"""

import json
from typing import Any

from redis import Redis
from redis.utils import str_if_bytes

from bipoco.results.frames import FrameScores
from bipoco_store import keys
from bipoco_store.jobs.job import JoinJob, Lane, PartJob, Parts, ScoreJob, Status
from bipoco_store.jobs.scores import pack_frames
from bipoco_store.jobs.tickets import Tickets
from bipoco_store.jobs.transaction import Transaction, transact


def part_id(job_id: str, number: int) -> str:
    return f"{job_id}-{number}"


def begin(transaction: Transaction, job: ScoreJob, plan: list[dict[str, Any]]) -> None:
    """For a running job and two parts or more. Its worker is free afterwards."""
    job.parts = Parts(total=len(plan))
    transaction.write.srem(keys.RUNNING, job.id)
    transaction.write.delete(keys.lease(job.attempt_id))
    transaction.write.rpush(keys.unqueued_parts(job.id), *map(json.dumps, plan[1:]))
    _queue(transaction, job, 0, plan[0])


def on_claim(transaction: Transaction, job: ScoreJob, child: PartJob | JoinJob) -> None:
    assert job.parts
    if child.attempts > 1:
        job.attempts += 1
    if isinstance(child, JoinJob):
        return
    job.parts.running.append(child.attempt_id)
    key = keys.unqueued_parts(job.id)
    if child.attempts == 1 and (following := transaction.watch(key).lindex(key, 0)):
        transaction.write.lpop(key)
        _queue(transaction, job, child.number + 1, json.loads(following))


def on_release(transaction: Transaction, job: ScoreJob, child: PartJob | JoinJob, worked_s: float) -> None:
    """The child has ended, or is queued again."""
    assert job.parts
    job.parts.worked_s += worked_s
    if isinstance(child, PartJob):
        job.parts.running.remove(child.attempt_id)
    if child.status is Status.FAILED:
        job.status, job.error = Status.FAILED, child.error
    elif child.status is Status.SUCCEEDED and isinstance(child, PartJob):
        job.parts.done += 1
        if job.parts.done == job.parts.total:
            transaction.put(JoinJob(id=f"{job.id}-join", owner=job.owner, name=job.name, parent=job.id))


def keep_scores(transaction: Transaction, part: PartJob, frames: FrameScores) -> None:
    transaction.write.hset(keys.part_scores(part.parent), str(part.number), pack_frames(frames))


def give_way(redis: Redis, owner: str) -> None:
    """After one of an owner's parts, everything else that waits goes before their next ones."""

    def change(transaction: Transaction) -> None:
        own = set(map(str_if_bytes, redis.smembers(keys.queued_parts(owner))))
        for job_id in Tickets(redis, Lane.SCORING).job_ids() if own else []:
            if job_id in own and (part := transaction.get(job_id)) and part.status is Status.QUEUED:
                transaction.send_to_back(part)

    transact(redis, change)


def _queue(transaction: Transaction, job: ScoreJob, number: int, part: dict[str, Any]) -> None:
    transaction.put(
        PartJob(
            id=part_id(job.id, number),
            owner=job.owner,
            name=job.name,
            parent=job.id,
            number=number,
            part=part,
        )
    )
