"""Put a job's events in the list and take them out again."""

import hashlib
from collections.abc import Iterator

from bipoco.results.result import Result
from bipoco_store.cameras.camera import camera_id
from bipoco_store.events import keys
from bipoco_store.events.edges import SEAM_S, distance, goes_on
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Announced, Clock, Part, Recording, StoredEvent
from bipoco_store.events.lessons import muting
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.jobs.transaction import Transaction

_IN_ORDER_S = 1e-3
"""Keeps the events of an upload with no time of recording in their order."""


def record_job_events(transaction: Transaction, job: ScoreJob, result: Result) -> None:
    edits = Edits(transaction)
    if edits.members(keys.of_job(job.id)):
        return
    camera = camera_id(job.owner, job.camera) if job.camera else None
    lessons, events = edits.lessons(camera), list(_events(job, result))
    neighbours = []
    if camera and job.recorded_at is not None and not job.rescored_from:
        span = job.recorded_at - SEAM_S, job.recorded_at + result.video.duration_s + SEAM_S
        neighbours = edits.members(keys.at_edges(camera), *span)
    for event in events:
        event.muted = muting(event.strongest, lessons)
        if job.rescored_from:
            event.announced = Announced.ALL
        edits.put(_joined(edits, event, neighbours))


def drop_job_events(transaction: Transaction, job_id: str) -> None:
    edits = Edits(transaction)
    for event in edits.members(keys.of_job(job_id)):
        if others := [part for part in event.parts if part.recording and part.recording.job != job_id]:
            edits.put(event.model_copy(update={"parts": others}))
        else:
            edits.drop(event)


def _events(job: ScoreJob, result: Result) -> Iterator[StoredEvent]:
    recording = Recording(job=job.id, name=job.name, duration_s=result.video.duration_s)
    size = result.video.width, result.video.height
    for number, event in enumerate(result.events):
        if job.recorded_at is None:
            clock, started_at = Clock.UPLOAD, job.created_at + number * _IN_ORDER_S
        else:
            clock, started_at = Clock.RECORDED, job.recorded_at + event.start_s
        peak_s = float(result.frames.time_s[event.peak_frame])
        yield StoredEvent(
            id=hashlib.sha256(f"{job.id} {number}".encode()).hexdigest()[:32],
            owner=job.owner,
            camera=job.camera,
            clock=clock,
            parts=[Part(event=event, started_at=started_at, peak_s=peak_s, size=size, recording=recording)],
        )


def _joined(edits: Edits, event: StoredEvent, neighbours: list[StoredEvent]) -> StoredEvent:
    """Segments are scored in any order, so the event may continue one and lead into another."""
    part = event.parts[0]
    earlier = [each for each in neighbours if goes_on(each.parts[-1], part)]
    later = [each for each in neighbours if goes_on(part, each.parts[0])]
    before = min(earlier, key=lambda each: distance(each.parts[-1], part), default=None)
    after = min(later, key=lambda each: distance(part, each.parts[0]), default=None)
    known = [each for each in (before, after) if each]
    if not known:
        return event
    whole = known[0].model_copy()
    whole.parts = [*(before.parts if before else []), part, *(after.parts if after else [])]
    whole.verdict = whole.verdict or known[-1].verdict
    if all(each.muted for each in known) and not event.muted:
        whole.announced = Announced.NOTHING
    if not all(each.muted for each in (*known, event)):
        whole.muted = None
    for each in known:
        neighbours.remove(each)
    if before and after:
        edits.drop(after)
    return whole
