import time

import numpy as np
import pytest

from bipoco.video.stream import StreamStatus
from bipoco_store.cameras import keys, leases, store
from bipoco_store.cameras.camera import CameraSettings
from bipoco_store.cameras.leases import Leases
from bipoco_store.cameras.scores import KEPT_S
from bipoco_store.cameras.status import CONNECTING, CameraCondition, CameraStatus, State
from bipoco_store.keys import TRASH
from bipoco_worker.live.health import judge
from tests.cameras.made import DOOR, notices, result_with

ONLINE = CameraCondition(state=State.ONLINE)
OFFLINE = CameraCondition(state=State.OFFLINE, reason="No answer.")
SLOW = CameraCondition(state=State.SLOW, reason="Too slow.")
NO_KEY_YET = CameraCondition(state=State.CONNECTING, awaits_key_frame=True)


def add(backend, name, **settings):
    """Nothing connects to the address: no worker runs."""
    return backend.cameras.put("default", name, lambda _: CameraSettings(url="rtsp://127.0.0.1/", **settings))


def settle(*watchers, busy=()):
    for _ in range(12):
        held = [set(watcher.renew(busy)) for watcher in watchers]
        assert sum(map(len, held)) == len(set().union(*held))
    return held


def test_watchers_share_cameras_evenly_but_keep_one_with_an_open_event(backend):
    cameras = {add(backend, f"camera {number}").id for number in range(7)}
    first, second, third = (Leases(backend.redis, 10) for _ in range(3))
    assert settle(first) == [cameras]
    assert settle(first, second, busy=cameras) == [cameras, set()]
    assert sorted(map(len, settle(first, second, third))) == [2, 2, 3]
    third.resign()
    assert sorted(map(len, settle(first, second))) == [3, 4]


def test_cameras_are_dealt_by_their_cost_and_the_watchers_cores(backend):
    crowded, *quiet = (add(backend, f"camera {number}").id for number in range(7))
    first, second = Leases(backend.redis, 10), Leases(backend.redis, 10)
    first.renew(costs={crowded: 0.9})
    assert sorted(settle(first, second), key=len) == [{crowded}, set(quiet)]
    assert [len(each) for each in settle(first, second, Leases(backend.redis, 10, cores=8))] == [1, 1, 5]


def test_a_dead_watchers_cameras_are_taken_but_not_just_after_an_outage(backend, monkeypatch):
    camera = add(backend, "hall")
    dead, living = Leases(backend.redis, 0.01), Leases(backend.redis, 10)
    assert dead.renew() == {camera.id: camera.revision}
    time.sleep(0.02)
    monkeypatch.setattr(leases, "RECONNECT_GRACE_S", 3600)
    assert settle(living) == [set()]
    monkeypatch.setattr(leases, "RECONNECT_GRACE_S", 0)
    assert settle(living, dead) == [{camera.id}, set()]


@pytest.mark.parametrize(
    ("reports", "alerts"),
    [
        ([(0, CONNECTING), (12, CONNECTING), (14, ONLINE)], [None, None, True]),
        ([(0, CONNECTING), (1, OFFLINE), (10, OFFLINE)], [None, None, False]),
        ([(0, ONLINE), (5, OFFLINE), (14, OFFLINE), (15, ONLINE)], [True, True, True, True]),
        (
            [(0, ONLINE), (5, SLOW), (15, SLOW), (16, CONNECTING), (17, ONLINE)],
            [True, True, False, False, True],
        ),
        ([(0, CONNECTING), (2, NO_KEY_YET), (90, NO_KEY_YET), (300, NO_KEY_YET)], [None, None, None, False]),
        ([(0, ONLINE), (5, CONNECTING), (35, CONNECTING)], [True, True, False]),
    ],
)
def test_only_lasting_trouble_is_an_alert(reports, alerts):
    status, said = CameraStatus(state=State.CONNECTING), []
    for now, condition in reports:
        status = status.after(condition, now, offline_after_s=10)
        said.append(status.announced_online)
    assert said == alerts


