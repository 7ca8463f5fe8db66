"""An upload's events are listed once, however often it is scored."""

import pytest

from bipoco_service.upkeep.removal import erase_job
from bipoco_store.events.event import Verdict
from bipoco_store.events.listing import Filter
from bipoco_store.events.outbox import OUTBOX, Notice
from tests.cameras.made import DOOR, WINDOW, result_with
from tests.store.jobs import finish

FALL, RUN, FIGHT = ("fall", 10, 20, DOOR), ("run", 30, 35, WINDOW), ("fight", 40, 45, DOOR)


def again(backend, source, *found):
    fields = source.model_dump(include={"camera", "recorded_at"})
    return finish(backend, result_with(*found), rescored_from=source.id, first_job=source.upload_id, **fields)


def listed(backend, job):
    return {event.kind.value: event for event in backend.events.walk(job.owner, Filter())}


def count(backend, job):
    return len(list(backend.events.walk(job.owner, Filter())))


def alerts(backend):
    notices = [Notice.from_entry(fields) for _, fields in backend.redis.xrange(OUTBOX)]
    return [notice for notice in notices if notice.event]


@pytest.mark.parametrize("recorded_at", [None, 1e9])
def test_events_keep_their_ids_and_answers_and_nobody_is_alerted_again(backend, recorded_at):
    first = finish(backend, result_with(FALL, RUN), camera="hall", recorded_at=recorded_at)
    fall = listed(backend, first)["fall"]
    backend.events.judge(fall.id, Verdict.REAL)
    backend.events.acknowledge(fall.id, "night")
    sent = alerts(backend)

    second = again(backend, first, ("fall", 11, 25, DOOR), FIGHT)
    third = again(backend, first, ("fall", 11, 25, DOOR), FIGHT)

    now = listed(backend, first)
    assert (count(backend, first), set(now), alerts(backend)) == (2, {"fall", "fight"}, sent)
    assert (now["fall"].id, now["fall"].verdict, now["fall"].acknowledged.by) == (fall.id, "real", "night")
    assert now["fall"].parts[0].event.end_s == 25
    assert now["fall"].started_at == pytest.approx(fall.started_at + bool(recorded_at), abs=0.01)
    assert not backend.events.of_job(second.id) and len(backend.events.of_job(third.id)) == 2


def test_a_judged_event_stays_if_it_is_not_found_again(backend):
    first = finish(backend, result_with(FALL, RUN), camera="hall")
    backend.events.judge(listed(backend, first)["run"].id, Verdict.FALSE)
    again(backend, first, FALL)
    assert listed(backend, first)["run"].verdict == "false" and count(backend, first) == 2


@pytest.mark.parametrize("deleted", [0, 1])
def test_deleting_either_job_leaves_the_others_events_with_the_verdicts(backend, deleted):
    first = finish(backend, result_with(FALL, RUN), camera="hall")
    jobs = [first, again(backend, first, FALL, FIGHT)]
    backend.events.judge(listed(backend, first)["fall"].id, Verdict.REAL)
    sent = alerts(backend)

    erase_job(backend, jobs.pop(deleted).id)

    now = listed(backend, first)
    assert (set(now), now["fall"].verdict, alerts(backend)) == (
        {"fall", "run" if deleted else "fight"},
        "real",
        sent,
    )
    erase_job(backend, jobs[0].id)
    assert count(backend, first) == 0 and not backend.redis.keys("bipoco:scorings:*")
