"""Live cameras, through MediaMTX and `bipoco serve`: the delay, how many a machine holds, and memory.

python -m benchmarks.live delay|quiet|busy|overload|takeover|memory
"""

import argparse
import math
import os
import signal
import subprocess
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean, median

from bipoco.evaluation.labels import read_labels
from tests.alerts.receivers import SECRET, HttpReceiver
from tests.cameras.conftest import CLIPS
from tests.cameras.footage import noisy, put_camera, wait_for_state
from tests.conftest import SHARED_DATA
from tests.service.harness import eventually, running_service
from tests.video.clips import read_pictures, write_clip
from tests.video.rtsp import RtspServer

QUIET = SHARED_DATA / "video" / "table-visitors.mp4"
BUSY = SHARED_DATA / "cameras" / "concourse.mp4"
EVENTFUL = SHARED_DATA / "video" / "fall-backward.mp4"
FALL, FALL_ONSET_S, STILL_S = CLIPS / "fall-forward.mp4", 2.3, 10

ONSETS_S = (1.5, 6)
"""Late enough for the person to be seen first, and early enough for a short run."""

PATIENCE_S = 8
SETTLE_S = 8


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
        if count < arguments.least or (count - arguments.least) % arguments.step:
            time.sleep(1)  # So that people don't come into every picture at once.
            continue
        wait_for_state(service, name, "online", "slow")
        time.sleep(arguments.seconds)
        statuses = []
        for _ in range(arguments.seconds):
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


def overload(service, server, receiver, arguments):
    """A quiet room with falls in it, beside as many crowded cameras as fit, and then three times as many."""
    pictures = read_pictures(FALL)
    clip = service.data_dir.parent / "room.mp4"
    write_clip(clip, noisy(pictures[0], STILL_S) + pictures + pictures[::-1], fps=15, options={"g": "15"})
    loop_s = STILL_S + 2 * len(pictures) / 15
    room = server.publish("room", clip, loop=True)
    put_camera(service, "room", url=server.url("room"))
    began, crowded = eventually(lambda: room.started_at), []
    for count in (arguments.fit, 3 * arguments.fit):
        for name in (f"crowd-{number}" for number in range(len(crowded), count)):
            crowded.append(name)
            server.publish(name, BUSY, loop=True)
            put_camera(service, name, url=server.url(name))
        first = math.ceil((time.time() + SETTLE_S - began) / loop_s)
        since, delays_s = began + first * loop_s, []
        time.sleep(max(since - time.time(), 0))
        cpu_before_s = scoring_cpu_s(service)
        for loop in range(arguments.falls):
            onset = since + loop * loop_s + STILL_S + FALL_ONSET_S
            time.sleep(max(onset - 1 - time.time(), 0))
            before = falls_told(receiver)
            while time.time() < onset + PATIENCE_S and falls_told(receiver) == before:
                time.sleep(0.02)
            delays_s.append(f"{time.time() - onset:.1f} s" if falls_told(receiver) > before else "missed")
        until = time.time()
        cores = (scoring_cpu_s(service) - cpu_before_s) / (until - since)
        time.sleep(SETTLE_S)
        span = {"since": as_text(since), "until": as_text(until)}
        rates = [
            len(service.get(f"/v1/cameras/{name}/scores", **span)["frames"]) / (until - since)
            for name in ("room", *crowded)
        ]
        each = ", ".join(f"{rate:.1f}" for rate in rates[1:])
        print(f"{count} crowded: {sum(rates):.1f} frames a second in all, on {cores:.2f} cores")
        print(f"  the room: {rates[0]:.1f}; the others: {each}")
        print(f"  the room's falls, from their start: {', '.join(delays_s)}", flush=True)


def scoring_cpu_s(service):
    pids = [str(service.program.child(name)) for name in ("bipoco_worker.live", "bipoco_worker.inference")]
    return sum(map(int, subprocess.check_output(["ps", "-o", "cputimes=", "-p", ",".join(pids)]).split()))


def falls_told(receiver):
    return sum(
        each["type"] == "event.started" and each["data"]["kind"] == "fall" for each in receiver.about("room")
    )


def as_text(time_s):
    return datetime.fromtimestamp(time_s, UTC).isoformat()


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
    benchmarks = {
        "delay": delay,
        "quiet": capacity,
        "busy": capacity,
        "overload": overload,
        "takeover": takeover,
        "memory": memory,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=benchmarks)
    parser.add_argument("--clips", type=int, help="For delay; by default all that fit.")
    parser.add_argument("--cameras", type=int, default=64, help="The most to try.")
    parser.add_argument("--least", type=int, default=1, help="The fewest to try.")
    parser.add_argument("--step", type=int, default=1, help="Cameras added between measurements.")
    parser.add_argument("--seconds", type=int, default=30, help="To settle after a step, and to measure.")
    parser.add_argument("--fit", type=int, default=2, help="For overload: the crowded cameras that fit.")
    parser.add_argument("--falls", type=int, default=4, help="For overload: in each of its two stages.")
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
