"""How fast is the product, beside the plain pipeline, decoding alone and a peer?

    python benchmarks/speed.py [CLIPS_CSV] --json - [--peer-python PYTHON --peer-weights yolo11n-pose.pt]

The peer needs its own environment, with `ultralytics` and `lap`. Set BIPOCO_DEVICE=cuda to measure a GPU.
"""

import argparse
import json
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bipoco import VideoScorer
from bipoco.boxes import centre, longer_side
from bipoco.evaluation.clip_list import Role, read_clip_list
from bipoco.evaluation.clips import measure_clips
from bipoco.networks.adapters.blazepose import BlazePose
from bipoco.networks.adapters.detr import read_detections
from bipoco.networks.batching import BatchRunner
from bipoco.networks.cpus import thread_count
from bipoco.networks.model_store import Network, ensure_model
from bipoco.networks.poses import Crop
from bipoco.networks.precision import Precision
from bipoco.networks.sessions import open_session
from bipoco.pose.scene import NO_MOTION
from bipoco.pose.snapshot import Snapshot
from bipoco.settings import ModelSettings
from bipoco.video.reader import VideoReader

SHARED_CLIPS = Path(__file__).parents[2] / "shared" / "data" / "video" / "clips.csv"
PLAIN_FRAMES = 6
PLAIN_CONFIDENCE = 0.9
PEER_FRAMES = 100


def timed(function: Callable, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def watch(owner, method: str, stage: str, seconds: Counter) -> None:
    """Add the time spent in a method to a stage's total. Stages run at the same time."""
    original = getattr(owner, method)

    def watched(*arguments):
        result, elapsed_s = timed(original, *arguments)
        seconds[stage] += elapsed_s
        return result

    setattr(owner, method, watched)


def run_product(clips) -> tuple[list[float], dict]:
    scorer, stages, scores, seconds = VideoScorer(), Counter(), {}, []
    scorer.score(min((clip.path for clip in clips), key=lambda path: path.stat().st_size))
    watch(scorer.pose_stage.detector, "detect", "detector", stages)
    watch(scorer.pose_stage.keypoints, "estimate", "keypoints", stages)
    watch(scorer.figure_scorer, "score", "predictor", stages)
    with TemporaryDirectory() as folder:
        for clip in clips:
            result, elapsed_s = timed(scorer.score, clip.path, tracks_path=Path(folder, "tracks"))
            scores[clip] = result.frames
            seconds.append(elapsed_s)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    accuracy = {key: value for key, value in measure_clips(scores).items() if key != "clips"}
    return seconds, {"device": scorer.device, "stage_s": stages, "peak_memory_mb": peak / 1e6, **accuracy}


def decode(path: Path) -> tuple[int, float]:
    with VideoReader(path) as reader:
        return sum(1 for _ in reader), reader.info().duration_s


def run_plain(clips, frame_counts: list[int]) -> list[float]:
    """Both networks in float32, at the clip's own size; seconds for each frame, from a sample."""
    settings, seconds_per_frame = ModelSettings(), []
    detr, blazepose = (
        BatchRunner(open_session(ensure_model(network, Precision.FLOAT32, settings.model_dir), settings), [1])
        for network in Network
    )

    def analyse(picture) -> None:
        found = read_detections(*detr.run([picture])[0], picture.shape[1], picture.shape[0])
        snapshot = Snapshot(0.0, picture, picture[..., 0], NO_MOTION)
        boxes = found.boxes[found.confidence > PLAIN_CONFIDENCE]
        BlazePose(blazepose).estimate(
            [(snapshot, Crop(centre(box), 1.5 * longer_side(box))) for box in boxes]
        )

    for clip, count in zip(clips, frame_counts, strict=True):
        sample = (np.arange(PLAIN_FRAMES) + 0.5) * count // PLAIN_FRAMES
        with VideoReader(clip.path) as reader:
            pictures = [frame.rgb(reader.width, reader.height) for frame in reader if frame.index in sample]
        analyse(pictures[0])  # a new input shape is slow once
        seconds_per_frame.append(float(np.mean([timed(analyse, picture)[1] for picture in pictures])))
    return seconds_per_frame


def run_peer(clips, python: str, weights: str) -> list[float]:
    with TemporaryDirectory() as folder:
        # It goes by a file's suffix, and doesn't know that of a raw stream.
        links = [Path(folder, f"{index}.mp4") for index in range(len(clips))]
        for link, clip in zip(links, clips, strict=True):
            link.symlink_to(clip.path.resolve())
        command = [python, "-P", Path(__file__).with_name("peer.py"), weights, str(PEER_FRAMES), *links]
        return json.loads(subprocess.check_output(command, text=True).splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clips", type=Path, nargs="?", default=SHARED_CLIPS)
    parser.add_argument("--json", type=argparse.FileType("w"), default="-")
    parser.add_argument("--peer-weights")
    parser.add_argument("--peer-python", default=sys.executable)
    arguments = parser.parse_args()
    clips = [clip for clip in read_clip_list(arguments.clips) if clip.role in (Role.AUC, Role.QUIET)]

    product_s, product = run_product(clips)
    decoded, decoding_s = zip(*(timed(decode, clip.path) for clip in clips), strict=True)
    frames, duration_s = np.array(decoded).T
    seconds = {"product": np.array(product_s), "decoding": np.array(decoding_s)}
    seconds["plain"] = frames * run_plain(clips, frames) + decoding_s
    if arguments.peer_weights:
        seconds["peer"] = frames * run_peer(clips, arguments.peer_python, arguments.peer_weights)

    auc = np.array([clip.role is Role.AUC for clip in clips])
    total_s = {name: each[auc].sum() for name, each in seconds.items()}
    report = {
        "speedup_over_plain": total_s["plain"] / total_s["product"],
        "speedup_over_peer": total_s["peer"] / total_s["product"] if "peer" in total_s else None,
        "times_real_time": duration_s[auc].sum() / total_s["product"],
        "fps": {name: frames[auc].sum() / each for name, each in total_s.items()},
        "threads": thread_count(ModelSettings()),
        **product,
        "clips": [
            {"file": clip.path.name, "fps": {name: frames[row] / each[row] for name, each in seconds.items()}}
            for row, clip in enumerate(clips)
        ],
    }
    print(json.dumps(report, indent=2), file=arguments.json)


if __name__ == "__main__":
    main()
