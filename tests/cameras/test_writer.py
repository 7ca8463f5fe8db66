import threading
from types import SimpleNamespace

from redis import RedisError

from bipoco.results.scored_tracks import ScoredTracks
from bipoco_worker.live.write_queue import WriteQueue
from bipoco_worker.live.writer import CameraWriter, LiveEvent, Moment
from tests.cameras.made import SIZE, live_event, notices
from tests.service.harness import eventually


def test_an_event_is_announced_although_its_pictures_cannot_be_stored(backend, tmp_path):
    (tmp_path / "files" / "cameras").write_text("A file where a folder must go.")
    writer, nobody = CameraWriter(backend, backend.cameras.ensure("default", "hall")), ScoredTracks.empty()
    event = LiveEvent(live_event(open=True), Moment(None, nobody))
    writer.keep_event(event)
    writer.keep_footage(event, SimpleNamespace(size=SIZE), nobody, (0, 2))
    assert [notice.event for notice in eventually(lambda: notices(backend.redis))] == [event.seen.id]
    assert backend.events.get(event.seen.id).footage is None


def test_writes_wait_for_redis_in_order_and_only_the_latest_of_each_is_kept():
    queue, is_back, done = WriteQueue(), threading.Event(), []

    def write(name):
        if not is_back.is_set():
            raise RedisError
        done.append(name)

    queue.submit("orphans", lambda: write("orphans"))
    for version in range(1000):
        for name in ("fall", "run"):
            queue.submit(name, lambda text=f"{name} {version}": write(text))
    is_back.set()
    eventually(lambda: len(done) == 3)
    assert done == ["orphans", "fall 999", "run 999"]
