from dataclasses import replace
from itertools import permutations, product

import pytest

from bipoco.results.carryover import Carryover, OpenFall
from bipoco.results.kinds import Kind
from bipoco_store import keys
from bipoco_store.events.event import Verdict
from bipoco_store.events.listing import Filter
from bipoco_store.events.rescoring import relist_events
from bipoco_store.events.seams import finish_seam, take_seam
from bipoco_store.events.uploads import drop_job_events, parts_of, record_job_events
from bipoco_store.jobs.job import ScoreJob
from bipoco_store.jobs.transaction import transact
from tests.cameras.made import DOOR, WINDOW, notices, result_with

NOON = 1_800_000_000
DOWN_AT_THE_END = ("fall", 55, 60, DOOR)
ALL_THROUGH = ("fall", 0, 60, DOOR)
STILL_DOWN = ("fall", 0, 10, DOOR)
ELSEWHERE = ("run", 20, 22, WINDOW)


def carryover_of(spans):
    shape = {"log_odds": 1, "box": (0, 0, 1, 1), "standing_top": 0, "standing_height": 1, "lowest_top": 1}
    down = [person for person, (kind, _, end_s, _) in enumerate(spans) if (kind, end_s) == ("fall", 60)]
    return Carryover(falls=[OpenFall(track_id=person, **shape) for person in down])


def scored(backend, at_s, *spans, **fields):
    fields = {"camera": "hall", "recorded_at": NOON + at_s, **fields}
    job = ScoreJob(owner="default", name=f"{at_s}.mp4", created_at=NOON, **fields)
    result = replace(result_with(*spans, duration_s=60), carryover=carryover_of(spans))
    job.summary, job.observations_key = result.summary(), "observed"

    def conclude(transaction):
        transaction.write.set(keys.job(job.id), job.model_dump_json())
        record_job_events(transaction, job, result)

    transact(backend.redis, conclude)
    return job


def score_seams(backend, continuing):
    """As a worker does. `continuing` gives what the first carried fall becomes in each file."""
    while taken := take_seam(backend.redis):
        (seam, carried), parts, carryover = taken, [], None
        later = backend.jobs.get_scoring(seam[1])
        if carried.falls and (span := continuing.get(later.name)):
            parts = [(*parts_of(later, result_with(span).frames), carried.falls[0].event_id)]
            carryover = carryover_of([span])
        for _ in range(2):  # As when the first worker was only slow.
            finish_seam(backend.redis, seam, carried, parts, carryover)


def rings(backend):
    return [notice.type for notice in notices(backend.redis)].count("event.started")


def spans(backend, **wanted):
    events = backend.events.walk("default", Filter(**wanted))
    return sorted((round(event.started_at - NOON), round(event.ended_at - NOON)) for event in events)


@pytest.mark.parametrize(
    ("order", "is_found_alone", "worker_keeps_up"),
    list(product(permutations(range(4)), *[[True, False]] * 2)),
)
def test_a_fall_over_four_segments_is_one_event_in_any_order(backend, order, is_found_alone, worker_keeps_up):
    alone = [("fall", 5, 60, DOOR), ("fall", 5, 60, DOOR), ("fall", 5, 10, DOOR)]
    found = [DOWN_AT_THE_END, *(alone if is_found_alone else [ELSEWHERE] * 3)]
    continuing = {"60.mp4": ALL_THROUGH, "120.mp4": ALL_THROUGH, "180.mp4": STILL_DOWN}
    for number in order:
        scored(backend, 60 * number, found[number])
        if worker_keeps_up or number == order[-1]:
            score_seams(backend, continuing)
    assert spans(backend, kinds=[Kind.FALL]) == [(55, 190)]
    if order == (0, 1, 2, 3) and is_found_alone:
        assert rings(backend) == 1


