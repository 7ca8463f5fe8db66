import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bipoco.results.result import Gap
from bipoco_store import keys
from bipoco_store.errors import QueueFullError, StorageError
from bipoco_store.jobs.job import Idempotency, Job, Kind, Lane, Order, Playback, Status
from bipoco_store.jobs.transaction import lane_queue
from bipoco_store.record import NewerFormatError
from tests.service.faulty_worker import result_with
from tests.service.harness import eventually

few_examples = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])


def submit(backend, max_queue=100, **fields):
    job = Job(**{"kind": Kind.SCORE, "owner": "owner", "name": "clip.mp4", **fields})
    backend.jobs.announce_files(job)
    return backend.jobs.submit(job, max_queue)


def finish(backend, result, **fields):
    claimed = backend.attempts.claim(submit(backend, **fields).id)
    assert backend.attempts.succeed(claimed, result)
    return backend.jobs.get(claimed.id)


def queued_ids(backend, lane=Lane.SCORING):
    return lane_queue(backend.redis, lane).get_job_ids()


def test_only_one_of_many_workers_gets_a_job(backend):
    job = submit(backend)
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(backend.attempts.claim, [job.id] * 8))
    assert sum(claim is not None for claim in claims) == 1
    assert queued_ids(backend) == []


def test_simultaneous_repeats_become_one_job(backend):
    idempotency = Idempotency(key_digest="key", request_digest="request")
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: submit(backend, idempotency=idempotency).id, range(8)))
    assert list(ids) == queued_ids(backend)


def test_the_queue_limit_holds_at_the_moment_of_submission(backend):
    submit(backend, max_queue=1)
    with pytest.raises(QueueFullError):
        submit(backend, max_queue=1)


def test_a_job_whose_files_may_have_been_swept_is_not_accepted(backend):
    with pytest.raises(StorageError):
        backend.jobs.submit(Job(kind=Kind.SCORE, owner="owner", name="late"), 100)


def test_a_superseded_attempt_changes_nothing(backend):
    attempts = backend.attempts
    stale = attempts.claim(submit(backend).id)
    attempts.hand_back(stale)
    current = attempts.claim(stale.id)

    assert not attempts.renew(stale, 0.5)
    assert not attempts.succeed(stale, result_with([0.9]))
    attempts.fail(stale, "too late")
    assert attempts.succeed(current, result_with([0.25]))
    assert attempts.succeed(current, result_with([0.25]))  # As after a lost answer.

    assert backend.jobs.get(stale.id).summary["peak_score"] == 0.25
    assert backend.redis.hget(keys.COUNTERS, "ended:score:succeeded") == b"1"


def test_a_canceled_job_stays_canceled(backend):
    claimed = backend.attempts.claim(submit(backend).id)
    backend.jobs.cancel(claimed.id)
    assert not backend.attempts.succeed(claimed, result_with([0.9]))
    assert backend.jobs.get(claimed.id).status is Status.CANCELED


def test_handing_back_costs_no_try_and_keeps_the_place(backend):
    first, second = submit(backend), submit(backend)
    for _ in range(5):
        backend.attempts.hand_back(backend.attempts.claim(first.id))
    assert queued_ids(backend) == [first.id, second.id]


def test_a_ticket_taken_by_a_worker_that_died_before_its_claim_comes_back(backend):
    job, queue = submit(backend), lane_queue(backend.redis, Lane.SCORING)
    queue.dequeue_any([queue], None, backend.redis, serializer=queue.serializer)
    assert queued_ids(backend) == []
    backend.attempts.recover()
    assert queued_ids(backend) == [job.id]


def test_only_an_expired_lease_is_recovered(backend):
    alive, dead = (backend.attempts.claim(submit(backend).id) for _ in range(2))
    backend.redis.persist(keys.lease(alive.attempt_id))
    backend.redis.pexpire(keys.lease(dead.attempt_id), 1)
    eventually(lambda: backend.attempts.recover() or queued_ids(backend))
    assert queued_ids(backend) == [dead.id]


def test_tickets_are_json_and_nothing_expires(backend):
    finish(backend, result_with([0.5]))
    ticket = lane_queue(backend.redis, Lane.SCORING).fetch_job(submit(backend).id)
    assert json.loads(ticket.data)[0] == "bipoco.score"
    assert {backend.redis.ttl(key) for key in backend.redis.scan_iter()} == {-1}


@pytest.mark.parametrize(
    ("playback", "gaps", "previews"),
    [(Playback.READY, [], 0), (Playback.PREPARING, [], 1), (Playback.READY, [Gap(1, 2)], 1)],
)
def test_previews_follow_the_scores_in_their_own_lane(backend, playback, gaps, previews):
    finish(backend, replace(result_with([0.5]), gaps=gaps), playback=playback)
    assert (len(queued_ids(backend, Lane.MEDIA)), queued_ids(backend)) == (previews, [])


def test_delete_leaves_no_mention_but_the_files_to_remove(backend):
    idempotency = Idempotency(key_digest="key", request_digest="request")
    job = finish(backend, result_with([0.5]), playback=Playback.PREPARING, idempotency=idempotency)
    assert backend.jobs.delete(job.id) == job.id
    assert {key.decode() for key in backend.redis.scan_iter()} == {
        keys.LITTER,
        keys.UNERASED,
        keys.COUNTERS,
        "rq:queues",
    }


def test_a_record_from_a_later_version_gets_a_clear_message(backend):
    job = submit(backend, format=2)
    with pytest.raises(NewerFormatError, match="upgrade"):
        backend.jobs.get(job.id)


@few_examples
@given(
    peaks=st.lists(st.none() | st.sampled_from([0, 0.25, 0.5, 1]), max_size=8),
    limit=st.integers(1, 9),
    order=st.sampled_from(Order),
)
def test_pages_of_jobs_hold_each_job_once_in_order_while_others_arrive(backend, peaks, limit, order):
    backend.redis.flushall()
    jobs = [
        (peak, submit(backend) if peak is None else finish(backend, result_with([peak]))) for peak in peaks
    ]
    submit(backend, owner="someone else")
    expected = jobs[::-1]
    if order is Order.PEAK_SCORE:
        expected.sort(key=lambda pair: -1 if pair[0] is None else pair[0], reverse=True)

    listed, cursor = backend.jobs.page("owner", order, limit, None)
    while cursor:
        finish(backend, result_with([1]))
        page, cursor = backend.jobs.page("owner", order, limit, cursor)
        assert 0 < len(page) <= limit
        listed += page
    assert [job.id for job in listed] == [job.id for _, job in expected]


@few_examples
@given(count=st.integers(1, 60), start=st.integers(0, 70), limit=st.integers(1, 70))
def test_a_page_of_frames_is_a_slice_of_the_result(backend, count, start, limit):
    scores = np.random.default_rng(count).random(count)
    result = result_with(np.where(scores < 0.2, np.nan, scores))
    page = backend.jobs.frames(finish(backend, result), start, limit)
    assert page.to_dicts(start) == result.frames.to_dicts()[start : start + limit]
