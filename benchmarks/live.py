"""Live cameras, through MediaMTX and `bipoco serve`: the delay, how many a machine holds, and memory.

python -m benchmarks.live delay|quiet|busy|takeover|memory
"""

import argparse
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean, median

from bipoco.evaluation.labels import read_labels
from tests.alerts.receivers import SECRET, HttpReceiver
from tests.cameras.footage import put_camera, wait_for_state
from tests.conftest import SHARED_DATA
from tests.service.harness import eventually, running_service
from tests.video.rtsp import RtspServer

QUIET = SHARED_DATA / "video" / "table-visitors.mp4"
BUSY = SHARED_DATA / "cameras" / "concourse.mp4"
EVENTFUL = SHARED_DATA / "video" / "fall-backward.mp4"

ONSETS_S = (1.5, 6)
"""Late enough for the person to be seen first, and early enough for a short run."""

PATIENCE_S = 8
SETTLE_S = 8
MEASURE_S = 12


def delay(service, server, receiver, arguments):
    """From the labelled start of a clip's first fall or run to the webhook. A fall lands after its start."""
    clips = [clip for clip in read_labels(SHARED_DATA / "cameras" / "labels.csv") if clip.happenings]
    firsts = [(clip, min(clip.happenings, key=lambda label: label.start_s)) for clip in clips]
    chosen = [
        (clip, label)
        for clip, label in firsts
        # The clips play in a loop, and the cut must not come before the alert.
        if label.kind in ("fall", "run")
        and ONSETS_S[0] <= label.start_s <= ONSETS_S[1]
        and label.end_s - label.start_s >= 2.2
    ]
    delays_s = []
    for number, (clip, label) in enumerate(chosen[: arguments.clips]):
        name = f"camera-{number}"
        camera = server.publish(name, clip.path, loop=True)
        put_camera(service, name, url=server.url(name))
        onset = eventually(lambda camera=camera: camera.started_at) + label.start_s
        while time.time() < onset + PATIENCE_S and not (told := is_told(receiver.about(name), label)):
            time.sleep(0.02)
        delays_s += [time.time() - onset] if told else []
        print(f"{clip.name:32}{label.kind:6}{f'{delays_s[-1]:.2f} s' if told else 'missed'}", flush=True)
        camera.stop()
        service.client.delete(f"/v1/cameras/{name}")
    print(f"{len(delays_s)} caught: median {median(delays_s):.2f} s, longest {max(delays_s):.2f} s")


def is_told(messages, label):
    started = [each["data"] for each in messages if each["type"] == "event.started"]
    return any(event["kind"] == label.kind and event["start_s"] <= label.end_s for event in started)


def capacity(service, server, receiver, arguments):
    """Add cameras until one is too slow to trust."""
    clip = QUIET if arguments.what == "quiet" else BUSY
    print(f"{clip.name}\n{'cameras':>8}{'mean fps':>10}{'least fps':>10}{'worst lag':>10}  verdict")
    for count in range(1, arguments.cameras + 1):
        name = f"camera-{count}"
        server.publish(name, clip, loop=True)
        put_camera(service, name, url=server.url(name))
        if count % arguments.step:
            time.sleep(1)  # So that people don't come into every picture at once.
            continue
        wait_for_state(service, name, "online", "slow")
        time.sleep(SETTLE_S)
        statuses = []
        for _ in range(MEASURE_S):
            statuses += [camera["status"] for camera in service.get("/v1/cameras")["cameras"]]
            time.sleep(1)
        rates = [status["fps"] or 0 for status in statuses]
        lag_s = max(status["lag_s"] or 0 for status in statuses)
        is_thinned = any("busy" in (status["warning"] or "") for status in statuses)
        is_held = all(status["online"] for status in statuses)
        verdict = "too slow" if not is_held else "thinned" if is_thinned else "every frame"
        print(f"{count:8}{mean(rates):10.1f}{min(rates):10.1f}{lag_s:10.1f}  {verdict}", flush=True)
        if not is_held:
            return


def takeover(service, server, receiver, arguments):
    """From the death of a camera's watcher until another process, started cold, shows its picture."""
    server.publish("hall", EVENTFUL, loop=True)
    put_camera(service, "hall", url=server.url("hall"))
    for _ in range(3):
        eventually(lambda: service.client.get("/v1/cameras/hall/still").is_success)
        killed_at, before = time.monotonic(), server.watchers("hall")
        os.kill(service.program.child("bipoco_worker.live"), signal.SIGKILL)
        eventually(lambda before=before: server.watchers("hall") > before)
        connected_s = time.monotonic() - killed_at
        eventually(lambda: service.client.get("/v1/cameras/hall/still").is_success)
        print(
            f"connected after {connected_s:.1f} s, next key frame after {time.monotonic() - killed_at:.1f} s"
        )


def memory(service, server, receiver, arguments):
    """Resident memory, with a quiet camera and one that has a fall every nine seconds."""
    for name, clip in (("quiet", QUIET), ("eventful", EVENTFUL)):
        server.publish(name, clip, loop=True)
        put_camera(service, name, url=server.url(name))
    programs = {
        "watcher": "bipoco_worker.live",
        "inference": "bipoco_worker.inference",
        "gateway": "bipoco_service",
        "redis": "redis-server",
    }
    pids = [service.program.child(words) for words in programs.values()]
    print(f"{'minute':>7}{'alerts':>8}" + "".join(f"{f'{name} MB':>12}" for name in programs))
    for minute in range(1, arguments.minutes + 1):
        time.sleep(60)
        sizes = [int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024 for pid in pids]
        alerts = len(receiver.about("eventful"))
        print(f"{minute:7}{alerts:8}" + "".join(f"{size:12.0f}" for size in sizes), flush=True)


def main():
    benchmarks = {"delay": delay, "quiet": capacity, "busy": capacity, "takeover": takeover, "memory": memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=benchmarks)
    parser.add_argument("--clips", type=int, help="For delay; by default all that fit.")
    parser.add_argument("--cameras", type=int, default=64, help="The most to try.")
    parser.add_argument("--step", type=int, default=1, help="Cameras added between measurements.")
    parser.add_argument("--minutes", type=int, default=20)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        RtspServer(Path(folder)) as server,
        HttpReceiver() as receiver,
        running_service(folder, WEBHOOK_URL=receiver.url, WEBHOOK_SECRET=SECRET) as service,
    ):
        benchmarks[arguments.what](service, server, receiver, arguments)


if __name__ == "__main__":
    main()
