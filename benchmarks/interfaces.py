"""Time each feature through each interface, on a small input and on one ten times the usual size.

    python -m benchmarks.interfaces [--only GROUP...] [--size SIZE]

A command's time includes its start. The service is already running, and has its networks loaded.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.accounts import fill
from benchmarks.long_recording import repeat
from bipoco_service.client import Client
from tests.conftest import SHARED_DATA
from tests.page.browser import DESKTOP, PATIENCE_MS, running_chromium
from tests.service.harness import BIPOCO, Cluster, environment
from tests.tracks.people import as_alphapose, walker

VIDEO = SHARED_DATA / "video" / "table-visitors.mp4"
REPEATED = SHARED_DATA / "repeated" / "pendulum.mp4"

PICTURE = "--fps", 25, "--size", "640x360"

Timed = Iterator[tuple[str, str, Callable[[], object]]]


@dataclass(frozen=True)
class Size:
    video_s: int
    track_s: int
    repeated_s: int
    events: int


SIZES = {"small": Size(2, 60, 8, 1000), "large": Size(300, 3600, 120, 100_000)}


def command(*arguments: object, **settings: object) -> None:
    subprocess.run(
        [*BIPOCO, *map(str, arguments)], env=environment(settings), check=True, capture_output=True
    )


def cut(source: Path, seconds: int, path: Path, start_s: int = 0) -> Path:
    longer = repeat(source, (start_s + seconds) / 60, path.with_suffix(".long.mp4"))
    arguments = ["-ss", start_s, "-i", longer, "-t", seconds, "-preset", "veryfast", path]
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)
    return path


def write_walkers(path: Path, seconds: int) -> Path:
    """One sets off every four seconds, so that two are in view."""
    starts = range(0, seconds - 7, 4)
    people = [walker(seconds=8, start_s=at, at=(50, 150 + at % 170), seed=at, track_id=at) for at in starts]
    path.write_text(json.dumps(as_alphapose(people)))
    return path


def scoring(cluster: Cluster, client: Client, folder: Path, size: Size) -> Timed:
    video, api = cut(VIDEO, size.video_s, folder / "video.mp4", start_s=5), cluster.gateway
    jobs = []
    yield "score a video", "command", partial(command, "score", video)
    yield "score a video", "API", lambda: jobs.append(api.score(video)["id"])
    yield "annotate it", "client", lambda: client.annotate(jobs[0], folder / "annotated.mp4")
    yield "score it again", "client", lambda: client.wait(client.rescore(jobs[0]).id)
    with running_chromium() as browser:
        page = browser.new_page(**DESKTOP)
        page.set_default_timeout(PATIENCE_MS)

        def open_job() -> None:
            page.goto(f"{api.url}/#/jobs/{jobs[0]}")
            page.get_by_role("slider", name="Position").wait_for()

        yield "open its result", "page", open_job


def tracks(cluster: Cluster, client: Client, folder: Path, size: Size) -> Timed:
    file, api, jobs = write_walkers(folder / "walkers.json", size.track_s), cluster.gateway, []
    labels = folder / "labels.csv"
    labels.write_text(f"file,camera,kind,start_s,end_s\n{file.name},hall,run,10,14\n")
    yield "score tracks", "command", partial(command, "tracks", "score", file, "--fps", 25)
    yield "score tracks", "API", lambda: jobs.append(api.score(file, fps=25)["id"])
    yield "fetch the result", "client", lambda: client.result(jobs[0])
    yield "fetch all poses", "client", lambda: sum(1 for _ in client.tracks(jobs[0]))
    for name in ("scores.csv", "scores.json", "timeline.png"):
        yield f"export {name}", "API", partial(client.export, jobs[0], name)
    profile = {"name": folder.name, "jobs": jobs}
    yield "make a profile", "API", lambda: api.client.post("/v1/profiles", json=profile).raise_for_status()
    yield (
        "make a profile",
        "command",
        partial(command, "calibrate", file, *PICTURE, "--out", folder / "profile.json"),
    )
    yield (
        "fit a scorer",
        "command",
        partial(command, "fit", labels, "--fps", 25, "--out", folder / "site.scorer"),
    )


def prototypes(cluster: Cluster, client: Client, folder: Path, size: Size) -> Timed:
    video, model = cut(REPEATED, size.repeated_s, folder / "repeated.mp4"), folder / "prototype.json"
    yield "learn a prototype", "command", partial(command, "prototype", "learn", video, "--out", model)
    yield "score with it", "command", partial(command, "prototype", "score", video, "--model", model)


def events(cluster: Cluster, client: Client, folder: Path, size: Size) -> Timed:
    fill(cluster.redis.client, size.events, [f"camera {number}" for number in range(50)])
    yield "list events", "API", partial(cluster.gateway.get, "/v1/events", kind="fall")
    yield "the report", "client", client.report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    groups = {each.__name__: each for each in (scoring, tracks, prototypes, events)}
    parser.add_argument("--only", choices=groups, nargs="+", default=groups)
    parser.add_argument("--size", choices=SIZES, nargs="+", default=SIZES)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Cluster(scratch) as cluster:
        cluster.add_worker()
        cluster.wait_for_workers(1)
        with Client(cluster.gateway.url) as client:
            for size in arguments.size:
                (folder := Path(scratch, size)).mkdir()
                for group in arguments.only:
                    for feature, interface, work in groups[group](cluster, client, folder, SIZES[size]):
                        start_s = time.perf_counter()
                        work()
                        print(
                            f"{size}: {feature} ({interface}): {time.perf_counter() - start_s:.2f} s",
                            flush=True,
                        )


if __name__ == "__main__":
    main()
