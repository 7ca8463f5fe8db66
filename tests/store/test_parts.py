"""A long recording's parts in the queue. What a part computes is the library's to test."""

import pytest

from bipoco_store import keys
from bipoco_store.jobs.job import Status
from tests.service.faulty_worker import result_with
from tests.store.jobs import queued_ids, submit


def split(backend, count, **fields):
    claimed = backend.attempts.claim(submit(backend, **fields).id)
    backend.attempts.split(claimed, [{"first": 2 * number} for number in range(count)])
    return claimed.id


def take(backend):
    return backend.attempts.claim(queued_ids(backend)[0])


def finish_part(backend, part):
    assert backend.attempts.succeed(part, result_with([0.25, 0.75]).frames)


def test_idle_workers_all_get_a_part_and_the_join_ends_the_job(backend):
    job_id = split(backend, 3)
    parts = [take(backend) for _ in range(3)]
    assert [part.part for part in parts] == [{"first": 0}, {"first": 2}, {"first": 4}]

    so_far = []
    for part in (parts[1], parts[0], parts[2]):
        assert queued_ids(backend) == []
        finish_part(backend, part)
        job = backend.jobs.get(job_id)
        so_far.append((job.status, round(job.progress, 1), len(backend.scores.so_far(job))))
    assert so_far == [("running", 0.3, 0), ("running", 0.6, 4), ("running", 1.0, 6)]

    join = take(backend)
    for _ in range(2):  # As after a lost answer.
        assert backend.attempts.succeed(join, result_with([0.25, 0.75] * 3), observed=True)
    job = backend.jobs.get(job_id)
    assert (job.status, job.attempts, job.output_key) == (Status.SUCCEEDED, 1, join.output_key)
    assert len(backend.scores.result(job).frames) == 6
    assert {key.decode() for key in backend.redis.scan_iter(f"bipoco:[jpuc]*{job_id}*")} == {keys.job(job_id)}


def test_whatever_else_waits_goes_before_an_owners_next_parts(backend):
    first, second = split(backend, 5), split(backend, 5)
    running = take(backend)
    short, others = submit(backend).id, split(backend, 5, owner="other")
    finish_part(backend, running)
    assert queued_ids(backend) == [short, f"{others}-0", f"{second}-0", f"{first}-1"]


def test_tries_count_for_each_part(backend):
    job_id = split(backend, 3)
    for _ in range(2):
        for _ in range(2):
            backend.attempts.retry(take(backend), "Killed.")
        finish_part(backend, take(backend))
    job = backend.jobs.get(job_id)
    assert (job.status, job.parts.done, job.attempts) == (Status.RUNNING, 2, 5)

    for _ in range(3):
        backend.attempts.retry(take(backend), "Killed.")
    job = backend.jobs.get(job_id)
    assert (job.status, job.error) == (Status.FAILED, "Gave up after 3 tries. Killed.")


def test_the_worker_that_planned_the_parts_cannot_end_the_job(backend):
    job_id = split(backend, 2)
    backend.attempts.retry(backend.jobs.get(job_id), "It fell silent just then.")
    assert (backend.jobs.get(job_id).status, queued_ids(backend)) == (Status.RUNNING, [f"{job_id}-0"])


@pytest.mark.parametrize("end", ["cancel", "delete"])
def test_ending_the_job_stops_its_parts_and_leaves_none(backend, end):
    job_id = split(backend, 4)
    finish_part(backend, take(backend))
    running = take(backend)
    getattr(backend.jobs, end)(job_id)

    assert not backend.attempts.renew(running, 0.5)
    assert not backend.attempts.succeed(running, result_with([0.5]).frames)
    assert queued_ids(backend) == []
    assert {key.decode() for key in backend.redis.scan_iter(f"*{job_id}*")} <= {keys.job(job_id)}
    assert not backend.redis.exists(keys.queued_parts("owner"), keys.RUNNING)


def test_progress_does_not_fall_back_when_a_part_ends_while_the_job_is_read(backend, monkeypatch):
    job_id = split(backend, 2)
    part = take(backend)
    backend.attempts.renew(part, 1)

    def after_the_part_has_ended(leases):
        monkeypatch.undo()
        finish_part(backend, part)
        return backend.redis.mget(leases)

    monkeypatch.setattr(backend.jobs.redis, "mget", after_the_part_has_ended)
    assert backend.jobs.get(job_id).progress > 0.4
