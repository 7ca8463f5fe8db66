"""Let the stages of a pipeline run at the same time."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def run_ahead(items: Generator[Item, None, None], depth: int) -> Generator[Item, None, None]:
    """Produce `items` on another thread, at most `depth` ahead. Closing this closes `items`."""
    pool = ThreadPoolExecutor(1, thread_name_prefix="stage")
    try:
        coming = deque(pool.submit(next, items, None) for _ in range(depth))
        while (item := coming.popleft().result()) is not None:
            coming.append(pool.submit(next, items, None))
            yield item
    finally:
        pool.shutdown(cancel_futures=True)
        items.close()
