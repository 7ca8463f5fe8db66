import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bipoco.results.result import Gap
from bipoco_store import keys
from bipoco_store.errors import QueueFullError, StorageError
from bipoco_store.events.outbox import OUTBOX
from bipoco_store.jobs.job import Idempotency, Lane, Playable, Playback, ScoreJob, Status
from bipoco_store.jobs.listing import EVERYTHING, Order, Search
from bipoco_store.record import NewerFormatError
from tests.service.faulty_worker import result_with
from tests.service.harness import eventually
from tests.store.jobs import finish, queued_ids, rq_queue, submit

few_examples = settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])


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
        backend.jobs.submit(ScoreJob(owner="owner", name="late"), 100)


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
    job, queue = submit(backend), rq_queue(backend)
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
    ticket = rq_queue(backend).fetch_job(submit(backend).id)
    assert json.loads(ticket.data)[0] == "bipoco.score"
    assert {backend.redis.ttl(key) for key in backend.redis.scan_iter()} == {-1}


@pytest.mark.parametrize(
    ("playback", "gaps", "previews"),
    [(Playback.READY, [], 0), (Playback.PREPARING, [], 1), (Playback.READY, [Gap(1, 2)], 1)],
)
def test_previews_follow_the_scores_in_their_own_lane(backend, playback, gaps, previews):
    playable = (
        Playable(key="0/video/upload-1", media_type="video/mp4") if playback is Playback.READY else None
    )
    finish(backend, replace(result_with([0.5]), gaps=gaps), id="0", playback=playback, playable=playable)
    assert (len(queued_ids(backend, Lane.MEDIA)), queued_ids(backend)) == (previews, [])


def test_delete_leaves_no_mention_but_the_files_to_remove(backend):
    idempotency = Idempotency(key_digest="key", request_digest="request")
    job = finish(backend, result_with([0.5]), playback=Playback.PREPARING, idempotency=idempotency)
    assert backend.jobs.delete(job.id) == job.id
    assert {key.decode() for key in backend.redis.scan_iter()} == {
        keys.TRASH,
        keys.UNERASED,
        keys.COUNTERS,
        OUTBOX,
        f"bipoco:events:changes:{job.owner}",
        "rq:queues",
    }


def test_a_record_from_a_later_version_gets_a_clear_message(backend):
    job = submit(backend, format=99)
    with pytest.raises(NewerFormatError, match="upgrade"):
        backend.jobs.get(job.id)


@few_examples
@given(
    peaks=st.lists(st.none() | st.sampled_from([0, 0.25, 0.5, 1]), max_size=8),
    limit=st.integers(1, 9),
    order=st.sampled_from(Order),
    search=st.sampled_from([EVERYTHING, Search("CLIP")]),
)
def test_pages_of_jobs_hold_each_job_once_in_order_while_others_arrive(backend, peaks, limit, order, search):
    backend.redis.flushall()
    jobs = [
        (peak, submit(backend) if peak is None else finish(backend, result_with([peak]))) for peak in peaks
    ]
    submit(backend, owner="someone else")
    expected = jobs[::-1]
    if order is Order.PEAK_SCORE:
        expected.sort(key=lambda pair: -1 if pair[0] is None else pair[0], reverse=True)

    listed, cursor, total = backend.jobs.find("owner", search, order, limit, None)
    assert total == len(jobs)
    while cursor:
        finish(backend, result_with([1]))
        page, cursor, _ = backend.jobs.find("owner", search, order, limit, cursor)
        assert 0 < len(page) <= limit
        listed += page
    assert listed == [job.id for _, job in expected]


@pytest.mark.parametrize(
    ("search", "names"),
    [
        (Search("nothing"), []),
        (Search("t\u00dcr"), ["Tu\u0308r/0001.mp4"]),
        (Search("*"), ['a*"b\n']),
        (Search("0001"), ["hall/0001.mp4", "Tu\u0308r/0001.mp4"]),
        (Search("0001", camera="hall"), ["hall/0001.mp4"]),
        (Search(status=Status.QUEUED), ['a*"b\n']),
        (Search(status=Status.CANCELED), ["Tu\u0308r/0001.mp4"]),
    ],
)
def test_jobs_are_found_by_name_status_and_camera(backend, search, names):
    backend.jobs.cancel(submit(backend, name="Tu\u0308r/0001.mp4").id)
    finish(backend, result_with([0.5]), name="hall/0001.mp4", camera="hall")
    submit(backend, name='a*"b\n')
    submit(backend, name="hall/0001.mp4", camera="hall", owner="someone else")
    backend.jobs.delete(submit(backend, name="deleted-0001.mp4").id)

    page = backend.jobs.find("owner", search, Order.CREATED, 50, None)
    assert ([job.name for job in backend.jobs.get_many(page.job_ids)], page.total) == (names, len(names))


def test_prototype_jobs_wait_in_their_own_lane_but_count_against_the_one_limit(backend):
    job = submit(backend, prototype="crank")
    assert (queued_ids(backend, Lane.PROTOTYPES), queued_ids(backend)) == ([job.id], [])
    with pytest.raises(QueueFullError):
        submit(backend, max_queue=1)


@pytest.mark.parametrize("end", ["succeed", "fail", "cancel", "afterwards"])
def test_a_private_jobs_upload_goes_however_it_ends(backend, tmp_path, end):
    job = backend.attempts.claim(submit(backend, playback=Playback.PREPARING).id)
    (tmp_path / "upload").write_bytes(b"pictures")
    backend.files.put(job.input_key(), tmp_path / "upload")
    if end == "afterwards":
        backend.attempts.succeed(job, result_with([0.5]))
    backend.trash.remove_early(backend.jobs.make_private(job.id))
    assert backend.files.path(job.input_key()).exists() == (end != "afterwards")

    if end == "cancel":
        backend.jobs.cancel(job.id)
    elif end == "fail":
        backend.attempts.fail(job, "damaged")
    else:
        backend.attempts.succeed(job, result_with([0.5]))
    backend.trash.sweep()

    assert not backend.files.path(job.video_folder).exists()
    assert (backend.jobs.get(job.id).playback, queued_ids(backend, Lane.MEDIA)) == (Playback.PRIVATE, [])
