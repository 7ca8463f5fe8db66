"""Put a job's events in the list and take them out again."""

from bipoco.results.events import DEFAULT_THRESHOLD, Event, find_events
from bipoco.results.frames import FrameScores
from bipoco.results.result import Result
from bipoco_store.events import keys
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Part, UploadRef
from bipoco_store.events.joining import list_parts
from bipoco_store.events.lessons import trail_of
from bipoco_store.events.seams import add_segment, drop_segment
from bipoco_store.jobs.job import Job, ScoreJob
from bipoco_store.jobs.transaction import Transaction

_IN_ORDER_S = 1e-3
"""Keeps the events of an upload with no time of recording in their order."""


def record_job_events(transaction: Transaction, job: ScoreJob, result: Result) -> None:
    edits = Edits(transaction)
    if edits.members(keys.of_job(job.id)):
        return
    parts = parts_of(job, result.frames, result.threshold)
    if job.camera and job.recorded_at is not None and job.observations_key:
        parts = add_segment(transaction, job, result.carryover, parts)
    list_parts(edits, job, [(part, None) for part in parts])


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
        recording=UploadRef(job=job.id, name=job.name, duration_s=video["duration_s"]),
    )


def parts_of(job: ScoreJob, frames: FrameScores, threshold: float = DEFAULT_THRESHOLD) -> list[Part]:
    parts = []
    for number, event in enumerate(find_events(frames, threshold)):
        part = part_of(job, event, float(frames.time_s[event.peak_frame]))
        part.trail = trail_of(event, frames, part.size)
        if job.recorded_at is None:
            part.started_at += number * _IN_ORDER_S
        parts.append(part)
    return parts
