"""How long a filtered page of events takes with 1,000 events and with 100,000.

python -m benchmarks.event_list
"""

import argparse
import random
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from bipoco.results.kinds import KINDS
from bipoco_store.events.edits import Edits
from bipoco_store.events.event import Announced, Verdict
from bipoco_store.jobs.transaction import transact
from tests.cameras.made import live_event
from tests.service.harness import Cluster

SPAN_S = 20 * 24 * 3600
ROUNDS = 100
BATCH = 500

# Pages are short enough to be full in the smaller list too, so that both do the same work.
FILTERS = {
    "none": {},
    "camera": {"camera": "camera 1"},
    "kind": {"kind": "fall"},
    "verdict": {"verdict": "false"},
    "camera, kind and verdict": {"camera": "camera 1", "kind": "run", "verdict": "none", "limit": 10},
    "an older week": {"until": datetime.fromtimestamp(time.time() - SPAN_S / 2, UTC).isoformat()},
    "nothing matches": {"camera": "camera 1", "muted": True},
}


def fill(redis, count):
    chance, now = random.Random(0), time.time()

    def add_batch(transaction):
        edits = Edits(transaction)
        for _ in range(BATCH):
            edits.put(
                live_event(
                    kind=chance.choice(KINDS),
                    camera=f"camera {chance.randrange(12)}",
                    at=now - chance.uniform(0, SPAN_S),
                    verdict=chance.choice([None] * 8 + [*Verdict]),
                    announced=Announced.ALL,
                )
            )

    for _ in range(count // BATCH):
        transact(redis, add_batch)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    counts = 1000, parser.parse_args().events
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        clusters = [stack.enter_context(Cluster(folder / name)) for name in ("few", "many")]
        for cluster, count in zip(clusters, counts, strict=True):
            fill(cluster.redis.client, count)
        few, many = (cluster.redis.client.info("memory")["used_memory"] for cluster in clusters)
        print(f"Redis holds {(many - few) / (counts[1] - counts[0]):.0f} bytes for each event.")
        print(f"{'Median ms':26}{counts[0]:>10,}{counts[1]:>10,}{'ratio':>8}")
        for name, query in FILTERS.items():
            times_ms = [], []
            for _ in range(ROUNDS):  # In turns, so that other work on the machine slows both alike.
                for cluster, own in zip(clusters, times_ms, strict=True):
                    start = time.perf_counter()
                    cluster.gateway.client.get("/v1/events", params=query).raise_for_status()
                    own.append(1000 * (time.perf_counter() - start))
            few, many = map(median, times_ms)
            print(f"{name:26}{few:10.1f}{many:10.1f}{many / few:8.2f}")


if __name__ == "__main__":
    main()
