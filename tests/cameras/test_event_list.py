import random
from itertools import product

import pytest

from bipoco.results.kinds import KINDS, Kind
from bipoco_store.cameras.camera import Camera, CameraSettings
from bipoco_store.cameras.status import CameraCondition
from bipoco_store.events import changes
from bipoco_store.events.changes import BEGINNING, changes_after, latest_change
from bipoco_store.events.event import Verdict
from bipoco_store.events.lessons import trail_of
from bipoco_store.events.listing import Filter
from tests.cameras.made import DOOR, WINDOW, live_event, notices, result_with
from tests.cameras.test_segments import ALL_THROUGH, carryover_of

HALL = Camera(owner="default", name="hall")


def saved(backend, **fields):
    event = live_event(**fields)
    backend.events.save_live(event, is_new=True)
    return backend.events.get(event.id)


def grown(backend, event, score, still_open=True):
    later = live_event(id=event.id, kind=event.kind, score=score, open=still_open)
    backend.events.save_live(later, is_new=False)
    return backend.events.get(event.id)


def told(backend):
    return [(notice.type, notice.event) for notice in notices(backend.redis)]


def test_every_mix_of_filters_pages_through_exactly_its_events(backend):
    chance = random.Random(1)
    for number in range(90):
        event = saved(
            backend,
            kind=chance.choice(KINDS),
            camera=chance.choice(["hall", "yard", "*"]),
            at=1e9 + chance.randrange(30),
            owner="other" if number % 10 == 0 else "default",
            open=chance.random() < 0.3,
        )
        backend.events.judge(event.id, chance.choice([None, None, *Verdict]))
    everything = list(backend.events.walk("default", Filter()))
    assert len(everything) == 81 and any(event.muted for event in everything)
    assert everything == sorted(everything, key=lambda event: (event.started_at, event.id), reverse=True)

    for cameras, kinds, verdicts, muted, (since, until), only_open in product(
        [(), ["*"], ["hall", "yard"]],
        [(), [Kind.FALL, Kind.RUN]],
        [(), [None], [Verdict.REAL, Verdict.FALSE]],
        [None, True, False],
        [(None, None), (1e9 + 10, 1e9 + 20)],
        [False, True],
    ):
        wanted = Filter(cameras, kinds, verdicts, muted, since, until, only_open)
        found, cursor = backend.events.page("default", wanted, 7)
        while cursor:
            more, cursor = backend.events.page("default", wanted, 7, cursor)
            found += more
        assert found == [
            event
            for event in everything
            if event.camera in (cameras or [event.camera])
            and event.kind in (kinds or KINDS)
            and event.verdict in (verdicts or [event.verdict])
            and muted in (None, bool(event.muted))
            and (since is None or since <= event.started_at < until)
            and (event.open or not only_open)
        ], wanted


def test_an_event_is_announced_once_however_often_it_is_saved(backend):
    event = live_event(open=True)
    for _ in range(2):  # As when Redis's answer is lost.
        backend.events.save_live(event, is_new=True)
    grown(backend, event, 0.9)
    for _ in range(2):
        grown(backend, event, 0.9, still_open=False)
    assert told(backend) == [("event.started", event.id), ("event.ended", event.id)]


def test_a_lost_watchers_events_end_as_interrupted_and_stay_ended(backend):
    event, elsewhere = saved(backend, open=True), saved(backend, open=True, camera="yard")
    backend.events.interrupt(HALL)
    late = grown(backend, event, 0.9)
    assert (late.open, late.interrupted, late.ended_at) == (False, True, event.started_at + 2)
    assert backend.events.open_events("default") == [elsewhere]


@pytest.mark.parametrize(
    ("state", "ends"), [("online", False), ("slow", False), ("offline", True), ("blind", True)]
)
def test_a_fall_outlasts_its_watcher_until_it_is_acknowledged_while_the_camera_is_away(backend, state, ends):
    camera = backend.cameras.put("default", "hall", lambda _: CameraSettings(url="rtsp://127.0.0.1/"))
    fall, run = saved(backend, kind="fall", open=True), saved(backend, open=True)
    carried = carryover_of([ALL_THROUGH]).of_events({0: fall.id})
    backend.events.save_carryover(camera, carried, 0)
    backend.events.interrupt_all_but_falls(camera)
    assert backend.events.get(run.id).interrupted
    backend.events.continue_fall(fall.id, fall.started_at + 40, ended=False, interrupted=False)
    assert grown(backend, fall, 0.7).parts[0].event.end_s == 40, "A late write of the earlier watcher"

    backend.cameras.report(camera, CameraCondition(state=state))
    after = backend.events.acknowledge(fall.id, "desk")
    assert (after.open, after.interrupted) == (not ends, ends)
    assert backend.events.carryover(camera).carryover.falls == ([] if ends else carried.falls)


