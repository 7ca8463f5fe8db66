"""How much sooner two one-thread workers finish one long clip than one does, and how long a short clip waits.

python -m benchmarks.long_recording ../shared/data/video/table-visitors.mp4 [--minutes 12]

Each worker is held to a core of its own, where the system can do that.
"""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

import av

from benchmarks.service_latency import seconds
from tests.service.harness import BIPOCO, Cluster
from tests.video.clips import moving_square, write_clip


def repeat(clip, minutes, path):
    """The clip over and over, without encoding it again."""
    with av.open(str(path), "w") as output, av.open(str(clip)) as first:
        stream, shift = output.add_stream_from_template(first.streams.video[0]), 0
        while shift * first.streams.video[0].time_base < 60 * minutes:
            with av.open(str(clip)) as source:
                for packet in source.demux(video=0):
                    if packet.size:
                        packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                        output.mux(packet)
                shift += source.streams.video[0].duration
    return path


def add_worker(cluster):
    number = len(cluster.workers)
    pin = ["taskset", "-c", sorted(os.sched_getaffinity(0))[number]] if shutil.which("taskset") else []
    cluster.add_worker((*pin, *BIPOCO, "worker"))
    cluster.wait_for_workers(number + 1)


def measure(api, recording, short_clip):
    job = api.wait(api.upload(recording)["id"], lambda job: job["progress"] > 0.02)
    short = api.score(short_clip)
    job = api.wait(job["id"], pause_s=1, patience_s=3600)
    assert job["status"] == "succeeded", job["error"]
    again = api.wait(api.client.post(f"/v1/jobs/{job['id']}/rescore").json()["id"], pause_s=1)
    return {
        "parts": job["parts"]["total"],
        "seconds": round(seconds(job["finished_at"]) - seconds(job["started_at"]), 1),
        "rescoring_seconds": round(seconds(again["finished_at"]) - seconds(again["started_at"]), 1),
        "short_clip_waited_s": round(seconds(short["started_at"]) - seconds(short["created_at"]), 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clip", type=Path, help="an MP4")
    parser.add_argument("--minutes", type=float, default=12, help="at least")
    parser.add_argument("--part-s", type=float, default=90)
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as name,
        Cluster(folder := Path(name), THREADS=1, PART_S=options.part_s) as cluster,
    ):
        recording = repeat(options.clip, options.minutes, folder / "long.mp4")
        short_clip, report = write_clip(folder / "short.mp4", moving_square(25)), {}
        for workers in ("one_worker", "two_workers"):
            add_worker(cluster)
            report[workers] = measure(cluster.gateway, recording, short_clip)
    report["speed_up"] = round(report["one_worker"]["seconds"] / report["two_workers"]["seconds"], 2)
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
