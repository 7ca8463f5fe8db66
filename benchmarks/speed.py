"""How fast is the product, beside an earlier release, the plain pipeline and a peer?

    python -m benchmarks.speed LABELS_CSV [--release CHECKOUT] [--peer-python PYTHON --peer-weights FILE]

The peer needs its own environment, with `ultralytics` and `lap`. Set BIPOCO_DEVICE=cuda to measure a GPU.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from bipoco.boxes import centre, longer_side
from bipoco.evaluation.labels import read_labels
from bipoco.networks.adapters.blazepose import BlazePose
from bipoco.networks.adapters.detr import read_detections
from bipoco.networks.batching import BatchRunner
from bipoco.networks.model_store import Network, ensure_model
from bipoco.networks.poses import Crop
from bipoco.networks.precision import Precision
from bipoco.networks.sessions import open_session
from bipoco.settings import ModelSettings
from bipoco.tracking.picture import Picture
from bipoco.video.reader import VideoReader

HERE = Path(__file__).parent
PLAIN_FRAMES = 2
PLAIN_CONFIDENCE = 0.9
PEER_FRAMES = 20


@contextmanager
def timer(checkout: Path) -> Iterator[Callable[[Path], dict]]:
    command = [sys.executable, "-P", HERE / "timing.py"]
    environment = {**os.environ, "PYTHONPATH": str(checkout / "models")}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment) as process:

        def time_clip(clip: Path) -> dict:
            print(clip, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield time_clip


def run_releases(checkouts: dict[str, Path], clips: list[Path]) -> dict[str, dict[str, np.ndarray]]:
    """They take turns at each clip, so that a change in the machine's speed affects them alike."""
    with ExitStack() as stack:
        timers = {name: stack.enter_context(timer(checkout)) for name, checkout in checkouts.items()}
        rounds = [{name: each(clip) for name, each in timers.items()} for clip in [clips[0], *clips]][1:]
    return {
        name: {key: np.array([each[name][key] for each in rounds]) for key in rounds[0][name]}
        for name in checkouts
    }


def run_plain(clips: list[Path]) -> list[float]:
    """Both networks in float32, at the clip's own size, on every frame. Seconds a frame, from a sample."""
    settings, seconds_per_frame = ModelSettings(), []
    detr, blazepose = (
        BatchRunner(open_session(ensure_model(network, Precision.FLOAT32, settings.model_dir), settings), [1])
        for network in (Network.DETECTOR, Network.POSE)
    )

    def seconds_for(picture: Picture) -> float:
        start_s, (width, height) = time.perf_counter(), (side // 2 * 2 for side in picture.size)
        found = read_detections(*detr.run([picture.halved(0)[:height, :width]])[0], width, height)
        boxes = found.boxes[found.confidence > PLAIN_CONFIDENCE]
        BlazePose(blazepose).estimate([(picture, Crop(centre(box), 1.5 * longer_side(box))) for box in boxes])
        return time.perf_counter() - start_s

    for clip in clips:
        with VideoReader(clip) as reader:
            frames, size = list(reader), (reader.width, reader.height)
        sample = ((np.arange(PLAIN_FRAMES) + 0.5) * len(frames) / PLAIN_FRAMES).astype(int)
        pictures = [Picture(frames[index], size, np.zeros((1, 1), np.uint8)) for index in sample]
        seconds_for(pictures[0])  # a new input shape is slow once
        seconds_per_frame.append(float(np.mean([seconds_for(picture) for picture in pictures])))
    return seconds_per_frame


def run_peer(clips: list[Path], python: str, weights: str) -> list[float]:
    command = [python, "-P", HERE / "peer.py", weights, str(PEER_FRAMES), *clips]
    return json.loads(subprocess.check_output(command, text=True).splitlines()[-1])


def summary(spent: dict[str, np.ndarray], clips: list[Path]) -> dict:
    share = spent["clock_s"] / spent["lasts_s"]
    return {
        "cpu_s_per_video_s": spent["cpu_s"].sum() / spent["lasts_s"].sum(),
        "frames_per_s": spent["frames"].sum() / spent["clock_s"].sum(),
        "clips_slower_than_they_play": int(np.sum(share > 1)),
        "slowest": {clips[index].name: share[index] for index in np.argsort(-share)[:3]},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--release", type=Path, help="a checkout of another release")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth clip")
    parser.add_argument("--peer-weights")
    parser.add_argument("--peer-python", default=sys.executable)
    arguments = parser.parse_args()
    labelled = read_labels(arguments.labels)[arguments.every // 2 :: arguments.every]
    clips = [clip.path for clip in labelled]

    checkouts = {"product": HERE.parent} | ({"release": arguments.release} if arguments.release else {})
    spent = run_releases(checkouts, clips)
    report, product = {name: summary(each, clips) for name, each in spent.items()}, spent["product"]
    if arguments.release:
        report["cpu_time_over_release"] = product["cpu_s"].sum() / spent["release"]["cpu_s"].sum()

    # These two take about as long for any frame of a camera, so one clip stands for each.
    samples = {clip.camera: clip.path for clip in labelled}
    frames = [product["frames"][[clip.camera == camera for clip in labelled]].sum() for camera in samples]
    others = {"plain": run_plain(list(samples.values()))}
    if arguments.peer_weights:
        others["peer"] = run_peer(list(samples.values()), arguments.peer_python, arguments.peer_weights)
    for name, seconds_per_frame in others.items():
        report[f"speed_over_{name}"] = np.dot(frames, seconds_per_frame) / product["clock_s"].sum()
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
