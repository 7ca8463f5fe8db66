"""Pairs of a camera's uploads that follow each other, and the falls that a worker finds across them."""

from typing import cast

from redis import Redis

from bipoco.results.kinds import Kind
from bipoco_store.cameras.camera import camera_id
from bipoco_store.events import keys
from bipoco_store.events.edges import FARTHEST, SEAM_S, distance
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Clock, Part, StoredEvent
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.jobs.transaction import Transaction, transact

RETRY_S = 120
"""A seam that was taken and not finished is taken again after this long."""

_OVERLAP_S = 1


def add_segment(transaction: Transaction, job: ScoreJob, start: float, end: float) -> None:
    """Queue its seams with the segments that were scored before it."""
    camera = camera_id(job.owner, job.camera or "")
    starts, ends = keys.segments(camera, "start"), keys.segments(camera, "end")

    def nearest(key: str, time: float, low: float, high: float) -> str | None:
        found = transaction.watch(key).zrangebyscore(key, low, high, withscores=True)
        apart = {
            job_id.decode(): abs(score - time) for job_id, score in cast(list[tuple[bytes, float]], found)
        }
        return min(apart, key=apart.__getitem__, default=None)

    middle = (start + end) / 2
    if earlier := nearest(ends, start, start - SEAM_S, min(start + SEAM_S, middle)):
        transaction.write.zadd(keys.SEAMS, {f"{earlier}/{job.id}": 0})
    if later := nearest(starts, end, max(end - SEAM_S, middle), end + SEAM_S):
        transaction.write.zadd(keys.SEAMS, {f"{job.id}/{later}": 0})
    transaction.write.zadd(starts, {job.id: start})
    transaction.write.zadd(ends, {job.id: end})


def drop_segment(transaction: Transaction, job: ScoreJob) -> None:
    for side in ("start", "end"):
        transaction.write.zrem(keys.segments(camera_id(job.owner, job.camera or ""), side), job.id)


def take_seam(redis: Redis) -> tuple[str, str] | None:
    """The ids of the earlier and the later job."""

    def change(transaction: Transaction) -> tuple[str, str] | None:
        due = transaction.watch(keys.SEAMS).zrangebyscore(keys.SEAMS, 0, transaction.now, start=0, num=1)
        for seam in cast(list[bytes], due):
            transaction.write.zadd(keys.SEAMS, {seam: transaction.now + RETRY_S})
            earlier, later = seam.decode().split("/")
            return earlier, later
        return None

    return transact(redis, change)


def finish_seam(redis: Redis, job_ids: tuple[str, str], falls: list[list[Part]]) -> None:
    """Each fall is one event with what either job found of it alone."""

    def change(transaction: Transaction) -> None:
        transaction.write.zrem(keys.SEAMS, "/".join(job_ids))
        earlier, later = map(transaction.get_scoring, job_ids)
        if earlier is None or later is None:
            return
        edits = Edits(transaction)
        known = {event.id: event for job_id in job_ids for event in edits.members(keys.of_job(job_id))}
        for parts in falls:
            alike = {event.id: event for part in parts if (event := _same_fall(part, list(known.values())))}
            first, *others = [known.pop(event_id) for event_id in alike] or [
                StoredEvent(owner=later.owner, camera=later.camera, clock=Clock.RECORDED, parts=parts)
            ]
            first.parts = _longest([*(part for event in (first, *others) for part in event.parts), *parts])
            for other in others:
                first.verdict = first.verdict or other.verdict
                edits.drop(other)
            edits.put(first)

    transact(redis, change)


def _same_fall(part: Part, events: list[StoredEvent]) -> StoredEvent | None:
    apart = [
        (distance(part, own), place)
        for place, event in enumerate(events)
        for own in event.parts
        if event.kind is Kind.FALL
        and own.recording == part.recording
        and own.event.start_s - _OVERLAP_S <= part.event.end_s
        and part.event.start_s - _OVERLAP_S <= own.event.end_s
    ]
    return events[min(apart)[1]] if apart and min(apart)[0] <= FARTHEST else None


def _longest(parts: list[Part]) -> list[Part]:
    """One for each recording, in order."""
    by_length = sorted(parts, key=lambda part: part.ended_at - part.started_at)
    longest = {part.recording.job: part for part in by_length if part.recording}
    return sorted(longest.values(), key=lambda part: part.started_at)
