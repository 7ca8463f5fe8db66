"""Gather every caller's images into batches of a few fixed sizes. The CPU and the GPU share this code."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from bipoco.arrays import Floats, Image
from bipoco.networks.sessions import Session

Outputs = tuple[Floats, ...]

Feed = Callable[[Image], Mapping[str, NDArray[Any]]]
"""A network's inputs, from (batch, height, width, RGB) bytes."""


class Runner(Protocol):
    largest: int

    def run(self, images: Sequence[Image]) -> list[Outputs]:
        """The network's outputs for each image. Any number of threads may call this at once."""


class _Request(NamedTuple):
    image: Image
    outputs: Future[Outputs]


class BatchRunner:
    """`sizes` are the batch sizes allowed, rising. `threads` batches run at once.

    Nothing waits for a batch to fill: it takes whatever has come while the threads were busy.
    """

    def __init__(
        self,
        session: Session,
        sizes: Sequence[int],
        threads: int = 1,
        feed: Feed = lambda images: {"images": images},
    ) -> None:
        self.largest = sizes[-1]
        self._session, self._sizes, self._feed = session, sizes, feed
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="network")
        self._waiting: list[_Request] = []
        self._lock = threading.Lock()

    def run(self, images: Sequence[Image]) -> list[Outputs]:
        requests = [_Request(image, Future()) for image in images]
        with self._lock:
            self._waiting += requests
        for _ in requests:
            self._pool.submit(self._run_batch)
        return [request.outputs.result() for request in requests]

    def _run_batch(self) -> None:
        if not (batch := self._take_batch()):
            return
        try:
            images = [request.image for request in batch]
            size = next(size for size in self._sizes if size >= len(images))
            outputs = self._session.run(self._feed(np.stack(images + images[-1:] * (size - len(images)))))
            answers = [tuple(output[row] for output in outputs) for row in range(len(batch))]
        except Exception as error:
            for request in batch:
                request.outputs.set_exception(error)
        else:
            for request, answer in zip(batch, answers, strict=True):
                request.outputs.set_result(answer)

    def _take_batch(self) -> list[_Request]:
        """The oldest request, and the next ones of its shape."""
        batch: list[_Request] = []
        left: list[_Request] = []
        with self._lock:
            for request in self._waiting:
                fits = len(batch) < self.largest and request.image.shape == self._waiting[0].image.shape
                (batch if fits else left).append(request)
            self._waiting = left
        return batch
