"""The inference process. Messages are pickles, so only its own user may reach its socket."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from socket import AF_UNIX, create_server
from socket import socket as Socket
from typing import NoReturn

import numpy as np

from bipoco.errors import ModelError
from bipoco.networks.choosing import Models, open_models
from bipoco.networks.loading import Networks
from bipoco.networks.sharing.client import as_remote
from bipoco.settings import ModelSettings


def serve(
    socket: Path, settings: ModelSettings, on_ready: Callable[[Networks], None] = lambda _: None
) -> NoReturn:
    """The socket appears once the networks have run. Raises when they no longer can, to be started afresh."""
    if socket.parent.stat().st_mode & 0o077:
        raise ModelError(f"Others can enter {socket.parent}, so the inference process won't listen there.")
    models = open_models(settings.model_copy(update={"inference_socket": None}))
    networks = Networks.from_models(models)
    networks.warm_up()
    server = _Server(models, socket)
    socket.unlink(missing_ok=True)
    with create_server(str(socket), family=AF_UNIX) as listener:
        threading.Thread(target=server.accept, args=[listener], daemon=True).start()
        on_ready(networks)
        while True:
            server.failures.get()
            networks.warm_up()  # after some errors, a GPU runs nothing more for this process


class _Server:
    def __init__(self, models: Models, socket: Path) -> None:
        self.failures: queue.SimpleQueue[Exception] = queue.SimpleQueue()
        self._greeting = as_remote(models, socket)
        self._runners = {model.version: model.runner for model in models}

    def accept(self, listener: Socket) -> None:
        while True:
            connection = Connection(listener.accept()[0].detach())
            threading.Thread(target=self._answer, args=[connection], daemon=True).start()

    def _answer(self, connection: Connection) -> None:
        with connection, suppress(OSError, EOFError):  # the client has gone
            connection.send(self._greeting)
            while True:
                version, shapes = connection.recv()
                images = [np.frombuffer(connection.recv_bytes(), np.uint8).reshape(shape) for shape in shapes]
                if version not in self._runners:
                    connection.send(f"it has other networks than {version} now. Restart the worker.")
                    continue
                try:
                    outputs = self._runners[version].run(images)
                except Exception as error:  # ONNX Runtime's errors share no base class
                    connection.send(str(error))
                    self.failures.put(error)
                else:
                    connection.send(outputs)
