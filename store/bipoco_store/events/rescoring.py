"""An upload that is scored again is listed once: by its latest scoring, with the earlier ids and verdicts."""

from dataclasses import dataclass
from typing import cast

from redis import Redis
from redis.utils import str_if_bytes

from bipoco.results.kinds import Kind
from bipoco.results.lengthening import lengthened
from bipoco.results.result import Result
from bipoco_store.cameras.camera import camera_id
from bipoco_store.events import keys
from bipoco_store.events.edges import edges
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Announced, Clock, Part, StoredEvent
from bipoco_store.events.joining import event_of
from bipoco_store.events.lessons import muting
from bipoco_store.events.seams import pass_segment_on
from bipoco_store.events.uploads import parts_of
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.jobs.transaction import Transaction
from bipoco_store.keys import scorings
from bipoco_store.record import new_id

_NEAR_S = 1
"""Two scorings' events that come this close in time may be the same one."""


@dataclass
class _Listed:
    """An event, and the place among its parts of the one from this upload."""

    event: StoredEvent
    place: int

    @property
    def part(self) -> Part:
        return self.event.parts[self.place]


def next_in_line(redis: Redis, job: ScoreJob) -> str | None:
    """The scoring whose events are to be listed once this job is deleted, if this one's are now."""
    latest = [
        str_if_bytes(each) for each in cast(list[bytes], redis.zrevrange(scorings(job.upload_id), 0, 1))
    ]
    return latest[1] if len(latest) == 2 and latest[0] == job.id else None


def relist_events(transaction: Transaction, job: ScoreJob, result: Result) -> None:
    """Nothing is announced."""
    edits, others = Edits(transaction), _take_turn(transaction, job)
    earlier = {event.id: event for other in others for event in edits.members(keys.of_job(other.id))}
    other_ids = {other.id for other in others}
    listed = [
        _Listed(event, place)
        for event in earlier.values()
        for place, part in enumerate(event.parts)
        if part.recording and part.recording.job in other_ids
    ]
    # An upload with no time of recording stays where it was first listed.
    uploaded_at = min(each.created_at for each in (job, *others))
    parts = parts_of(job.model_copy(update={"created_at": uploaded_at}), result.frames, result.threshold)
    found = [event_of(job, part) for part in parts]
    successors, unmatched = _match(listed, found)
    for old, new in ((listed[number], found[match]) for number, match in successors.items()):
        if old.place and old.event.kind is Kind.FALL and old.part.recording:
            # Scored alone, a later segment shows less of a fall than it did after the one before.
            more_s = max(0, new.parts[0].ended_at - old.part.ended_at)
            old.part.event, old.part.recording.job = lengthened(old.part.event, more_s), job.id
        else:
            old.event.parts[old.place] = new.parts[0]
    kept = {listed[number].event.id for number in successors}
    for old in (each for number, each in enumerate(listed) if number not in successors):
        if old.event.id not in kept and _is_dropped(old, [listed[number] for number in successors]):
            edits.drop(earlier.pop(old.event.id, old.event))
        elif old.part.recording:
            old.part.recording.job = job.id
    for event in earlier.values():
        edits.put(event)
    lessons = edits.lessons(camera_id(job.owner, job.camera) if job.camera else None)
    for event in unmatched:
        event.id, event.announced, event.muted = new_id(), Announced.ALL, muting(event.strongest, lessons)
        edits.put(event)


def _take_turn(transaction: Transaction, job: ScoreJob) -> list[ScoreJob]:
    """Make it the upload's latest scoring, also for the camera's next segment. Returns the others."""
    key = scorings(job.upload_id)
    known = map(str_if_bytes, cast(list[bytes], transaction.watch(key).zrange(key, 0, -1)))
    other_ids = {job.upload_id, job.rescored_from or job.id, *known} - {job.id}
    others = [other for other_id in other_ids if (other := transaction.get_scoring(other_id))]
    for other in others:
        transaction.write.zadd(key, {other.id: other.finished_at or 0}, nx=True)
        if job.camera:
            pass_segment_on(transaction, other, job)
    transaction.write.zadd(key, {job.id: transaction.now})
    return others


def _match(listed: list[_Listed], found: list[StoredEvent]) -> tuple[dict[int, int], list[StoredEvent]]:
    """Pair them one to one, the most alike first. Returns the pairs' numbers, and the new ones left over."""
    pairs = [
        (likeness, old.event.verdict is not None, number, match)
        for number, old in enumerate(listed)
        for match, new in enumerate(found)
        if (likeness := _likeness(old.part, new.parts[0]))
    ]
    successors: dict[int, int] = {}
    taken: set[int] = set()
    for *_, number, match in sorted(pairs, reverse=True):
        if number not in successors and match not in taken:
            successors[number] = match
            taken.add(match)
    return successors, [event for match, event in enumerate(found) if match not in taken]


def _likeness(one: Part, other: Part) -> tuple[bool, float] | None:
    """Whether they share a person, and for how long they overlap. None if they can't be the same."""
    first, second = one.event, other.event
    if first.kind is not second.kind or first.zone != second.zone:
        return None
    overlap_s = min(first.end_s, second.end_s) - max(first.start_s, second.start_s)
    return (
        None if overlap_s < -_NEAR_S else (not set(first.track_ids).isdisjoint(second.track_ids), overlap_s)
    )


def _is_dropped(old: _Listed, renewed: list[_Listed]) -> bool:
    """For an event that the new scoring doesn't have. If another has swallowed it, that gets its answers."""
    event = old.event
    if len(event.parts) > 1:
        return False
    for other in renewed:
        if (_likeness(old.part, other.part) or (False, 0))[0]:
            other.event.verdict = other.event.verdict or event.verdict
            other.event.acknowledged = other.event.acknowledged or event.acknowledged
            return True
    # A fall at the very start may have been found with the help of the segment before.
    is_from_seam = event.kind is Kind.FALL and event.clock is Clock.RECORDED and "start" in edges(old.part)
    return not (event.verdict or event.acknowledged or is_from_seam)
