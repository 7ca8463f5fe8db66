"""Add what one upload shows to the list, joined with the events that it is a part of."""

import hashlib

import numpy as np

from bipoco.boxes import overlap
from bipoco.results.kinds import Kind
from bipoco_store.cameras.camera import camera_id
from bipoco_store.events import keys
from bipoco_store.events.edges import SEAM_S, goes_on
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Announced, Clock, Part, StoredEvent
from bipoco_store.events.lessons import muting
from bipoco_store.jobs.job import ScoreJob


def list_parts(edits: Edits, job: ScoreJob, parts: list[tuple[Part, str | None]]) -> None:
    """Each part comes with the id of the fall that it continues, if any. Listing it again changes nothing."""
    camera = camera_id(job.owner, job.camera) if job.camera else None
    known, lessons = edits.members(keys.of_job(job.id)), edits.lessons(camera)
    if camera and job.recorded_at is not None and job.summary:
        end = job.recorded_at + job.summary["video"]["duration_s"]
        known += edits.members(keys.at_edges(camera), job.recorded_at - SEAM_S, end + SEAM_S)
    known += [event for _, event_id in parts if event_id and (event := edits.get(event_id))]
    stored = {event.id: event for event in known}
    unclaimed, wholes = dict(stored), []
    for part, continues in parts:
        new = event_of(job, part)
        new.muted = muting(part, lessons)
        same = [unclaimed.pop(each) for each in _ids_of_same(part, continues, list(unclaimed.values()))]
        wholes.append(_merged(same, new) if same else new)
    for event_id in stored.keys() - unclaimed.keys() - {whole.id for whole in wholes}:
        edits.drop(stored[event_id])
    for whole in wholes:
        edits.put(whole)


def event_of(job: ScoreJob, part: Part) -> StoredEvent:
    event_id = hashlib.sha256(f"{job.id} {part.event}".encode()).hexdigest()[:32]
    clock = Clock.UPLOAD if job.recorded_at is None else Clock.RECORDED
    return StoredEvent(id=event_id, owner=job.owner, camera=job.camera, clock=clock, parts=[part])


def is_same(one: Part, other: Part) -> bool:
    """Whether two scorings of one upload found the same thing."""
    first, second = one.event, other.event
    if (one.recording, first.kind, first.zone) != (other.recording, second.kind, second.zone):
        return False
    if first.start_s > second.end_s or second.start_s > first.end_s:
        return False
    if first.kind is not Kind.FALL or first.track_ids == second.track_ids:
        return True
    return bool(first.box and second.box and overlap(np.array(first.box), np.array(second.box)) > 0.1)


def _ids_of_same(part: Part, continues: str | None, events: list[StoredEvent]) -> list[str]:
    """Segments are scored in any order, so a part may continue one event and lead into another."""
    earlier = [each for each in events if each.id == continues or goes_on(each.parts[-1], part)]
    later = [each for each in events if goes_on(part, each.parts[0])]
    alike = sorted(
        (own.event.track_ids != part.event.track_ids, each.id)
        for each in events
        for own in each.parts
        if is_same(own, part)
    )
    own = [event_id for other_track, event_id in alike if not other_track or event_id == alike[0][1]]
    return list(dict.fromkeys([*(each.id for each in earlier[:1]), *own, *(each.id for each in later[:1])]))


def _merged(known: list[StoredEvent], new: StoredEvent) -> StoredEvent:
    whole, (part,) = known[0].model_copy(), new.parts
    others = [own for each in known for own in each.parts if not is_same(own, part)]
    whole.parts = sorted([*others, part], key=lambda each: each.started_at)
    whole.verdict = next((each.verdict for each in known if each.verdict), None)
    whole.acknowledged = next((each.acknowledged for each in known if each.acknowledged), None)
    if all(each.muted for each in known) and not new.muted:
        whole.announced = Announced.NOTHING
    if not all(each.muted for each in (*known, new)):
        whole.muted = None
    return whole
