"""How soon the service starts, stops and reruns a job, and how polling fares while uploads stream in.

python -m benchmarks.service_latency [--polling-only]
"""

import argparse
import http.client
import json
import multiprocessing
import os
import signal
import statistics
import tempfile
import time
from datetime import datetime
from pathlib import Path

import numpy as np

from tests.service.harness import Cluster, eventually
from tests.video.clips import moving_square, write_clip

UPLOADS = 8
UPLOAD_BYTES = 256 * 2**20
POLLS = 300
POLL_PAUSE_S = 0.01
ROUNDS = 3


def seconds(iso_time):
    return datetime.fromisoformat(iso_time).timestamp()


def poll_latencies_ms(port, address):
    connection, latencies = http.client.HTTPConnection("127.0.0.1", port), []
    for _ in range(POLLS):
        time.sleep(POLL_PAUSE_S)
        start = time.perf_counter()
        connection.request("GET", address)
        response = connection.getresponse()
        response.read()
        latencies.append(1000 * (time.perf_counter() - start))
        assert response.status == 200
    return latencies


def upload_until(port, video, stop, sent_bytes):
    """Send one large form after another, as fast as the gateway takes them."""
    head = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="large.mp4"\r\n\r\n'
    tail = b"\r\n--edge--\r\n"
    length = len(head) + video.stat().st_size + len(tail)
    headers = {"Content-Type": "multipart/form-data; boundary=edge", "Content-Length": length}

    def body():
        yield head
        with video.open("rb") as file:
            while piece := file.read(2**20):
                yield piece
                with sent_bytes.get_lock():
                    sent_bytes.value += len(piece)
        yield tail

    while not stop.is_set():
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("POST", "/v1/jobs", body(), headers)
        assert connection.getresponse().status == 202
        connection.close()


def measure_polling(cluster, folder, clip):
    """Idle and busy rounds take turns. No worker runs, so the uploads are the only load."""
    api, port = cluster.gateway, cluster.gateway.settings["PORT"]
    polled = api.upload(clip)
    large = folder / "large.mp4"
    padding = UPLOAD_BYTES.to_bytes(4, "big") + b"free" + np.random.default_rng(0).bytes(UPLOAD_BYTES - 8)
    large.write_bytes(clip.read_bytes() + padding)
    latencies, speeds = {"idle": [], "busy": []}, []
    for _ in range(ROUNDS):
        latencies["idle"] += poll_latencies_ms(port, polled["links"]["self"])
        stop, sent = multiprocessing.Event(), multiprocessing.Value("q")
        senders = [
            multiprocessing.Process(target=upload_until, args=(port, large, stop, sent))
            for _ in range(UPLOADS)
        ]
        start = time.perf_counter()
        for sender in senders:
            sender.start()
        latencies["busy"] += poll_latencies_ms(port, polled["links"]["self"])
        speeds.append(sent.value / 1e6 / (time.perf_counter() - start))
        stop.set()
        for sender in senders:
            sender.join()
            assert sender.exitcode == 0
        for job in api.get("/v1/jobs", limit=500)["jobs"][:-1]:
            api.client.delete(job["links"]["self"])
    api.client.delete(polled["links"]["self"])
    report = {"upload_mb_per_s": round(statistics.mean(speeds))}
    for name, percent in (("median", 50), ("p95", 95)):
        idle, busy = (float(np.percentile(latencies[state], percent)) for state in ("idle", "busy"))
        report[name] = {"idle_ms": round(idle, 2), "busy_ms": round(busy, 2), "ratio": round(busy / idle, 2)}
    return report


def measure_start(api, clip):
    jobs = [api.score(clip) for _ in range(20)]
    return [seconds(job["started_at"]) - seconds(job["created_at"]) for job in jobs]


def measure_cancel(api, worker, long_clip):
    """From the request until the worker's log says that it has stopped."""
    job = api.wait(api.upload(long_clip)["id"], lambda job: job["progress"] > 0)
    start = time.perf_counter()
    api.client.post(f"/v1/jobs/{job['id']}/cancel").raise_for_status()
    eventually(lambda: any(job["id"] in line and "Job stopped" in line for line in worker.log.splitlines()))
    return time.perf_counter() - start


def measure_rerun(api, worker, long_clip):
    job = api.wait(api.upload(long_clip)["id"], lambda job: job["progress"] > 0)
    for pid in worker.children("bipoco_worker scoring"):
        os.kill(pid, signal.SIGKILL)
    start = time.perf_counter()
    api.wait(job["id"], lambda job: job["attempts"] == 2)
    return time.perf_counter() - start


def spread(durations_s):
    return {"median_s": round(statistics.median(durations_s), 3), "max_s": round(max(durations_s), 3)}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--polling-only", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, Cluster(folder := Path(name)) as cluster:
        api, clip = cluster.gateway, write_clip(folder / "short.mp4", moving_square(5))
        report = {"polling": measure_polling(cluster, folder, clip)}
        if not options.polling_only:
            long_clip = write_clip(folder / "long.mp4", moving_square(1500, 320, 240))
            worker = cluster.add_worker()
            cluster.wait_for_workers(1)
            report["start"] = spread(measure_start(api, clip))
            report["cancel"] = spread([measure_cancel(api, worker, long_clip) for _ in range(5)])
            report["rerun_after_sigkill_s"] = round(measure_rerun(api, worker, long_clip), 1)
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
