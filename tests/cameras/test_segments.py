from itertools import permutations, product

import pytest

from bipoco_store import keys
from bipoco_store.events.event import Verdict
from bipoco_store.events.listing import Filter
from bipoco_store.events.seams import finish_seam, take_seam
from bipoco_store.events.uploads import drop_job_events, part_of, record_job_events
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.jobs.transaction import transact
from tests.cameras.made import DOOR, WINDOW, notices, result_with

NOON = 1_800_000_000
DOWN_AT_THE_END = ("fall", 55, 60, DOOR)
STILL_DOWN = ("fall", 0, 10, DOOR)


def scored(backend, at_s, *happenings, **fields):
    fields = {"camera": "hall", "recorded_at": NOON + at_s, **fields}
    job = ScoreJob(owner="default", name=f"{at_s}.mp4", created_at=NOON, **fields)
    result = result_with(*happenings, duration_s=60)
    job.summary, job.observations_key = result.summary(), "observed"

    def conclude(transaction):
        transaction.write.set(keys.job(job.id), job.model_dump_json())
        record_job_events(transaction, job, result)

    transact(backend.redis, conclude)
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
        transact(backend.redis, lambda transaction, job=job: drop_job_events(transaction, job))
        assert spans(backend) == left
        assert not backend.events.of_job(job.id)
    assert (
        not backend.redis.keys("bipoco:event:*")
        + backend.redis.keys("bipoco:events:[lao]*")
        + backend.redis.keys("*:segments:*")
    )


@pytest.mark.parametrize("fields", [{"camera": None}, {"rescored_from": "an earlier job"}])
def test_plain_uploads_and_rescores_are_listed_but_not_announced(backend, fields):
    scored(backend, 0, STILL_DOWN, **fields)
    assert len(spans(backend)) == 1 and notices(backend.redis) == []


@pytest.mark.parametrize("order", [(0, 60), (60, 0)])
def test_a_seam_is_taken_once_whichever_segment_comes_first(backend, order):
    jobs = {at_s: scored(backend, at_s, ("run", 20, 22, DOOR)) for at_s in (*order, 200)}
    scored(backend, 120, ("run", 20, 22, DOOR), camera="yard")
    assert [take_seam(backend.redis) for _ in range(2)] == [(jobs[0].id, jobs[60].id), None]


@pytest.mark.parametrize(
    ("found_before", "found_after"), list(product([[], [DOWN_AT_THE_END]], [[], [("fall", 0.5, 3, DOOR)]]))
)
def test_a_fall_across_a_seam_is_one_event_whatever_each_segment_found(backend, found_before, found_after):
    run = ("run", 20, 22, WINDOW)
    jobs = scored(backend, 0, run, *found_before), scored(backend, 60, run, *found_after)
    parts = [
        part_of(job, *result_with(each).events, 0)
        for job, each in zip(jobs, (DOWN_AT_THE_END, STILL_DOWN), strict=True)
    ]
    for _ in range(2):  # As when the first worker was only slow.
        finish_seam(backend.redis, (jobs[0].id, jobs[1].id), [parts])
    assert spans(backend) == [(20, 22), (55, 70), (80, 82)]
    assert [notice.type for notice in notices(backend.redis)].count("event.started") == 3
    assert take_seam(backend.redis) is None


def test_an_event_that_a_recording_cuts_short_says_so_until_the_next_shows_its_end(backend):
    for at_s, happening, is_cut_short in ((0, DOWN_AT_THE_END, True), (60, STILL_DOWN, False)):
        scored(backend, at_s, happening)
        assert [event.is_cut_short for event in backend.events.walk("default", Filter())] == [is_cut_short]
