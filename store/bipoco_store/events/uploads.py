"""Put a job's events in the list and take them out again."""

import hashlib
from collections.abc import Iterator

from bipoco.results.events import Event
from bipoco.results.kinds import Kind
from bipoco.results.result import Result
from bipoco_store.cameras.camera import camera_id
from bipoco_store.events import keys
from bipoco_store.events.edges import SEAM_S, distance, goes_on
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Announced, Clock, Part, Recording, StoredEvent
from bipoco_store.events.lessons import muting
from bipoco_store.events.seams import add_segment, drop_segment
from bipoco_store.jobs.job import Job, ScoreJob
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
        start, end = job.recorded_at, job.recorded_at + result.video.duration_s
        neighbours = edits.members(keys.at_edges(camera), start - SEAM_S, end + SEAM_S)
        if job.observations_key and Kind.FALL in job.kinds:
            add_segment(transaction, job, start, end)
    for event in events:
        event.muted = muting(event.strongest, lessons)
        if job.rescored_from:
            event.announced = Announced.ALL
        edits.put(_joined(edits, event, neighbours))


def drop_job_events(transaction: Transaction, job: Job) -> None:
    if not isinstance(job, ScoreJob):
        return
    drop_segment(transaction, job)
    edits = Edits(transaction)
    for event in edits.members(keys.of_job(job.id)):
        if others := [part for part in event.parts if part.recording and part.recording.job != job.id]:
            edits.put(event.model_copy(update={"parts": others}))
        else:
            edits.drop(event)


def part_of(job: ScoreJob, event: Event, peak_s: float) -> Part:
    """For a job that has its result."""
    assert job.summary
    video = job.summary["video"]
    return Part(
        event=event,
        started_at=job.created_at if job.recorded_at is None else job.recorded_at + event.start_s,
        peak_s=peak_s,
        size=(video["width"], video["height"]),
        recording=Recording(job=job.id, name=job.name, duration_s=video["duration_s"]),
    )


def _events(job: ScoreJob, result: Result) -> Iterator[StoredEvent]:
    clock = Clock.UPLOAD if job.recorded_at is None else Clock.RECORDED
    for number, event in enumerate(result.events):
        part = part_of(job, event, float(result.frames.time_s[event.peak_frame]))
        if clock is Clock.UPLOAD:
            part.started_at += number * _IN_ORDER_S
        event_id = hashlib.sha256(f"{job.id} {number}".encode()).hexdigest()[:32]
        yield StoredEvent(id=event_id, owner=job.owner, camera=job.camera, clock=clock, parts=[part])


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
