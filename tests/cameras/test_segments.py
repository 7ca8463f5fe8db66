from itertools import permutations

import pytest

from bipoco_store.events.event import Verdict
from bipoco_store.events.listing import Filter
from bipoco_store.events.uploads import drop_job_events, record_job_events
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.jobs.transaction import transact
from tests.cameras.made import DOOR, WINDOW, notices, result_with

NOON = 1_800_000_000
DOWN_AT_THE_END = ("fall", 55, 60, DOOR)
STILL_DOWN = ("fall", 0, 10, DOOR)


def scored(backend, at_s, *happenings, **fields):
    fields = {"camera": "hall", "recorded_at": NOON + at_s, **fields}
    job = ScoreJob(owner="default", name=f"{at_s}.mp4", created_at=NOON, **fields)
    transact(backend.redis, lambda transaction: record_job_events(transaction, job, result_with(*happenings)))
    return job


def spans(backend):
    events = backend.events.walk("default", Filter())
    return sorted((round(event.started_at - NOON), round(event.ended_at - NOON)) for event in events)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_fall_over_three_segments_is_one_event_in_any_order(backend, order):
    happenings = [DOWN_AT_THE_END, ("fall", 0, 60, DOOR), STILL_DOWN]
    for number in order:
        scored(backend, 60 * number, happenings[number])
    assert spans(backend) == [(55, 130)]


def test_a_fall_that_goes_on_rings_once_and_keeps_its_id_and_verdict(backend):
    scored(backend, 0, DOWN_AT_THE_END)
    (first,) = backend.events.walk("default", Filter())
    backend.events.judge(first.id, Verdict.REAL)
    scored(backend, 61, STILL_DOWN)
    (whole,) = backend.events.walk("default", Filter())
    assert (whole.id, whole.verdict, whole.ended_at) == (first.id, "real", NOON + 71)
    assert [notice.type for notice in notices(backend.redis)] == ["event.started", "event.ended"]


@pytest.mark.parametrize(
    ("at_s", "happening", "fields"),
    [
        (70, STILL_DOWN, {}),
        (60, ("fall", 5, 10, DOOR), {}),
        (60, ("run", 0, 10, DOOR), {}),
        (60, ("fall", 0, 10, WINDOW), {}),
        (60, STILL_DOWN, {"camera": "yard"}),
        (60, STILL_DOWN, {"recorded_at": None}),
    ],
)
def test_other_happenings_stay_apart(backend, at_s, happening, fields):
    scored(backend, 0, DOWN_AT_THE_END)
    scored(backend, at_s, happening, **fields)
    assert len(spans(backend)) == 2


def test_two_people_who_are_down_stay_two_events(backend):
    beside = [300, 100, 400, 400]
    scored(backend, 0, DOWN_AT_THE_END, ("fall", 50, 60, beside))
    scored(backend, 60, ("fall", 0, 20, beside), STILL_DOWN)
    assert spans(backend) == [(50, 80), (55, 70)]


def test_deleting_a_segment_takes_its_share_of_the_event(backend):
    jobs = [scored(backend, 0, DOWN_AT_THE_END), scored(backend, 60, STILL_DOWN)]
    for job, left in zip(jobs, ([(60, 70)], []), strict=True):
        transact(backend.redis, lambda transaction, job=job: drop_job_events(transaction, job.id))
        assert spans(backend) == left
        assert not backend.events.of_job(job.id)
    assert not backend.redis.keys("bipoco:event:*") + backend.redis.keys("bipoco:events:[lao]*")


@pytest.mark.parametrize("fields", [{"camera": None}, {"rescored_from": "an earlier job"}])
def test_plain_uploads_and_rescores_are_listed_but_not_announced(backend, fields):
    scored(backend, 0, STILL_DOWN, **fields)
    assert len(spans(backend)) == 1 and notices(backend.redis) == []
