"""Run a network over many images in a few fixed batch shapes. The CPU and the GPU share this code."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from bipoco.arrays import Floats, Image
from bipoco.networks.sessions import Session


class BatchRunner:
    """`sizes` are the batch sizes allowed, rising. `threads` batches run at once."""

    def __init__(self, session: Session, sizes: Sequence[int], threads: int = 1) -> None:
        self.session = session
        self.largest = sizes[-1]
        self._sizes = sizes
        self._pool = ThreadPoolExecutor(threads, thread_name_prefix="network")

    def run(self, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        """Give the network's outputs for each image. All must have one shape."""
        batches = (images[start : start + self.largest] for start in range(0, len(images), self.largest))
        return [outputs for batch in self._pool.map(self._run_batch, batches) for outputs in batch]

    def _run_batch(self, images: Sequence[Image]) -> Iterable[tuple[Floats, ...]]:
        size = next(size for size in self._sizes if size >= len(images))
        padded = np.stack([*images, *[images[-1]] * (size - len(images))])
        outputs = self.session.run({"images": padded})
        return zip(*(output[: len(images)] for output in outputs), strict=True)
