"""What a frame costs apart from the networks. That work stays on the CPU, and limits a worker on any GPU.

    python -m benchmarks.replay CLIP...

Each clip is scored once, and then again with the networks' raw outputs handed back. Decoding,
scaling, cutting crops and reading the outputs are all timed.
"""

import argparse
import json
import os
import time
from collections import Counter, deque
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from bipoco import VideoScorer
from bipoco.arrays import Image
from bipoco.networks.batching import Outputs, Runner
from bipoco.networks.choosing import open_models
from bipoco.networks.loading import Networks
from bipoco.settings import ModelSettings
from bipoco.video.reader import VideoReader


class Tape:
    """Plays outputs back. Two threads ask, in no fixed order, so each question is known by a few pixels."""

    def __init__(self, runner: Runner) -> None:
        self._runner, self.largest = runner, runner.largest
        self.outputs: dict[bytes, list[Outputs]] = {}

    def run(self, images: Sequence[Image]) -> list[Outputs]:
        question = b"".join(image[::8, ::8].tobytes() for image in images)
        if question not in self.outputs:
            self.outputs[question] = self._runner.run(images)
        return self.outputs[question]


def measure(clips: list[Path]) -> dict:
    settings = ModelSettings(threads=1)
    models = open_models(settings).with_runners(lambda model: Tape(model.runner))
    scorer, counts, cpu_s = VideoScorer(settings, Networks.from_models(models)), Counter(), Counter()
    tapes = dict(zip(("detections", "poses", "appearances"), (each.runner for each in models), strict=True))

    def decode(clip: Path) -> int:
        with VideoReader(clip, threads=1) as reader:
            return sum(1 for _ in reader)

    def track(clip: Path) -> None:
        with VideoReader(clip, threads=1) as reader:
            deque(scorer.track(reader).pieces(), maxlen=0)

    def score(clip: Path) -> None:
        with TemporaryDirectory() as folder:
            scorer.score(clip, tracks_path=Path(folder, "tracks"), observations_path=Path(folder, "seen"))

    for clip in clips:
        for tape in tapes.values():
            tape.outputs = {}
        track(clip)
        counts.update(
            {name: sum(map(len, tape.outputs.values())) for name, tape in tapes.items()}, frames=decode(clip)
        )
        for name, work in (("decoding", decode), ("and_tracking", track), ("and_scoring", score)):
            start_s = time.process_time()
            work(clip)
            cpu_s[name] += time.process_time() - start_s
    return {
        **counts,
        "cpu_ms_per_frame": {name: 1000 * each / counts["frames"] for name, each in cpu_s.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clips", type=Path, nargs="+", metavar="CLIP")
    if hasattr(os, "sched_setaffinity"):  # Each process of a busy worker has one core.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    print(json.dumps(measure(parser.parse_args().clips), indent=2))


if __name__ == "__main__":
    main()
