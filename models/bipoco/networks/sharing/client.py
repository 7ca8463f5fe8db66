"""Use the networks of an inference process."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Client, Connection
from pathlib import Path

from bipoco.arrays import Image
from bipoco.errors import BipocoError
from bipoco.networks.batching import Outputs
from bipoco.networks.choosing import Models

RECONNECT_S = 60.0
"""Time for a supervisor to start the process again, and for that to load the networks."""


class InferenceLostError(BipocoError):
    """The inference process ended or failed. The input may be fine, and a later call connects again."""


class RemoteRunner:
    """The server sends these in place of its own runners. Each thread has its own connection."""

    def __init__(self, socket: Path, version: str, largest: int) -> None:
        self.largest = largest
        self._socket, self._version = socket, version
        self._threads = threading.local()

    def __reduce__(self) -> tuple[type["RemoteRunner"], tuple[Path, str, int]]:
        return RemoteRunner, (self._socket, self._version, self.largest)

    def run(self, images: Sequence[Image]) -> list[Outputs]:
        if not images:
            return []
        for _ in range(2):  # one crash shouldn't fail every clip that was running
            with suppress(OSError, EOFError):
                return self._ask(images)
        raise InferenceLostError("The inference process ended twice on the same pictures.")

    def _ask(self, images: Sequence[Image]) -> list[Outputs]:
        # Put back only after a whole answer, or an interrupted call would leave its answer for the next.
        connection = vars(self._threads).pop("connection", None)
        if connection is None or connection.poll():  # between calls, only its end can be read
            connection = _connect(self._socket, RECONNECT_S)[0]
        connection.send((self._version, [image.shape for image in images]))
        for image in images:
            connection.send_bytes(image.ravel().data)  # pickling would copy the pixels twice more
        answer: list[Outputs] | str = connection.recv()
        self._threads.connection = connection
        if isinstance(answer, str):
            raise InferenceLostError(f"The inference process failed: {answer}")
        return answer


def remote_models(socket: Path) -> Models:
    """Waits for as long as it takes, since the process may be fetching the networks."""
    connection, models = _connect(socket, float("inf"))
    connection.close()
    return models


def as_remote(models: Models, socket: Path) -> Models:
    return models.with_runners(lambda model: RemoteRunner(socket, model.version, model.runner.largest))


def _connect(socket: Path, patience_s: float) -> tuple[Connection, Models]:
    deadline = time.monotonic() + patience_s
    while True:
        try:
            connection = Client(str(socket), "AF_UNIX")
            return connection, connection.recv()
        except (FileNotFoundError, ConnectionError, EOFError) as error:
            if time.monotonic() > deadline:
                raise InferenceLostError("The inference process is not running.") from error
            time.sleep(0.1)
