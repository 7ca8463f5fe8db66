"""Send jobs and live cameras through three real workers while killing parts at random.

python -m benchmarks.chaos ../shared/data [--jobs 500] [--cameras 2] [--seed 0]
"""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.chaos import cameras, jobs
from benchmarks.chaos.killing import Killer
from tests.service.harness import Cluster, eventually
from tests.service.receiver import webhook_receiver
from tests.video.rtsp import RtspServer

WORKERS = 3
PART_S = 15
"""So that a clip of two minutes has as many parts as a quarter of an hour has by default."""


def run(folder, options):
    with (
        webhook_receiver() as receiver,
        RtspServer(folder) as server,
        Cluster(folder, THREADS=1, PART_S=PART_S, **receiver.settings) as cluster,
    ):
        api = cluster.gateway
        for _ in range(WORKERS):
            cluster.add_worker()
        cluster.wait_for_workers(WORKERS)
        uploads = jobs.Uploads(api, folder, options.data / "video" / options.long_clip, options.long_every)
        streams = cameras.start(
            api, server, folder, options.data / "video" / "fall-forward.mp4", options.cameras
        )
        started = time.monotonic()
        with Killer(cluster, options.seed, options.pause) as killer:
            uploads.send(options.jobs)
            jobs.settle(api, receiver)
        eventually(cluster.redis.client.ping)
        api.wait_until_up()
        jobs.settle(api, receiver)
        seen, faults = uploads.tally(receiver, killer.interrupted())
        seen_live, faults_live = cameras.tally(api, receiver, streams)
        return {
            "seed": options.seed,
            "seconds": round(time.monotonic() - started),
            "kills": killer.kills,
            **seen,
            **seen_live,
            "faults": faults | faults_live,
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--long-clip", default="table-visitors.mp4", help="in the data folder's video/")
    parser.add_argument("--long-every", type=int, default=100, help="one job in this many is the long clip")
    parser.add_argument("--cameras", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pause", type=float, default=10, help="mean seconds between kills")
    parser.add_argument("--keep", type=Path, help="a new folder to leave the logs and the data in")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.keep:
            options.keep.mkdir()
        report = run(options.keep or Path(folder), options)
    print(json.dumps(report, indent=2))
    sys.exit(any(report["faults"].values()))


if __name__ == "__main__":
    main()
