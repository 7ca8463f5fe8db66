"""How do time and memory grow with stillness, resolution and length? Run from the repository's root:

    python -m benchmarks.scaling ../shared/data/video/shanghaitech-01_0014.mp4

Each case is written from that clip, and scored in a new process so that its peak memory is its own.
"""

import json
import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from bipoco import VideoScorer
from bipoco.video.reader import VideoReader
from tests.video.clips import read_pictures, write_clip

STILL_FRAMES = 4500


def timed(function, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def decode(path: Path) -> int:
    with VideoReader(path) as reader:
        return sum(1 for _ in reader)


def measure(path: Path, warm_up: Path) -> dict[str, float]:
    scorer = VideoScorer()
    scorer.score(warm_up)
    result, seconds = timed(scorer.score, path, tracks_path=path.with_suffix(".tracks"))
    return {
        "frames": len(result.frames),
        "frames_with_a_score": int(np.count_nonzero(~np.isnan(result.frames.score))),
        "seconds": seconds,
        "decoding_s": timed(decode, path)[1],
        "peak_memory_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000,
    }


def write_cases(clip: Path, folder: Path) -> dict[str, Path]:
    pictures = read_pictures(clip)
    # Sensor noise, without which the frames would be identical and cost nothing to decode.
    noise = np.random.default_rng(0).normal(0, 2, (16, *pictures[0].shape))
    frozen = list((pictures[len(pictures) * 3 // 4] + noise).clip(0, 255).astype(np.uint8))
    cases = {
        "warm_up": pictures[:30],
        "480p": pictures,
        "1080p": (cv2.resize(picture, (1920, 1080)) for picture in pictures),
        "ten_times_as_long": pictures * 10,
        "still": islice(cycle(frozen), STILL_FRAMES),
    }
    return {name: write_clip(folder / name, frames) for name, frames in cases.items()}


def main(clip: Path) -> None:
    spawn = multiprocessing.get_context("spawn")
    with TemporaryDirectory() as folder, ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
        paths = pool.submit(write_cases, clip, Path(folder)).result()
        warm_up = paths.pop("warm_up")
        cases = {name: pool.submit(measure, path, warm_up).result() for name, path in paths.items()}
    plain, large, long, still = cases.values()
    report = {
        "still_speed_over_decoding": still["decoding_s"] / still["seconds"],
        "1080p_over_480p": (large["seconds"] - large["decoding_s"])
        / (plain["seconds"] - plain["decoding_s"]),
        "long_over_short_time": long["seconds"] / plain["seconds"],
        "long_over_short_memory": long["peak_memory_mb"] / plain["peak_memory_mb"],
        "cases": cases,
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
