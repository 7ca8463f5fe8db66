"""List and search an owner's jobs, without reading the records of those that aren't shown."""

import heapq
import json
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from redis import Redis
from redis.client import Pipeline
from redis.utils import str_if_bytes

from bipoco_store import keys
from bipoco_store.jobs.job import JobKind, ListedJob, ScoreJob, Status


class Order(StrEnum):
    CREATED = "created"
    PEAK_SCORE = "peak_score"


@dataclass(frozen=True)
class Search:
    name_part: str | None = None
    status: Status | None = None
    camera: str | None = None
    kind: JobKind | None = None


EVERYTHING = Search()


class Page(NamedTuple):
    job_ids: list[str]
    next_cursor: str | None
    total: int


class _Entry(NamedTuple):
    name: str
    kind: str
    status: str
    camera: str | None
    by_time: str
    peak: str

    @classmethod
    def of(cls, job: ListedJob) -> "_Entry":
        camera, summary = (job.camera, job.summary) if isinstance(job, ScoreJob) else (None, None)
        peak = summary["peak_score"] if summary else None
        by_time = f"{round(job.created_at * 1e6):017d}-{job.id}"
        rank = 0 if peak is None else 1 + round(peak * 1e9)
        return cls(_folded(job.name), job.kind, job.status, camera, by_time, f"{rank:010d}")

    def position(self, order: Order) -> str:
        """Text that sorts as the job does in a listing; it is also the cursor."""
        return self.by_time if order is Order.CREATED else f"{self.peak}-{self.by_time}"


def enter(job: ListedJob, write: Pipeline) -> None:
    entry = _Entry.of(job)
    write.sadd(keys.catalogue(job.owner), json.dumps(entry))
    for order in Order:
        write.zadd(keys.listing(job.owner, order), {entry.position(order): 0})


def strike(job: ListedJob, write: Pipeline) -> None:
    entry = _Entry.of(job)
    write.srem(keys.catalogue(job.owner), json.dumps(entry))
    for order in Order:
        write.zrem(keys.listing(job.owner, order), entry.position(order))


def find(redis: Redis, owner: str, search: Search, order: Order, limit: int, cursor: str | None) -> Page:
    """The newest or highest jobs after `cursor`."""
    if search == EVERYTHING:
        key = keys.listing(owner, order)
        found = redis.zrevrangebylex(key, f"({cursor}" if cursor else "+", "-", start=0, num=limit + 1)
        positions, total = list(map(str_if_bytes, found)), redis.zcard(key)
    else:
        matches = [entry.position(order) for entry in _matches(redis, owner, search)]
        positions = heapq.nlargest(limit + 1, (each for each in matches if not cursor or each < cursor))
        total = len(matches)
    job_ids = [position.rpartition("-")[2] for position in positions[:limit]]
    return Page(job_ids, positions[limit - 1] if len(positions) > limit else None, total)


def _matches(redis: Redis, owner: str, search: Search) -> list[_Entry]:
    lines = ",".join(map(str_if_bytes, redis.smembers(keys.catalogue(owner))))
    name_part = _folded(search.name_part or "")
    return [
        entry
        for entry in map(_Entry._make, json.loads(f"[{lines}]"))
        if name_part in entry.name
        and search.kind in (None, entry.kind)
        and search.status in (None, entry.status)
        and search.camera in (None, entry.camera)
    ]


def _folded(text: str) -> str:
    """Without case, and with accents in one form: macOS writes them apart from their letters."""
    return unicodedata.normalize("NFKC", text).casefold()
