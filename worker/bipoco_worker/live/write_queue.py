"""Write on another thread, so that scoring goes on while a store is slow or away."""

import logging
import threading
import time
from collections.abc import Callable

from redis import RedisError

from bipoco_store.errors import StorageError

log = logging.getLogger(__name__)

RETRY_S = 0.3


class WriteQueue:
    """Tasks are done in order, and wait for Redis. A task replaces a waiting one of the same name."""

    def __init__(self) -> None:
        self._tasks: dict[str, Callable[[], None]] = {}
        self._lock = threading.Lock()
        self._idle = threading.Event()
        self._idle.set()

    def submit(self, name: str, task: Callable[[], None]) -> None:
        with self._lock:
            self._tasks[name] = task
            if self._idle.is_set():
                self._idle.clear()
                threading.Thread(target=self._work, daemon=True).start()

    @property
    def is_idle(self) -> bool:
        return self._idle.is_set()

    def join(self, deadline: float) -> None:
        self._idle.wait(deadline - time.monotonic())

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._tasks:
                    self._idle.set()
                    return
                name, task = next(iter(self._tasks.items()))
                del self._tasks[name]
            try:
                task()
            except RedisError:
                time.sleep(RETRY_S)
                with self._lock:
                    self._tasks = {name: task} | self._tasks
            except (StorageError, OSError) as error:
                log.warning("An event's pictures could not be stored", extra={"cause": str(error)})
            except Exception:
                log.exception("Storing failed")