def test_a_fall_that_goes_on_keeps_its_id_verdict_and_acknowledgement(backend):
    scored(backend, 0, DOWN_AT_THE_END)
    (first,) = backend.events.walk("default", Filter())
    backend.events.judge(first.id, Verdict.REAL)
    backend.events.acknowledge(first.id, "desk")
    assert first.is_cut_short
    scored(backend, 61, ("fall", 5, 10, DOOR))
    score_seams(backend, {"61.mp4": STILL_DOWN})
    (whole,) = backend.events.walk("default", Filter())
    assert (whole.id, whole.verdict, whole.acknowledged.by) == (first.id, "real", "desk")
    assert (whole.ended_at, whole.is_cut_short) == (NOON + 71, False)
    told = [notice.type for notice in notices(backend.redis)]
    assert told == ["event.started", "event.ended", "event.acknowledged"]


@pytest.mark.parametrize("is_deleted", [False, True])
def test_another_persons_fall_after_a_seam_is_listed_and_announced(backend, is_deleted):
    first = scored(backend, 0, DOWN_AT_THE_END)
    scored(backend, 60, ("fall", 30, 40, WINDOW))
    if is_deleted:
        transact(backend.redis, lambda transaction: drop_job_events(transaction, first))
    score_seams(backend, {})
    assert spans(backend)[-1] == (90, 100) and rings(backend) == 2


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_fight_over_three_segments_is_one_event_in_any_order(backend, order):
    fights = [("fight", 50, 57, DOOR), ("fight", 0, 60, DOOR), ("fight", 1, 10, DOOR)]
    for number in order:
        scored(backend, 60 * number, fights[number])
    assert spans(backend) == [(50, 130)]


@pytest.mark.parametrize(
    ("at_s", "span", "fields"),
    [
        (70, ("run", 0, 10, DOOR), {}),
        (60, ("run", 5, 10, DOOR), {}),
        (60, ("ride", 0, 10, DOOR), {}),
        (60, ("run", 0, 10, DOOR), {"camera": "yard"}),
        (60, ("run", 0, 10, DOOR), {"recorded_at": None}),
    ],
)
def test_other_events_stay_apart(backend, at_s, span, fields):
    scored(backend, 0, ("run", 55, 60, DOOR))
    scored(backend, at_s, span, **fields)
    assert len(spans(backend)) == 2


def test_deleting_a_segment_takes_its_share_of_the_event(backend):
    jobs = [scored(backend, 0, DOWN_AT_THE_END), scored(backend, 60, STILL_DOWN)]
    score_seams(backend, {"60.mp4": STILL_DOWN})
    for job, left in zip(jobs, ([(60, 70)], []), strict=True):
        transact(backend.redis, lambda transaction, job=job: drop_job_events(transaction, job))
        assert spans(backend) == left
        assert not backend.events.of_job(job.id)
    assert (
        not backend.redis.keys("bipoco:event:*")
        + backend.redis.keys("bipoco:events:[lao]*")
        + backend.redis.keys("*:segment*")
    )


def test_a_fall_stays_one_when_its_segments_are_scored_again(backend):
    def again(job, span):
        fields = job.model_dump(include={"camera", "recorded_at", "name"})
        new = ScoreJob(owner="default", rescored_from=job.id, first_job=job.id, summary=job.summary, **fields)

        def conclude(transaction):
            transaction.write.set(keys.job(new.id), new.model_dump_json())
            relist_events(transaction, new, result_with(span))

        transact(backend.redis, conclude)

    again(scored(backend, 0, DOWN_AT_THE_END), ("fall", 49, 60, DOOR))
    second = scored(backend, 60, ("fall", 5, 9, DOOR))
    score_seams(backend, {"60.mp4": STILL_DOWN})
    again(second, ("fall", 5, 12, DOOR))
    assert spans(backend) == [(49, 72)] and rings(backend) == 1


def test_plain_uploads_are_listed_but_not_announced(backend):
    scored(backend, 0, STILL_DOWN, camera=None)
    assert len(spans(backend)) == 1 and notices(backend.redis) == []


@pytest.mark.parametrize("order", [(0, 60), (60, 0)])
def test_a_seam_is_taken_once_whichever_segment_comes_first(backend, order):
    jobs = {at_s: scored(backend, at_s, ELSEWHERE) for at_s in (*order, 200)}
    scored(backend, 120, ELSEWHERE, camera="yard")
    assert [take_seam(backend.redis) for _ in range(2)] == [((jobs[0].id, jobs[60].id), Carryover()), None]