def test_a_camera_that_no_worker_watches_is_announced_once(backend, monkeypatch):
    camera = add(backend, "hall")
    backend.cameras.report(camera, ONLINE)
    assert backend.cameras.announce_unwatched() == []
    monkeypatch.setattr(store, "CONNECT_GRACE_S", 0)
    monkeypatch.setattr("bipoco_store.cameras.status.STATUS_LASTS_S", 0)
    assert backend.cameras.announce_unwatched() == []  # Redis may have been away, and the watcher is fine.
    monkeypatch.setattr(store, "RECONNECT_GRACE_S", 0)
    assert backend.cameras.announce_unwatched() == backend.cameras.announce_unwatched() == [camera]
    assert "No worker" in backend.cameras.status(camera).reason
    backend.cameras.report(camera, ONLINE)
    assert [(each.type, each.first) for each in notices(backend.redis)] == [
        ("camera.online", True),
        ("camera.offline", False),
        ("camera.online", False),
    ]


def test_a_report_about_older_settings_is_ignored(backend):
    old, new = add(backend, "hall"), add(backend, "hall", rotate=90)
    backend.cameras.report(old, ONLINE)
    assert backend.cameras.status(new).state is State.CONNECTING


@pytest.mark.parametrize(
    ("fps", "camera_fps", "scored_s", "lag_s", "was_slow", "state", "words"),
    [
        (15, 15, 60, 2, False, "online", None),
        (1, 1, 1, 2, False, "online", None),
        (1, 1, 60, 3, False, "online", None),
        (8, 25, 60, 3, False, "online", "8 of 25"),
        (3, 25, 60, 3, False, "slow", "the worker"),
        (15, 15, 1, 13, False, "slow", "13 s behind"),
        (2, 2, 60, 2, False, "slow", "the camera sends 2"),
        (4.6, 4.6, 60, 2, True, "slow", "the camera"),
        (5, 5, 60, 2, True, "online", None),
    ],
)
def test_a_stream_is_too_slow_below_five_frames_a_second(
    fps, camera_fps, scored_s, lag_s, was_slow, state, words
):
    stream = StreamStatus(True, None, False, fps, camera_fps, 0, is_thinning=fps < camera_fps)
    moving_fps = None if fps == 1 else fps  # The camera at one frame a second shows a still room.
    condition = judge(stream, scored_s, lag_s, max_lag_s=2, was_slow=was_slow, moving_fps=moving_fps)
    said = condition.reason or condition.warning
    assert condition.state == state and (said is None if words is None else words in said)


def test_scores_leave_redis_read_the_same_and_last_a_day(backend):
    camera, now = add(backend, "hall"), time.time()
    frames = result_with(("run", 100, 900, DOOR), duration_s=1800).frames
    frames.time_s[:] += now - 1800
    for start in range(0, len(frames), 1000):
        backend.camera_scores.append(camera.id, frames[start : start + 1000])
    backend.camera_scores.append(camera.id, frames[:1000])  # As when Redis's answer is lost.

    def read(since=0, until=now, limit=100_000):
        return backend.camera_scores.read(camera.id, since, until, limit).to_bytes()

    assert read() == frames.to_bytes()
    backend.camera_scores.archive()
    assert backend.redis.zcard(keys.SCORE_CHUNKS) <= 2 <= backend.redis.zcard(TRASH)
    assert read() == frames.to_bytes()
    assert read(frames.time_s[5], frames.time_s[9000]) == frames[5:9000].to_bytes()
    assert read(frames.time_s[5], limit=3) == frames[5:8].to_bytes()
    removals = np.array([due for _, due in backend.redis.zrange(TRASH, 0, -1, withscores=True)])
    assert np.all(abs(removals - KEPT_S - now) <= 1800)

    backend.cameras.delete(camera)
    assert not backend.redis.keys(f"*{camera.id}*")
