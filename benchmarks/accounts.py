"""Time the report, deleting a camera, idle event streams, and a fall behind many outages. Needs Linux.

python -m benchmarks.accounts
"""

import argparse
import os
import random
import socket
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median

from bipoco.results.kinds import KINDS
from bipoco_store.cameras.status import State
from bipoco_store.events.edits import Edits
from bipoco_store.events.erasing import unfinished_erasures
from bipoco_store.events.event import Acknowledgement, Announced, Verdict
from bipoco_store.jobs.transaction import transact
from tests.alerts.receivers import HttpReceiver
from tests.alerts.scene import Scene
from tests.cameras.made import live_event
from tests.service.harness import Cluster, eventually

YEAR_S = 365 * 24 * 3600
SEND_S = 0.3
IDLE_S = 30


def fill(redis, count, cameras):
    chance, now = random.Random(0), time.time()

    def add_batch(transaction):
        edits = Edits(transaction)
        for _ in range(500):
            at = now - chance.uniform(60, YEAR_S)
            answer = (
                Acknowledgement(by="desk", at=at + chance.uniform(5, 300)) if chance.random() < 0.5 else None
            )
            verdict = chance.choice([None, *Verdict])
            told = {"announced": Announced.ALL, "announced_at": at, "media_expired": True}
            edits.put(
                live_event(
                    chance.choice(KINDS),
                    chance.choice(cameras),
                    at,
                    verdict=verdict,
                    acknowledged=answer,
                    **told,
                )
            )

    for _ in range(count // 500):
        transact(redis, add_batch)


def seconds(call):
    start = time.perf_counter()
    call().raise_for_status()
    return time.perf_counter() - start


def cpu_s(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def cores(cluster):
    """Of the gateway and Redis together."""
    pids = cluster.gateway.program.child("bipoco_service"), cluster.redis.process.pid
    before = sum(map(cpu_s, pids))
    time.sleep(IDLE_S)
    return (sum(map(cpu_s, pids)) - before) / IDLE_S


def time_streams(cluster):
    alone = cores(cluster)
    with ExitStack() as opened:
        for _ in range(200):
            stream = opened.enter_context(
                socket.create_connection(("127.0.0.1", cluster.gateway.settings["PORT"]))
            )
            stream.sendall(b"GET /v1/events/stream HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert b" 200 " in stream.recv(4096)
        print(f"Idle: {alone:.3f} of a core, and {cores(cluster):.3f} with 200 event streams")


def time_outages(scene, phone):
    phone.answer = lambda _: time.sleep(SEND_S) or 200
    for number in range(200):
        scene.report(f"dead {number}", State.OFFLINE)
    eventually(lambda: phone.accepted)
    start = time.perf_counter()
    scene.end(scene.start("room"))
    eventually(lambda: phone.rings("room"), pause_s=0.01)
    print(f"A fall behind 200 outages reached the phone in {time.perf_counter() - start:.2f} s")
    time.sleep(10)
    print("The phone got:", [ring["title"] for ring in phone.accepted])


def time_deletion(cluster, scene):
    scene.set_camera("gone")
    fill(scene.store.redis, 8000, ["gone"])
    start = time.perf_counter()
    answer_s = seconds(partial(cluster.gateway.client.delete, "/v1/cameras/gone?erase_events=true"))
    eventually(lambda: not unfinished_erasures(scene.store.redis))
    done_s = time.perf_counter() - start
    print(f"Deleting a camera with 8,000 events: answered in {answer_s:.2f} s, done in {done_s:.1f} s")


def time_reports(cluster, count):
    fill(cluster.redis.client, count, [f"camera {number}" for number in range(50)])
    for address in ("/v1/report?timezone=Europe/Berlin", "/v1/report?camera=camera%201", "/v1/report.csv"):
        times_s = [seconds(partial(cluster.gateway.client.get, address)) for _ in range(5)]
        print(f"{address} with {count:,} events: median {median(times_s):.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000)
    count = parser.parse_args().events
    with tempfile.TemporaryDirectory() as folder:
        with (
            HttpReceiver() as phone,
            Cluster(Path(folder, "alerts"), NOTIFY_URLS=phone.apprise_url) as cluster,
        ):
            time_streams(cluster)
            time_outages(Scene(cluster), phone)
        with Cluster(Path(folder, "events")) as cluster:
            time_deletion(cluster, Scene(cluster))
            time_reports(cluster, count)


if __name__ == "__main__":
    main()
