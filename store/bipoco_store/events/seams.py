"""A camera's uploads that follow each other, and the state that crosses from each to the next.

They arrive in any order. So each is scored alone, and a worker then scores it again after the one before.
"""

from typing import cast

from redis import Redis

from bipoco.results.carryover import NOTHING_CARRIED, Carryover, is_interrupted
from bipoco.results.kinds import Kind
from bipoco_store.cameras.camera import camera_id
from bipoco_store.events import keys
from bipoco_store.events.edges import SEAM_S
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Part
from bipoco_store.events.joining import is_same, list_parts
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.jobs.transaction import Transaction, transact
from bipoco_store.record import Record

RETRY_S = 120
"""A seam that was taken and not finished is taken again after this long."""

Seam = tuple[str, str]
"""The ids of the earlier and the later job."""


class Segment(Record):
    carryover: Carryover = NOTHING_CARRIED
    """At its end."""

    later: str | None = None
    is_waiting: bool = False
    """For the seam at its start to be scored."""

    held_back: list[Part] = []  # noqa: RUF012
    """Its falls, while one may turn out to be the earlier segment's, which has had its alert."""


def add_segment(
    transaction: Transaction, job: ScoreJob, carryover: Carryover, parts: list[Part]
) -> list[Part]:
    """Queue its seams with the segments that were scored before it. Returns the parts to list at once."""
    assert job.recorded_at is not None and job.summary
    start, end = job.recorded_at, job.recorded_at + job.summary["video"]["duration_s"]
    starts, ends = _indexes(job)

    def nearest(key: str, time: float, low: float, high: float) -> str | None:
        found = transaction.watch(key).zrangebyscore(key, low, high, withscores=True)
        apart = {
            job_id.decode(): abs(score - time) for job_id, score in cast(list[tuple[bytes, float]], found)
        }
        return min(apart, key=apart.__getitem__, default=None)

    middle = (start + end) / 2
    earlier = nearest(ends, start, start - SEAM_S, min(start + SEAM_S, middle))
    later = nearest(starts, end, max(end - SEAM_S, middle), end + SEAM_S)
    segment = Segment(carryover=carryover, later=later, is_waiting=earlier is not None)
    if earlier:
        before = _read(transaction, earlier)
        if before.is_waiting or before.carryover.falls:
            segment.held_back = [part for part in parts if part.event.kind is Kind.FALL]
        _link(transaction, earlier, before, job.id)
    if later:
        _write(transaction, later, _read(transaction, later).model_copy(update={"is_waiting": True}))
    _link(transaction, job.id, segment, later)
    transaction.write.zadd(starts, {job.id: start})
    transaction.write.zadd(ends, {job.id: end})
    return [part for part in parts if part not in segment.held_back]


def drop_segment(transaction: Transaction, job: ScoreJob) -> None:
    if (later := _read(transaction, job.id).later) and _read(transaction, later).is_waiting:
        transaction.write.zadd(keys.SEAMS, {f"{job.id}/{later}": 0})
    transaction.write.delete(_key(job.id))
    for index in _indexes(job):
        transaction.write.zrem(index, job.id)


def pass_segment_on(transaction: Transaction, earlier: ScoreJob, job: ScoreJob) -> None:
    """`job` has scored the same upload again, and takes its place between its neighbours."""
    times = {index: transaction.watch(index).zscore(index, earlier.id) for index in _indexes(job)}
    if None in times.values():
        return
    for index, time in times.items():
        transaction.write.zrem(index, earlier.id)
        transaction.write.zadd(index, {job.id: cast(float, time)})
    segment = _read(transaction, earlier.id)
    transaction.write.delete(_key(earlier.id))
    _write(transaction, job.id, Segment(carryover=segment.carryover, later=segment.later))
    if segment.later and _read(transaction, segment.later).is_waiting:
        transaction.write.zrem(keys.SEAMS, f"{earlier.id}/{segment.later}")
        transaction.write.zadd(keys.SEAMS, {f"{job.id}/{segment.later}": 0})


def take_seam(redis: Redis) -> tuple[Seam, Carryover] | None:
    def change(transaction: Transaction) -> tuple[Seam, Carryover] | None:
        due = transaction.watch(keys.SEAMS).zrangebyscore(keys.SEAMS, 0, transaction.now, start=0, num=1)
        for seam in cast(list[bytes], due):
            transaction.write.zadd(keys.SEAMS, {seam: transaction.now + RETRY_S})
            earlier, later = seam.decode().split("/")
            return (earlier, later), _carried(transaction, earlier)
        return None

    return transact(redis, change)


def finish_seam(
    redis: Redis,
    seam: Seam,
    carried: Carryover,
    parts: list[tuple[Part, str | None]],
    carryover: Carryover | None,
) -> None:
    """`parts` and `carryover` are the later job's, given `carried`; empty and None if unchanged."""

    def change(transaction: Transaction) -> None:
        if carried != _carried(transaction, seam[0]):  # A still earlier segment has come meanwhile.
            transaction.write.zadd(keys.SEAMS, {"/".join(seam): 0})
            return
        transaction.write.zrem(keys.SEAMS, "/".join(seam))
        job = transaction.get_scoring(seam[1])
        if job is None or redis.zscore(_indexes(job)[0], job.id) is None:  # Deleted, or scored again.
            return
        segment = _read(transaction, job.id)
        alone = [own for own in segment.held_back if not any(is_same(own, part) for part, _ in parts)]
        list_parts(Edits(transaction), job, [*parts, *((part, None) for part in alone)])
        done = Segment(carryover=carryover or segment.carryover, later=segment.later)
        if done.later and (done.carryover != segment.carryover or _read(transaction, done.later).is_waiting):
            transaction.write.zadd(keys.SEAMS, {f"{job.id}/{done.later}": 0})
        _write(transaction, job.id, done)

    transact(redis, change)


def _carried(transaction: Transaction, job_id: str) -> Carryover:
    """Only what can lead to an event: the falls that are listed, and the people who are in a zone."""
    event_ids = {
        part.event.track_ids[0]: event.id
        for event in Edits(transaction).members(keys.of_job(job_id))
        for part in event.parts
        if event.kind is Kind.FALL
        and part.recording
        and part.recording.job == job_id
        and is_interrupted(part.event, part.recording.duration_s)
    }
    carried = _read(transaction, job_id).carryover.of_events(event_ids)
    return carried.model_copy(
        update={"visitors": [each for each in carried.visitors if each.stays or each.beds]}
    )


def _link(transaction: Transaction, job_id: str, segment: Segment, later: str | None) -> None:
    """Seams are scored in order, so one that follows a waiting segment is queued when that is done."""
    _write(transaction, job_id, segment.model_copy(update={"later": later}))
    if later and not segment.is_waiting:
        transaction.write.zadd(keys.SEAMS, {f"{job_id}/{later}": 0})


def _read(transaction: Transaction, job_id: str) -> Segment:
    stored = transaction.watch(_key(job_id)).get(_key(job_id))
    return Segment.load(stored) if stored else Segment()


def _write(transaction: Transaction, job_id: str, segment: Segment) -> None:
    transaction.write.set(_key(job_id), segment.model_dump_json())


def _indexes(job: ScoreJob) -> list[str]:
    return [keys.segments(camera_id(job.owner, job.camera or ""), side) for side in ("start", "end")]


def _key(job_id: str) -> str:
    return f"bipoco:events:segment:{job_id}"
