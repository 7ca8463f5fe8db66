"""Repeat each chore on its own thread, so that a slow store holds up no other."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from redis import RedisError

from bipoco_service.cameras.upkeep import tend_cameras
from bipoco_service.context import Gateway
from bipoco_service.events.upkeep import apply_event_retention, finish_erasures
from bipoco_service.upkeep.heartbeat import Heartbeat
from bipoco_service.upkeep.removal import apply_retention
from bipoco_store.disk import DiskWatch
from bipoco_store.erasure import erase_deleted
from bipoco_store.errors import StorageError
from bipoco_store.upgrade import upgrade

log = logging.getLogger(__name__)


@contextmanager
def chores_running(gateway: Gateway) -> Iterator[None]:
    periods_s: dict[Callable[[], None], float] = {
        partial(upgrade, gateway): 2,
        gateway.attempts.recover: 1,
        gateway.scratch.sweep: 2,
        DiskWatch(gateway.redis, gateway.settings).check: 1,
        partial(apply_retention, gateway): 2,
        gateway.trash.sweep: 1,
        partial(gateway.scores.archive, gateway.settings.recent_scores_bytes): 5,
        partial(tend_cameras, gateway): 2,
        partial(apply_event_retention, gateway): 2,
        partial(finish_erasures, gateway): 0.5,
        partial(gateway.events.remind, gateway.settings.reminder_times): 0.5,
        gateway.camera_scores.archive: 30,
        # Rarely: each rewrite copies all of Redis, and retention may delete jobs all day.
        partial(erase_deleted, gateway.redis): 60,
    }
    if gateway.settings.heartbeat_url:
        periods_s[Heartbeat(gateway, str(gateway.settings.heartbeat_url)).beat] = 0.5
    stopping = threading.Event()
    for chore, period_s in periods_s.items():
        threading.Thread(target=_repeat, args=(chore, period_s, stopping), daemon=True).start()
    try:
        yield
    finally:
        stopping.set()


def _repeat(chore: Callable[[], None], period_s: float, stopping: threading.Event) -> None:
    was_working = True
    while not stopping.is_set():
        try:
            chore()
            was_working = True
        except (RedisError, StorageError) as error:
            if was_working:
                log.warning("Upkeep waits for Redis or the file store", extra={"cause": str(error)})
            was_working = False
        except Exception:
            log.exception("Upkeep failed")
        stopping.wait(period_s)
