"""Measure the prototype method. Finished parts are kept in --work, so a stopped run carries on."""

import argparse
import hashlib
import json
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import bipoco.prototypes
from benchmarks.prototypes import measurements, real_video

REPORTED_SEEDS = [301, 302, 303]
"""Settings were chosen on seeds under 300."""


def parts(
    capture: Path | None, data: Path | None, seeds: list[int]
) -> dict[str, Callable[[], measurements.Figures]]:
    found: dict[str, Callable[[], measurements.Figures]] = {}
    if capture:
        found["capture"] = partial(measurements.real_capture, capture)
        found["time-capture"] = partial(measurements.capture_time, capture)
    if data:
        for study, view in product(
            (real_video.jumping, real_video.waving, real_video.pendulum), real_video.VIEWS
        ):
            found[f"real-{study.__name__}-{view}"] = partial(study, real_video.Footage(data, view))
        found["time-real"] = partial(measurements.real_video_time, data)
    for seed in seeds:
        found[f"cascade-{seed}"] = partial(measurements.simulated_cascade, seed)
        found[f"growth-{seed}"] = partial(measurements.simulated_growth, seed)
        found[f"machines-{seed}"] = partial(measurements.simulated_machines, seed)
        found[f"video-{seed}"] = partial(measurements.rendered_cascade, seed)
    found["time-by-length"] = partial(measurements.time_by_length, seeds[0])
    return found


def code_fingerprint() -> str:
    """Figures that were measured on other code are not carried over."""
    folders = Path(bipoco.prototypes.__file__).parent, Path(__file__).parent
    files = sorted(file for folder in folders for file in folder.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--capture", type=Path, help="the five-ball Qualisys export; without it, simulations only"
    )
    parser.add_argument("--data", type=Path, help="the folder that holds repeated/ and cameras/")
    parser.add_argument("--seeds", type=int, nargs="+", default=REPORTED_SEEDS)
    parser.add_argument(
        "--only", nargs="+", choices=["real", "capture", "cascade", "growth", "machines", "video", "time"]
    )
    parser.add_argument("--work", type=Path, default=Path("runs/prototypes"))
    arguments = parser.parse_args()

    folder = arguments.work / code_fingerprint()
    folder.mkdir(parents=True, exist_ok=True)
    figures = {}
    for name, measure in parts(arguments.capture, arguments.data, arguments.seeds).items():
        if arguments.only and name.split("-")[0] not in arguments.only:
            continue
        kept = folder / f"{name}.json"
        if not kept.exists():
            print(f"Measuring {name}", file=sys.stderr)
            unfinished = kept.with_suffix(".part")
            unfinished.write_text(json.dumps(measure()))
            unfinished.replace(kept)
        figures[name] = json.loads(kept.read_text())
    print(
        "{\n"
        + ",\n".join(f" {json.dumps(name)}: {json.dumps(part)}" for name, part in figures.items())
        + "\n}"
    )


if __name__ == "__main__":
    main()