def test_a_deleted_event_leaves_only_its_id_and_does_not_come_back(backend):
    event = saved(backend)
    backend.events.delete(event.id)
    assert grown(backend, event, 0.9) is None
    assert {key.decode() for key in backend.redis.scan_iter()} == {
        *("bipoco:announcements", "bipoco:events:changes:default", "bipoco:litter", "bipoco:unerased")
    }


def test_followers_resume_where_they_were_or_are_told_that_they_cannot(backend, monkeypatch):
    first = saved(backend, open=True)
    seen = latest_change(backend.redis, "default")
    backend.events.judge(first.id, Verdict.REAL)
    grown(backend, first, 0.7, still_open=False)
    saved(backend, owner="other")
    assert [each.type for each in changes_after(backend.redis, "default", seen)] == [
        "event.updated",
        "event.ended",
    ]

    monkeypatch.setattr(changes, "KEPT", 10)
    for _ in range(150):
        saved(backend)
    assert changes_after(backend.redis, "default", seen) is None
    assert changes_after(backend.redis, "default", BEGINNING) is None


@pytest.mark.parametrize(
    ("taught", "later", "is_muted"),
    [
        ({}, {}, True),
        ({}, {"score": 0.6, "box": [130, 120, 230, 420]}, True),
        ({}, {"score": 0.8}, True),
        ({}, {"score": 0.85}, False),
        ({}, {"box": WINDOW}, False),
        ({}, {"box": None}, False),
        ({}, {"kind": "fight"}, False),
        ({}, {"camera": "yard"}, False),
        ({}, {"owner": "other"}, False),
        ({"box": [0, 0, 1000, 500]}, {"box": DOOR}, False),
        ({"kind": "fall"}, {"kind": "fall"}, False),
    ],
)
def test_a_false_verdict_mutes_only_the_like(backend, taught, later, is_muted):
    earlier, wrong = saved(backend, **later), saved(backend, **taught)
    backend.events.judge(wrong.id, Verdict.FALSE)
    event = saved(backend, **later)
    assert bool(event.muted) == is_muted
    assert (("event.started", event.id) in told(backend)) != is_muted
    assert not backend.events.get(earlier.id).muted


def test_a_muted_event_that_outgrows_its_lesson_is_announced(backend):
    backend.events.judge(saved(backend).id, Verdict.FALSE)
    event = saved(backend, score=0.55, open=True)
    assert "0.70" in grown(backend, event, 0.65).muted.reason
    assert ("event.started", event.id) not in told(backend)
    assert grown(backend, event, 0.9).muted is None
    assert told(backend)[-1] == ("event.started", event.id)


@pytest.mark.parametrize("undo", ["no verdict", "real", "forget"])
def test_a_lesson_can_be_undone_without_ringing_for_old_events(backend, undo):
    wrong = saved(backend)
    backend.events.judge(wrong.id, Verdict.FALSE)
    muted, before = saved(backend), told(backend)
    assert [(lesson.id, count) for lesson, count in backend.events.lessons(HALL)] == [(wrong.id, 1)]
    if undo == "forget":
        backend.events.forget(HALL, wrong.id)
    else:
        backend.events.judge(wrong.id, Verdict.REAL if undo == "real" else None)
    assert backend.events.lessons(HALL) == [] and told(backend) == before
    assert not backend.events.get(muted.id).muted and not saved(backend).muted


def test_a_live_run_is_muted_where_it_starts_far_from_the_lessons_peak(backend):
    boxes = [[left, 100, left + 100, 400] for left in range(100, 900, 40)]
    result = result_with(*(("run", step / 2, step / 2 + 0.4, box) for step, box in enumerate(boxes)))
    wrong = live_event(box=WINDOW)
    wrong.parts[0].trail = trail_of(*result.events, result.frames, wrong.parts[0].size)
    backend.events.save_live(wrong, is_new=True)
    backend.events.judge(wrong.id, Verdict.FALSE)
    assert saved(backend, box=DOOR, score=0.55, open=True).muted
    assert not saved(backend, box=[100, 450, 130, 500], score=0.55, open=True).muted


@pytest.mark.parametrize("changed", ["the lesson's", "the muted one's"])
def test_changing_a_verdict_back_restores_the_muting(backend, changed):
    earlier, wrong = saved(backend), saved(backend)
    backend.events.judge(wrong.id, Verdict.FALSE)
    muted = saved(backend)
    event, before = (wrong, Verdict.FALSE) if changed == "the lesson's" else (muted, None)
    backend.events.judge(event.id, Verdict.REAL)
    assert not backend.events.get(muted.id).muted
    backend.events.judge(event.id, before)
    assert backend.events.get(muted.id).muted == muted.muted
    assert not backend.events.get(earlier.id).muted


def test_lessons_turn_with_the_picture(backend):
    backend.events.judge(saved(backend, box=[100, 0, 200, 100]).id, Verdict.FALSE)
    backend.events.turn_lessons(HALL, -270)
    assert saved(backend, box=[800, 50, 1000, 100]).muted and not saved(backend, box=[100, 0, 200, 100]).muted
