"""Hold a fair share of the cameras, and keep a watch running on each."""

import faulthandler
import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn

from redis import RedisError

from bipoco.networks.cpus import scoring_processes, thread_count
from bipoco.settings import Device, ModelSettings
from bipoco_store.backend import Backend
from bipoco_store.cameras.leases import Leases
from bipoco_store.cameras.stills import StillRequest, answer_stills
from bipoco_store.errors import StorageError
from bipoco_store.events.seams import take_seam
from bipoco_worker.live.sharing import Cores

if TYPE_CHECKING:
    from bipoco_worker.live.watch import Watch

log = logging.getLogger(__name__)

BEAT_S = 0.5
STOP_PATIENCE_S = 3


class Watcher:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._cores = Cores(_own_cores())
        self._leases = Leases(backend.redis, backend.settings.lease_s, self._cores.count)
        self._watches: dict[str, Watch] = {}

    def run(self) -> NoReturn:
        """Watch until SIGTERM. While Redis is away, the cameras in hand are still watched."""
        stopping = threading.Event()
        for signal_number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(signal_number, lambda *_: stopping.set())
        for chore in (self._answer_stills, self._score_seams):
            threading.Thread(target=_repeat, args=(chore,), daemon=True).start()
        while not stopping.is_set():
            with suppress(RedisError):  # The lanes report it.
                self._follow_leases()
            if not any(watch.is_stuck for watch in self._watches.values()):
                faulthandler.dump_traceback_later(self._backend.settings.stall_s, exit=True)
            stopping.wait(BEAT_S)
        self._stop()

    def _follow_leases(self) -> None:
        busy = [camera_id for camera_id, watch in self._watches.items() if watch.event_ids]
        costs = {each: cost for each, watch in self._watches.items() if (cost := watch.share.cost)}
        revisions, stopped = self._leases.renew(busy, costs), {}
        for camera_id, watch in list(self._watches.items()):
            if revisions.get(camera_id) != watch.camera.revision or watch.is_outdated:
                stopped[camera_id] = self._watches.pop(camera_id)
                watch.stop()
                log.info("Stopped watching", extra={"camera_id": camera_id})
        for camera_id in revisions.keys() - self._watches.keys():
            if (camera := self._backend.cameras.by_id(camera_id)) and camera.settings.url:
                from bipoco_worker.live.watch import Watch  # A worker without cameras stays small.

                share, before = self._cores.share(), stopped.get(camera_id)
                self._watches[camera_id] = Watch(self._backend, camera, share, before)
                log.info("Watching", extra={"camera_id": camera_id})
        for watch in self._watches.values():
            watch.report()

    def _answer_stills(self) -> None:
        def draw(request: StillRequest) -> bytes | None:
            watch = self._watches.get(request.camera)
            if watch is None or watch.camera.revision != request.revision:
                return None
            return watch.still(request.width, request.skeletons)

        answer_stills(self._backend.redis, lambda: list(self._watches), draw)

    def _score_seams(self) -> None:
        while taken := take_seam(self._backend.redis):
            from bipoco_worker.live.seams import score_seam

            score_seam(self._backend, *taken)

    def _stop(self) -> NoReturn:
        try:
            for watch in self._watches.values():
                watch.stop()
            deadline = time.monotonic() + STOP_PATIENCE_S
            self._leases.resign()
            for watch in self._watches.values():
                watch.join(deadline)
        finally:
            os._exit(0)


def _own_cores() -> int:
    """A worker has a watcher for every two scoring processes."""
    settings = ModelSettings()
    return thread_count(settings) // max(scoring_processes(settings, Device.CPU) // 2, 1)


def _repeat(chore: Callable[[], None]) -> NoReturn:
    while True:
        try:
            with suppress(RedisError, StorageError):
                chore()
        except Exception:
            log.exception("Upkeep failed")
        time.sleep(BEAT_S)
